/* os_windows.h: what all Windows code shares: the system's header, its texts, errors and handles.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <windows.h>

/* These names are ours, in enum error_code. */
#undef ERROR_NOT_FOUND
#undef ERROR_TIMEOUT

#include "base/error.h"
#include "base/text.h"

#define NS_PER_FILE_TIME UINT64_C(100)

/* Release it with free(). */
wchar_t *os_wide(const char *text);
/* The same for a path, in a form that has no limit on its length. */
wchar_t *os_wide_path(const char *path);
/* Appends a text that ends in a NUL, as UTF-8. */
void os_append_wide(struct text *out, const wchar_t *wide);
/* Appends a path that the system gave, without the prefix that marks a long one. */
void os_append_wide_path(struct text *out, const wchar_t *path);
/* Appends the path of this program's own file. */
void os_append_own_path(struct text *out);

/* As error_from_errno(), for a value of GetLastError(). */
PRINTF_LIKE(2, 3)
__attribute__((returns_nonnull, warn_unused_result)) struct error *
os_error(DWORD number, const char *format, ...);

/* Accepts both of the values that stand for no handle. */
void os_handle_close(HANDLE handle);
void os_handle_cleanup(const HANDLE *handle);

/* A function that not every version of Windows has, or NULL. */
void *os_system_function(const wchar_t *library, const char *name);

static inline uint64_t os_file_time_ns(FILETIME time)
{
    return ((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * NS_PER_FILE_TIME;
}

/* Since 1970; the system counts from 1601. */
static inline uint64_t os_wall_time_ns(FILETIME time)
{
    const uint64_t epoch_seconds = 11644473600;
    return os_file_time_ns(time) - epoch_seconds * 1000000000; /* Both wrap around alike. */
}
