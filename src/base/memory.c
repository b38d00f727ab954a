#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *require(void *block)
{
    if (!block) {
        fputs("hotspur: out of memory; free some, or raise the limit (ulimit -v)\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return block;
}

void *memory_alloc(size_t count, size_t item_bytes)
{
    return require(calloc(count ? count : 1, item_bytes ? item_bytes : 1));
}

void *memory_resize(void *block, size_t count, size_t item_bytes)
{
    size_t size_bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &size_bytes))
        return require(NULL);
    return require(realloc(block, size_bytes ? size_bytes : 1));
}

char *memory_copy_string(const char *string)
{
    return require(strdup(string));
}

void memory_cleanup(void *pointer_to_block)
{
    void *block = NULL;
    memcpy(&block, pointer_to_block, sizeof block);
    free(block);
}
