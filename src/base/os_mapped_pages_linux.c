#include "base/os_mapped_pages_linux.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/os_file.h"
#include "base/os_mapped_pages.h"
#include "base/units.h"
#include "base/vec.h"

/* Smaller files are many, and matter little. */
#define WORTH_TRIMMING_BYTES (256 * KIB)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(struct bytes) mappings;
static _Atomic uint64_t most_bytes;

void os_mapped_pages_add(struct bytes mapped)
{
    if (mapped.size_bytes < WORTH_TRIMMING_BYTES)
        return;
    pthread_mutex_lock(&lock);
    VEC_PUSH(&mappings, mapped);
    most_bytes += mapped.size_bytes;
    pthread_mutex_unlock(&lock);
}

void os_mapped_pages_remove(struct bytes mapped)
{
    if (mapped.size_bytes < WORTH_TRIMMING_BYTES)
        return;
    pthread_mutex_lock(&lock);
    size_t position = mappings.count - 1;
    while (mappings.items[position].data != mapped.data)
        position--;
    mappings.items[position] = mappings.items[--mappings.count];
    most_bytes -= mapped.size_bytes;
    pthread_mutex_unlock(&lock);
}

uint64_t os_mapped_pages_most_bytes(void)
{
    return most_bytes;
}

static uint64_t resident_bytes(void)
{
    static const char name[] = "RssFile:";
    CLEANUP(text_release) struct text status = {0};
    error_destroy(os_file_read("/proc/self/status", MIB, &status));
    const char *field = strstr(text_string(&status), name);
    return field ? strtoull(field + strlen(name), NULL, 10) * KIB : 0;
}

void os_mapped_pages_trim(uint64_t limit_bytes)
{
    if (most_bytes <= limit_bytes || resident_bytes() <= limit_bytes)
        return;
    pthread_mutex_lock(&lock);
    VEC_EACH(mapped, &mappings)
        madvise((void *)mapped->data, mapped->size_bytes, MADV_DONTNEED);
    pthread_mutex_unlock(&lock);
}
