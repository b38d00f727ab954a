/* Windows trims a process's working set by itself. */
#include "base/os_mapped_pages.h"

uint64_t os_mapped_pages_most_bytes(void)
{
    return 0;
}

void os_mapped_pages_trim(uint64_t limit_bytes)
{
    (void)limit_bytes;
}
