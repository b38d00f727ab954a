/* jit_file_windows.c: perf maps and jitdump files are a custom of Linux, so a process on Windows
 * has none. It announces its code through ITT. */
#include "capture/jit_file.h"

bool jit_file_is_dump(const struct capture_map *map)
{
    (void)map;
    return false;
}

struct error *jit_file_open_dump(const struct capture_event *map_event, struct jit_file **out)
{
    (void)out;
    return error_new(ERROR_UNSUPPORTED, "only Linux offers jitdump files, such as %s",
                     map_event->map.path);
}

struct jit_file *jit_file_watch_map(uint32_t pid, uint32_t *own_pid_out)
{
    *own_pid_out = pid;
    return NULL;
}

void jit_file_close(struct jit_file *file)
{
    (void)file;
}

const char *jit_file_path(const struct jit_file *file)
{
    (void)file;
    return "";
}

enum jit_file_state jit_file_look(struct jit_file *file, struct os_file_info *out)
{
    (void)file;
    *out = (struct os_file_info){0};
    return JIT_FILE_ABSENT;
}

void jit_file_read(const struct jit_file *file, uint64_t offset, size_t size_bytes,
                   struct text *out)
{
    (void)file;
    (void)offset;
    (void)size_bytes;
    text_set_length(out, 0);
}
