/* os_output_windows.c: the writing half of os_file.h. */
#include "base/os_file.h"

#include <inttypes.h>
#include <io.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/long_work.h"
#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_file_windows.h"
#include "base/path.h"
#include "base/units.h"

enum {
    WRITE_STEP_BYTES = 16 * MIB
};

struct os_output {
    HANDLE file;
    const char *path;
    const char *draft_path; /* NULL once the file is in place. */
    struct arena arena;
};

/* Windows has no such limit. */
void os_file_survive_size_limit(void)
{
}

/* The C library reports a pipe without a reader as an invalid argument. */
struct error *os_stream_error(FILE *stream, int number, const char *name)
{
    bool is_pipe = GetFileType((HANDLE)_get_osfhandle(_fileno(stream))) == FILE_TYPE_PIPE;
    return is_pipe ? error_new(ERROR_UNHEARD, "%s was closed", name)
                   : error_from_errno(number, "cannot write to %s", name);
}

/* A lock keeps others from reading what it covers, so it is on a byte that no file reaches. */
static bool lock(HANDLE file, DWORD flags)
{
    OVERLAPPED place = {.OffsetHigh = 1 << 30};
    return LockFileEx(file, flags | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place);
}

static const char *unique_name(const char *kind, struct arena *arena)
{
    return arena_printf(arena, ".hotspur-%s-%lu-%" PRIx64, kind, GetCurrentProcessId(),
                        os_clock_monotonic_ns());
}

static struct error *create(const char *path, bool is_draft, DWORD flags, struct os_output **out)
{
    CLEANUP(os_output_cleanup) struct os_output *output = MEMORY_NEW(struct os_output);
    struct arena *arena = &output->arena;
    output->path = arena_copy_string(arena, path);
    const char *first_path =
        is_draft ? path_beside(path, unique_name("draft", arena), arena) : path;
    if (is_draft)
        long_work_add_unfinished(first_path);
    output->file = os_file_open_shared(first_path, GENERIC_WRITE, CREATE_NEW, flags);
    if (output->file == INVALID_HANDLE_VALUE)
        return os_error(GetLastError(), "cannot create %s", path);
    output->draft_path = is_draft ? first_path : NULL;
    lock(output->file, LOCKFILE_EXCLUSIVE_LOCK);
    *out = TAKE(output);
    return NULL;
}

struct error *os_output_create(const char *path, struct os_output **out)
{
    struct os_file_info old;
    /* Windows refuses the name of a folder as if permission were lacking. */
    if (os_file_info(path, &old))
        return os_error(ERROR_FILE_EXISTS, "cannot create %s", path);
    return create(path, false, 0, out);
}

struct error *os_output_create_draft(const char *path, struct os_output **out)
{
    struct os_file_info old;
    if (!os_file_info(path, &old))
        return create(path, true, 0, out);
    if (!old.is_regular)
        return error_new(ERROR_FAILED, "%s is not a regular file; choose another path", path);
    CLEANUP(os_handle_cleanup)
    HANDLE trial = os_file_open_shared(path, GENERIC_WRITE | DELETE, OPEN_EXISTING, 0);
    if (trial == INVALID_HANDLE_VALUE)
        return os_error(GetLastError(), "cannot write %s", path);
    /* A link keeps pointing at the file, so the draft replaces its target. */
    CLEANUP(text_release) struct text target = {0};
    return create(os_file_append_final_path(&target, path) ? target.data : path, true, 0, out);
}

/* The folder is the user's own. */
struct error *os_output_create_scratch(struct os_output **out)
{
    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(text_release) struct text path = {0};
    wchar_t folder[MAX_PATH + 1] = L"";
    GetTempPathW(COUNT_OF(folder), folder);
    os_append_wide(&path, folder);
    text_append_string(&path, unique_name("scratch", &arena));
    return create(path.data, false, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, out);
}

const char *os_output_path(const struct os_output *output)
{
    return output->draft_path ? output->draft_path : output->path;
}

struct error *os_output_write(struct os_output *output, const void *bytes, size_t size_bytes)
{
    DWORD count = 0;
    for (size_t done_bytes = 0; done_bytes < size_bytes; done_bytes += count) {
        if (!WriteFile(output->file, (const char *)bytes + done_bytes,
                       (DWORD)MIN(size_bytes - done_bytes, WRITE_STEP_BYTES), &count, NULL))
            return os_error(GetLastError(), "cannot write %s", output->path);
    }
    return NULL;
}

/* Gives the reason for a failure, or 0. */
static DWORD move(const char *from, const char *to)
{
    CLEANUP(memory_cleanup) wchar_t *wide_from = os_wide_path(from);
    CLEANUP(memory_cleanup) wchar_t *wide_to = os_wide_path(to);
    return MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING) ? 0 : GetLastError();
}

/* A file that is open cannot be replaced, but it can be renamed. */
static DWORD replace_open_file(struct os_output *output)
{
    const char *aside = arena_printf(&output->arena, "%s-old", output->draft_path);
    DWORD failure = move(output->path, aside);
    if (failure)
        return failure;
    failure = move(output->draft_path, output->path);
    if (failure)
        move(aside, output->path);
    else
        os_file_remove(aside);
    return failure;
}

struct error *os_output_publish(struct os_output *output)
{
    if (!output->draft_path)
        return NULL;
    DWORD failure = move(output->draft_path, output->path) ? replace_open_file(output) : 0;
    if (failure)
        return os_error(failure, "cannot replace %s", output->path);
    long_work_keep(TAKE(output->draft_path));
    return NULL;
}

bool os_output_is_open(const char *path)
{
    CLEANUP(os_handle_cleanup)
    HANDLE file = os_file_open_shared(path, GENERIC_READ, OPEN_EXISTING, 0);
    return file != INVALID_HANDLE_VALUE && !lock(file, 0) && GetLastError() == ERROR_LOCK_VIOLATION;
}

void os_output_close(struct os_output *output)
{
    if (!output)
        return;
    os_handle_close(output->file);
    if (output->draft_path)
        os_file_remove(output->draft_path);
    arena_release(&output->arena);
    free(output);
}
