#include "base/os_memory.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* From the start of the first page: advice on a part would split the block's mapping, and realloc()
 * would then have to copy it. */
void os_memory_prefer_large_pages(void *block, size_t size_bytes)
{
    size_t lead_bytes = (uintptr_t)block % (size_t)getpagesize();
    madvise((char *)block - lead_bytes, lead_bytes + size_bytes, MADV_HUGEPAGE);
}

/* Once glibc has freed a large block, it keeps later ones of up to that size in its heap. */
void os_memory_keep_little(void)
{
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    malloc_trim(0);
}
