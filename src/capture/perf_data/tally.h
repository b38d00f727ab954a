/* tally.h: what was met in a file, and what of it could not be used. A zeroed tally is empty. */
#pragma once

#include <stdint.h>

#include "base/text.h"

enum {
    PERF_TALLY_KIND_LIMIT = 32
};

struct perf_tally {
    uint64_t sample_count, first_ns, last_ns;
    uint64_t copy_count, chain_count; /* Samples with a stack copy that we unwind, or a chain. */
    uint64_t foreign_copy_count, branch_stack_count;
    uint64_t malformed_count; /* Records that are too short, or of no event. */
    uint64_t unsupported_count;
    struct {
        uint32_t kind;
        uint64_t count;
    } unsupported[PERF_TALLY_KIND_LIMIT];
};

void perf_tally_unsupported(struct perf_tally *tally, uint32_t kind);
/* Appends a list such as "3 of type 17 (KSYMBOL), 1 of type 200". */
void perf_tally_name_unsupported(const struct perf_tally *tally, struct text *out);
