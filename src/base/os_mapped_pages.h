/* os_mapped_pages.h: the memory that all open mappings of os_file.h take together. Each page that
 * is read stays resident with its neighbours, so reading here and there in a large binary comes to
 * take as much as the whole file. Threads: any, also while others read. */
#pragma once

#include <stdint.h>

/* The most that they can take. 0 where the system trims them by itself. */
uint64_t os_mapped_pages_most_bytes(void);
/* If they take more than the limit, gives back all their pages, which can still be read. */
void os_mapped_pages_trim(uint64_t limit_bytes);
