/* os_mapped_pages_linux.h: how os_file_linux.c tells of its mappings. */
#pragma once

#include "base/bytes.h"

void os_mapped_pages_add(struct bytes mapped);
/* Call before unmapping. */
void os_mapped_pages_remove(struct bytes mapped);
