/* sample_tests.h: what a query asks of a sample: --filter, --under and --function.
 * Threads: one at a time. */
#pragma once

#include "query/filter.h"
#include "query/function_set.h"
#include "query/query.h"

struct stack_test {
    struct function_set functions;
    bool *is_under; /* By stack. */
};

struct sample_tests {
    const struct profile *profile;
    const struct query *query;
    VEC(struct filter) filters;
    VEC(struct stack_test) under;
};

/* Release `out` also after a failure. */
struct error *sample_tests_start(const struct profile *profile, const struct query *query,
                                 struct report *report, struct sample_tests *out);
void sample_tests_release(struct sample_tests *tests);

/* A sample must pass both. Its time is that since the target started. */
bool sample_tests_keep(struct sample_tests *tests, const struct sample_row *sample);
bool sample_tests_keep_frames(struct sample_tests *tests, uint32_t stack, uint32_t skid);
/* False if the second passes all. */
bool sample_tests_have_frames(const struct sample_tests *tests);

/* Of the filters that have kept nothing. */
void sample_tests_warn(const struct sample_tests *tests, struct report *report);
