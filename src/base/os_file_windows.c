#include "base/os_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os_file_errors.h"
#include "base/os_file_windows.h"
#include "base/units.h"

enum {
    READ_STEP_BYTES = 256 * KIB,
    COPIED_LIBRARY_LIMIT_BYTES = 32 * MIB,
};

struct os_mapping {
    HANDLE file;      /* NULL if the bytes are a copy. */
    struct text copy; /* Or empty. */
    struct bytes bytes;
    struct os_file_info info;
};

HANDLE os_file_open_shared(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    wchar_t *wide = os_wide_path(path);
    HANDLE file = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, disposition, flags, NULL);
    DWORD failure = GetLastError();
    free(wide);
    SetLastError(failure);
    return file;
}

/* Only with this flag does a folder open too. */
static HANDLE open_for_facts(const char *path)
{
    return os_file_open_shared(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING,
                               FILE_FLAG_BACKUP_SEMANTICS);
}

bool os_file_append_final_path(struct text *out, const char *path)
{
    CLEANUP(os_handle_cleanup) HANDLE file = open_for_facts(path);
    DWORD size = file == INVALID_HANDLE_VALUE ? 0 : GetFinalPathNameByHandleW(file, NULL, 0, 0);
    CLEANUP(memory_cleanup) wchar_t *wide = memory_alloc(size + 1, sizeof *wide);
    if (!size || !GetFinalPathNameByHandleW(file, wide, size + 1, 0))
        return false;
    os_append_wide_path(out, wide);
    return true;
}

