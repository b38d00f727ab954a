/* os_file_errors.h: the refusals of os_file.h that are the same on every system. */
#pragma once

#include "base/os_file.h"

static inline struct error *os_file_not_regular(const char *path, const struct os_file_info *info)
{
    return error_new(ERROR_FAILED, "%s is %s; name a regular file", path,
                     info->is_folder ? "a folder" : "a device or a pipe");
}

static inline struct error *os_file_too_large(const char *path, size_t limit_bytes)
{
    return error_new(ERROR_UNSUPPORTED, "%s is larger than the limit of %zu bytes", path,
                     limit_bytes);
}
