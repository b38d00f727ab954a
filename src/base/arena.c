#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    FIRST_CHUNK_BYTES = 1024,
    LARGEST_CHUNK_BYTES = 1 << 20,
    ALIGNMENT_BYTES = 8
};

struct arena_chunk {
    struct arena_chunk *previous;
    uint8_t bytes[];
};

void *arena_alloc(struct arena *arena, size_t count, size_t item_bytes)
{
    size_t size_bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &size_bytes) || size_bytes > SIZE_MAX / 2)
        size_bytes = SIZE_MAX / 2; /* No allocator grants this, so it is reported as usual. */
    size_bytes = (size_bytes + ALIGNMENT_BYTES - 1) & ~(size_t)(ALIGNMENT_BYTES - 1);

    if (!arena->chunk || size_bytes > arena->capacity_bytes - arena->used_bytes) {
        size_t usual_bytes =
            MIN(2 * arena->capacity_bytes + FIRST_CHUNK_BYTES, LARGEST_CHUNK_BYTES);
        size_t capacity_bytes = MAX(size_bytes, usual_bytes);
        struct arena_chunk *chunk = memory_alloc(1, sizeof *chunk + capacity_bytes);
        chunk->previous = arena->chunk;
        *arena = (struct arena){.chunk = chunk, .capacity_bytes = capacity_bytes};
    }
    void *block = arena->chunk->bytes + arena->used_bytes;
    arena->used_bytes += size_bytes;
    return block;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size_bytes)
{
    void *copy = arena_alloc(arena, size_bytes + 1, 1);
    return size_bytes ? memcpy(copy, bytes, size_bytes) : copy;
}

char *arena_copy_string(struct arena *arena, const char *string)
{
    return arena_copy(arena, string, strlen(string));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    CLEANUP(text_release) struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return arena_copy(arena, text.data, text.length);
}

char *arena_hexadecimal(struct arena *arena, struct bytes bytes)
{
    char *text = arena_alloc(arena, 2 * bytes.size_bytes + 1, 1);
    for (size_t i = 0; i < bytes.size_bytes; i++)
        snprintf(text + 2 * i, 3, "%02x", bytes.data[i]);
    return text;
}

void arena_release(struct arena *arena)
{
    for (struct arena_chunk *chunk = arena->chunk; chunk;) {
        struct arena_chunk *previous = chunk->previous;
        free(chunk);
        chunk = previous;
    }
    *arena = (struct arena){0};
}
