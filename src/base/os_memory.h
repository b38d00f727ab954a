/* os_memory.h: hints about memory. */
#pragma once

#include <stddef.h>

/* Asks for large pages, where the system has them. */
void os_memory_prefer_large_pages(void *block, size_t size_bytes);
/* Gives freed memory back to the system: what there is, and each large block from here on. */
void os_memory_keep_little(void);
