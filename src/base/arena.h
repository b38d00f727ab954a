/* arena.h: memory that is released in bulk. A zeroed arena is empty.
 * Threads: no locking. */
#pragma once

#include "base/bytes.h"
#include "base/cleanup.h"

struct arena {
    struct arena_chunk *chunk;
    size_t used_bytes, capacity_bytes; /* Of the newest chunk. */
};

/* Zeroed, aligned to 8 bytes, never NULL, and never moved. */
void *arena_alloc(struct arena *arena, size_t count, size_t item_bytes);
/* The copy is followed by a NUL. */
void *arena_copy(struct arena *arena, const void *bytes, size_t size_bytes);
char *arena_copy_string(struct arena *arena, const char *string);
PRINTF_LIKE(2, 3) char *arena_printf(struct arena *arena, const char *format, ...);
/* Two digits for each byte. */
char *arena_hexadecimal(struct arena *arena, struct bytes bytes);
void arena_release(struct arena *arena);

#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
