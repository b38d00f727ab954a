#include "base/os_windows.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/memory.h"

#define LONG_PREFIX L"\\\\?\\"
#define LONG_NETWORK_PREFIX LONG_PREFIX L"UNC\\"

enum {
    LONGEST_PATH_LENGTH = 32768,
    /* A folder's path must leave room for a short name. */
    SHORT_PATH_LENGTH = MAX_PATH - 12,
};

wchar_t *os_wide(const char *text)
{
    size_t size = strlen(text) + 1;
    wchar_t *wide = memory_alloc(size, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, (int)size);
    return wide;
}

static bool starts_with(const wchar_t *text, const wchar_t *prefix)
{
    return wcsncmp(text, prefix, wcslen(prefix)) == 0;
}

wchar_t *os_wide_path(const char *path)
{
    CLEANUP(memory_cleanup) wchar_t *wide = os_wide(path);
    DWORD size = GetFullPathNameW(wide, 0, NULL, NULL);
    if (size <= SHORT_PATH_LENGTH || starts_with(wide, LONG_PREFIX))
        return TAKE(wide);
    CLEANUP(memory_cleanup) wchar_t *full = memory_alloc(size, sizeof *full);
    GetFullPathNameW(wide, size, full, NULL);
    bool is_network = starts_with(full, L"\\\\");
    wchar_t *prefixed = memory_alloc(size + wcslen(LONG_NETWORK_PREFIX), sizeof *prefixed);
    wcscpy(prefixed, is_network ? LONG_NETWORK_PREFIX : LONG_PREFIX);
    return wcscat(prefixed, full + (is_network ? 2 : 0));
}

void os_append_wide(struct text *out, const wchar_t *wide)
{
    int length = (int)wcslen(wide), room_bytes = 3 * length;
    int size_bytes = WideCharToMultiByte(
        CP_UTF8, 0, wide, length, text_reserve(out, (size_t)room_bytes), room_bytes, NULL, NULL);
    text_set_length(out, out->length + (size_t)size_bytes);
}

void os_append_wide_path(struct text *out, const wchar_t *path)
{
    if (starts_with(path, LONG_NETWORK_PREFIX)) {
        text_append_string(out, "\\\\");
        path += wcslen(LONG_NETWORK_PREFIX);
    } else if (starts_with(path, LONG_PREFIX)) {
        path += wcslen(LONG_PREFIX);
    }
    os_append_wide(out, path);
}

void os_append_own_path(struct text *out)
{
    CLEANUP(memory_cleanup) wchar_t *path = memory_alloc(LONGEST_PATH_LENGTH, sizeof *path);
    GetModuleFileNameW(NULL, path, LONGEST_PATH_LENGTH);
    os_append_wide_path(out, path);
}

/* The errors that have a remedy, and read the same on every system. */
static int as_errno(DWORD number)
{
    switch (number) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
        return ENOENT;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_ACCESS_DENIED:
        return EACCES;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    default:
        return 0;
    }
}

struct error *os_error(DWORD number, const char *format, ...)
{
    CLEANUP(text_release) struct text what = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&what, format, arguments);
    va_end(arguments);
    if (as_errno(number))
        return error_from_errno(as_errno(number), "%s", text_string(&what));

    wchar_t reason[512] = L"";
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  number, 0, reason, COUNT_OF(reason), NULL);
    while (length && wcschr(L". \r\n", reason[length - 1]))
        reason[--length] = 0;
    text_append_string(&what, ": ");
    os_append_wide(&what, reason);
    return error_new(ERROR_FAILED, "%s (Windows error %lu)%s", text_string(&what), number,
                     number == ERROR_SHARING_VIOLATION ? "; close the program that uses it" : "");
}

void os_handle_close(HANDLE handle)
{
    if (handle && handle != INVALID_HANDLE_VALUE)
        CloseHandle(handle);
}

void os_handle_cleanup(const HANDLE *handle)
{
    os_handle_close(*handle);
}

void *os_system_function(const wchar_t *library, const char *name)
{
    HMODULE module = GetModuleHandleW(library);
    return module ? (void *)GetProcAddress(module, name) : NULL;
}
