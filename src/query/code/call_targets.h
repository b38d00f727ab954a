/* call_targets.h: the sampled function that each call of a listing leads to. */
#pragma once

#include "base/interner.h"
#include "query/code/code_times.h"

struct call_target {
    uint32_t name;
    uint64_t time_ns;
};

struct call_targets {
    struct interner names;           /* Of the machine functions in the samples' stacks. */
    struct id_map sites;             /* Numbers the instructions that were caught calling. */
    VEC(struct call_target) dearest; /* By site. */
};

/* `out` must be zeroed. */
void call_targets_find(struct code_times *times, struct call_targets *out);
void call_targets_release(struct call_targets *targets);

/* The function that the instruction names, past the PLT or GOT; or else the dearest that it was
 * caught calling, as through a pointer or an ifunc. NULL if no sample's stack holds either. The
 * name lives in the arena. */
const char *call_targets_name(const struct call_targets *targets, const struct listing *listing,
                              uint32_t instruction, struct arena *arena);
