/* trust.h: finds what makes a report doubtful, and says so, with what to do about it. */
#pragma once

#include "query/selection.h"

/* How much of a selection is not what it seems. */
struct doubts {
    uint64_t broken_count, stitched_count; /* Of samples. */
    uint64_t cut_count, narrow_count;      /* Of the broken: too deep, and in 32-bit code. */
    uint64_t kernel_ns, unsampled_ns;      /* Time that no sample stands for. */
    uint64_t hidden_ns;                    /* In stacks of which the stack mode hides all. */
    const char *broken_modules;            /* Where most stacks broke, as a list to show. */
};

/* The text lives in the arena. */
struct doubts trust_assess(const struct selection *selection, struct arena *arena);

/* Every view gives these. */
void trust_warn_if_incomplete(const struct profile *profile, struct report *report);
void trust_warn_of_damage(const struct profile_scan *scan, struct report *report);
void trust_warn_of_selection(const struct selection *selection, struct report *report);

/* The rest, which the summary adds. */
void trust_warn_of_recording(const struct selection *selection, const struct doubts *doubts,
                             struct report *report);

/* The length of the longest run. */
uint64_t trust_run_ns(const struct profile *profile);
/* The same, within --from and --to. */
uint64_t trust_elapsed_ns(const struct selection *selection);
bool trust_is_complete(const struct selection *selection);
/* Half the width of the 95% confidence interval of a share of one half, in percentage points. */
double trust_margin_percent(uint64_t sample_count);
