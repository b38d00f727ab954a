/* filter.h: one test of a key's value, such as thread=main. */
#pragma once

#include "base/os_regex.h"
#include "base/spelling.h"
#include "query/key.h"

struct filter {
    const char *typed;
    struct key_use use;
    const struct filter_operator *operation;
    const char *operand;
    struct os_regex *regex;
    struct id_map verdicts; /* By raw value. */
    bool has_kept;
    struct spelling spelling; /* The value nearest to the operand. */
};

/* Borrows `typed`. Fails with ERROR_USAGE. Release `out` also after a failure. */
struct error *filter_start(const struct profile *profile, const struct query *query,
                           const char *typed, struct report *report, struct filter *out);
void filter_release(struct filter *filter);
/* The key that such a filter would test, or NULL. */
const struct key *filter_key_of(const char *typed);

/* `raw` is from the key's of_frame() or of_sample(). */
bool filter_keeps(struct filter *filter, uint64_t raw);
/* Says so if the filter has tested values and kept none. `noun` says what had them. */
void filter_warn_if_unmatched(const struct filter *filter, const char *noun, struct report *report);
