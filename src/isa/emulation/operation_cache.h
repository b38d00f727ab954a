/* operation_cache.h: decoded instructions, by address. It serves every process, and JIT code
 * changes, so each burst checks an instruction's bytes when it first meets it.
 * A zeroed cache is empty. Its memory is bounded. */
#pragma once

#include "base/id_map.h"
#include "isa/emulation/emulator.h"

struct cached_operation {
    uint64_t vaddr;
    uint32_t burst_number; /* The last that checked it. */
    uint32_t follower;     /* The position of the one that was asked for next, last time. */
    uint16_t instruction;  /* For the burst's own use; 0 when it first meets the operation. */
    struct operation operation;
};

struct operation_cache {
    VEC(struct cached_operation) all;
    struct id_map positions; /* From 1. */
    uint32_t latest, burst_number;
    uint32_t decode_count; /* In this burst. */
};

void operation_cache_begin_burst(struct operation_cache *cache);
/* NULL if there is no instruction. Valid until the next call. */
struct cached_operation *operation_cache_at(struct operation_cache *cache,
                                            const struct emulator_source *source, uint64_t vaddr);
void operation_cache_release(struct operation_cache *cache);
