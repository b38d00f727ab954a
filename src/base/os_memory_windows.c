#include "base/os_memory.h"

/* Windows gives large pages only to privileged users, and only at allocation. */
void os_memory_prefer_large_pages(void *block, size_t size_bytes)
{
    (void)block;
    (void)size_bytes;
}

/* The heap does so by itself. */
void os_memory_keep_little(void)
{
}
