/* trust.h: finds what makes a report doubtful, and says so, with what to do about it. */
#pragma once

#include "query/selection.h"

/* Every view gives these. */
void trust_warn_if_incomplete(const struct profile *profile, struct report *report);
void trust_warn_of_damage(const struct profile_scan *scan, struct report *report);
void trust_warn_of_selection(const struct selection *selection, struct report *report);

/* The rest, which the summary adds. */
void trust_warn_of_recording(const struct selection *selection, struct report *report);

/* The length of the longest run. */
uint64_t trust_run_ns(const struct profile *profile);
/* The same, within --from and --to. */
uint64_t trust_elapsed_ns(const struct selection *selection);
/* Checks every block, so that the next knows of all damage. False, and nothing is checked, where
 * that would take longer than a summary should. */
bool trust_look_for_damage(const struct profile *profile);
/* As far as it has been read. */
bool trust_is_complete(const struct profile *profile);
/* Half the width of the 95% confidence interval of a share of one half, in percentage points. */
double trust_margin_percent(uint64_t sample_count);
