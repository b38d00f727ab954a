/* os_file_windows.h: what other Windows code shares with os_file_windows.c. */
#pragma once

#include "base/os_file.h"
#include "base/os_windows.h"

struct os_file_info os_file_describe(HANDLE file);
/* CreateFileW(), in a way that keeps nobody else from reading, writing or deleting the file. */
HANDLE os_file_open_shared(const char *path, DWORD access, DWORD disposition, DWORD flags);
/* Appends the path that the file has on its disk, with links followed. */
bool os_file_append_final_path(struct text *out, const char *path);
