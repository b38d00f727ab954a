/* heap.h: memory for handles, which live as long as the process. Threads: any. */
#pragma once

#include <stddef.h>

/* Zeroed and aligned to 8 bytes, or NULL. */
void *heap_alloc(size_t size_bytes);
