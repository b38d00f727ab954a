#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os_memory.h"
#include "base/units.h"

static int exit_status = EXIT_FAILURE;

void memory_set_exit_status(int status)
{
    exit_status = status;
}

void memory_run_out(void)
{
    fputs("hotspur: out of memory; free some, or raise the limit (ulimit -v)\n", stderr);
    _Exit(exit_status);
}

void *memory_require(void *block)
{
    if (!block)
        memory_run_out();
    return block;
}

/* With small pages, faults and TLB misses take much of the time of a query on a large result. */
static void *advise(void *block, size_t size_bytes)
{
    if (size_bytes >= 4 * MIB)
        os_memory_prefer_large_pages(block, size_bytes);
    return block;
}

void *memory_alloc(size_t count, size_t item_bytes)
{
    return advise(memory_require(calloc(count ? count : 1, item_bytes ? item_bytes : 1)),
                  count * item_bytes);
}

void *memory_resize(void *block, size_t count, size_t item_bytes)
{
    size_t size_bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &size_bytes))
        memory_run_out();
    return advise(memory_require(realloc(block, size_bytes ? size_bytes : 1)), size_bytes);
}

void *memory_alloc_touched(size_t count, size_t item_bytes)
{
    return memset(memory_resize(NULL, count, item_bytes), 0, count * item_bytes);
}

char *memory_copy_string(const char *string)
{
    return memory_require(strdup(string));
}

void memory_cleanup(void *pointer_to_block)
{
    void *block = NULL;
    memcpy(&block, pointer_to_block, sizeof block);
    free(block);
}
