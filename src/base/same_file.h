/* same_file.h: keeps a command from writing over its own input. */
#pragma once

#include "base/os_file.h"

/* Whether the path leads to that file, under whatever name. */
static inline bool same_file_is_at(const struct os_file_info *file, const char *path)
{
    struct os_file_info found;
    return os_file_info(path, &found) && found.device == file->device && found.inode == file->inode;
}
