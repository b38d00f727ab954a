/* shadow_memory.h: the thread's memory as one burst sees it: its own stores, over the snapshot's
 * stack, over what the source reads. Each byte has its doubt. */
#pragma once

#include "isa/emulation/emulator.h"

enum {
    SHADOW_CHUNK_LIMIT = 192,
    SHADOW_SLOT_COUNT = 512,
    SHADOW_BLOT_LIMIT = 16,
    SHADOW_UNKNOWN = UINT16_MAX - 1 /* The doubt of a byte about which nothing is known. */
};

struct shadow_chunk {
    uint64_t vaddr;
    uint8_t bytes[EMULATOR_CHUNK_BYTES];
    uint16_t doubts[EMULATOR_CHUNK_BYTES];
};

struct shadow_span {
    uint64_t vaddr, size_bytes;
};

struct shadow_memory {
    const struct emulator_source *source;
    uint64_t stack_vaddr;
    struct bytes stack;
    uint8_t slots[SHADOW_SLOT_COUNT]; /* A hash table of positions in `chunks`, from 1. */
    struct shadow_chunk chunks[SHADOW_CHUNK_LIMIT];
    struct shadow_span blots[SHADOW_BLOT_LIMIT]; /* Unknown, whatever the source says. */
    uint32_t chunk_count, blot_count, read_count;
    bool is_full; /* A store was dropped, so no later load can be trusted. */
};

void shadow_memory_start(struct shadow_memory *memory, const struct emulator_source *source,
                         const struct emulator_snapshot *snapshot);
/* Of up to 8 bytes. */
struct value shadow_memory_load(struct shadow_memory *memory, uint64_t vaddr, unsigned size_bytes);
/* Of any size, if the value is not known. */
void shadow_memory_store(struct shadow_memory *memory, uint64_t vaddr, unsigned size_bytes,
                         struct value value);
/* Makes a span of any size unknown. */
void shadow_memory_blot(struct shadow_memory *memory, struct shadow_span span);
