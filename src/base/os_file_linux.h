/* os_file_linux.h: what other Linux code shares with os_file_linux.c. */
#pragma once

#include <sys/stat.h>

#include "base/os_file.h"

struct os_file_info os_file_info_from(const struct stat *status);
/* Closes a descriptor, unless it is negative. Serves CLEANUP. */
void os_descriptor_cleanup(const int *descriptor);