struct os_file_info os_file_describe(HANDLE file)
{
    BY_HANDLE_FILE_INFORMATION facts;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &facts))
        return (struct os_file_info){0};
    bool is_folder = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    return (struct os_file_info){
        .is_regular = !is_folder,
        .is_folder = is_folder,
        .size_bytes = (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow,
        .modified_ns = os_wall_time_ns(facts.ftLastWriteTime),
        .device = facts.dwVolumeSerialNumber,
        .inode = (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow,
    };
}

bool os_file_info(const char *path, struct os_file_info *out)
{
    CLEANUP(os_handle_cleanup) HANDLE file = open_for_facts(path);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    *out = os_file_describe(file);
    return true;
}

static struct error *open_regular(const char *path, HANDLE *out)
{
    struct os_file_info info;
    if (os_file_info(path, &info) && !info.is_regular)
        return os_file_not_regular(path, &info);
    HANDLE file = os_file_open_shared(path, GENERIC_READ, OPEN_EXISTING, 0);
    if (file == INVALID_HANDLE_VALUE)
        return os_error(GetLastError(), "cannot open %s", path);
    *out = file;
    return NULL;
}

struct error *os_file_read(const char *path, size_t limit_bytes, struct text *out)
{
    CLEANUP(os_handle_cleanup) HANDLE file = NULL;
    TRY(open_regular(path, &file));
    for (size_t total_bytes = 0; total_bytes <= limit_bytes;) {
        DWORD count = 0;
        if (!ReadFile(file, text_reserve(out, READ_STEP_BYTES), READ_STEP_BYTES, &count, NULL))
            return os_error(GetLastError(), "cannot read %s", path);
        text_set_length(out, out->length + count);
        if (count == 0)
            return NULL;
        total_bytes += count;
    }
    return os_file_too_large(path, limit_bytes);
}

struct error *os_file_list(const char *folder, void (*visit)(void *context, const char *name),
                           void *context)
{
    CLEANUP(text_release) struct text name = {0};
    text_printf(&name, "%s\\*", folder);
    CLEANUP(memory_cleanup) wchar_t *pattern = os_wide_path(name.data);
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(pattern, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return os_error(GetLastError(), "cannot list %s", folder);
    do {
        text_set_length(&name, 0);
        os_append_wide(&name, entry.cFileName);
        if (strcmp(name.data, ".") != 0 && strcmp(name.data, "..") != 0)
            visit(context, name.data);
    } while (FindNextFileW(search, &entry));
    FindClose(search);
    return NULL;
}

struct error *os_file_make_folder(const char *path)
{
    CLEANUP(memory_cleanup) wchar_t *wide = os_wide_path(path);
    if (CreateDirectoryW(wide, NULL) || GetLastError() == ERROR_ALREADY_EXISTS)
        return NULL;
    return os_error(GetLastError(), "cannot make the folder %s", path);
}

void os_file_remove_empty_folder(const char *path)
{
    CLEANUP(memory_cleanup) wchar_t *wide = os_wide_path(path);
    RemoveDirectoryW(wide);
}

struct error *os_file_enter_folder(const char *path)
{
    CLEANUP(memory_cleanup) wchar_t *wide = os_wide(path);
    return SetCurrentDirectoryW(wide)
               ? NULL
               : os_error(GetLastError(), "cannot enter the folder %s", path);
}

/* Unlike DeleteFileW(), this also takes a file that is mapped, once its last user is done. */
void os_file_remove(const char *path)
{
    os_handle_close(os_file_open_shared(path, DELETE, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE));
}

/* Nobody can overwrite a file while it is mapped, and programs do that to the plug-ins that they
 * reload. */
static bool is_better_copied(const char *path, uint64_t size_bytes)
{
    const char *extension = strrchr(path, '.');
    return size_bytes <= COPIED_LIBRARY_LIMIT_BYTES && extension &&
           _stricmp(extension, ".dll") == 0 && !text_contains_ignoring_case(path, ":\\Windows\\");
}

static struct error *map_whole(struct os_mapping *mapping, const char *path)
{
    CLEANUP(os_handle_cleanup)
    HANDLE section = CreateFileMappingW(mapping->file, NULL, PAGE_READONLY, 0, 0, NULL);
    const void *data =
        section ? MapViewOfFile(section, FILE_MAP_READ, 0, 0, mapping->info.size_bytes) : NULL;
    if (!data)
        return os_error(GetLastError(), "cannot map %s", path);
    mapping->bytes = (struct bytes){data, mapping->info.size_bytes};
    return NULL;
}

struct error *os_mapping_open(const char *path, struct os_mapping **out)
{
    CLEANUP(os_mapping_cleanup) struct os_mapping *mapping = MEMORY_NEW(struct os_mapping);
    TRY(open_regular(path, &mapping->file));
    mapping->info = os_file_describe(mapping->file);
    if (is_better_copied(path, mapping->info.size_bytes)) {
        CloseHandle(TAKE(mapping->file));
        TRY(os_file_read(path, COPIED_LIBRARY_LIMIT_BYTES, &mapping->copy));
        mapping->bytes = (struct bytes){(const uint8_t *)mapping->copy.data, mapping->copy.length};
    } else if (mapping->info.size_bytes > 0) {
        TRY(map_whole(mapping, path));
    }
    *out = TAKE(mapping);
    return NULL;
}

void os_mapping_close(struct os_mapping *mapping)
{
    if (!mapping)
        return;
    if (mapping->file && mapping->bytes.data)
        UnmapViewOfFile(mapping->bytes.data);
    os_handle_close(mapping->file);
    text_release(&mapping->copy);
    free(mapping);
}

struct bytes os_mapping_bytes(const struct os_mapping *mapping)
{
    return mapping->bytes;
}

/* Handles are plentiful, and a file that was removed goes only if its handle outlasts its view. */
void os_mapping_close_descriptor(struct os_mapping *mapping)
{
    (void)mapping;
}

void os_mapping_copy(const struct os_mapping *mapping, size_t start, size_t size_bytes, void *out)
{
    memcpy(out, os_mapping_bytes(mapping).data + start, size_bytes);
}

/* Unlocking pages that are not locked takes them out of the working set. */
void os_mapping_let_go(const struct os_mapping *mapping, size_t start, size_t end)
{
    if (mapping->file && end > start)
        VirtualUnlock((void *)(mapping->bytes.data + start), end - start);
}

const struct os_file_info *os_mapping_info(const struct os_mapping *mapping)
{
    return &mapping->info;
}

bool os_mapping_changed(const struct os_mapping *mapping)
{
    struct os_file_info now = mapping->file ? os_file_describe(mapping->file) : mapping->info;
    return now.size_bytes != mapping->info.size_bytes ||
           now.modified_ns != mapping->info.modified_ns;
}
