#include "capture/jit_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os_file_linux.h"
#include "capture/live_process.h"
#include "capture/proc_linux.h"

struct jit_file {
    struct text path;
    int descriptor;
    /* For a perf map. */
    int folder;
    uid_t owner;
    ino_t inode;
};

bool jit_file_is_dump(const struct capture_map *map)
{
    return map->kind == CAPTURE_MAP_FILE && text_ends_with(map->path, ".dump") &&
           text_starts_with(text_base_name(map->path), "jit-");
}

static struct jit_file *create(int descriptor, int folder)
{
    struct jit_file *file = MEMORY_NEW(struct jit_file);
    *file = (struct jit_file){.descriptor = descriptor, .folder = folder};
    return file;
}

struct error *jit_file_open_dump(const struct capture_event *map_event, struct jit_file **out)
{
    CLEANUP(text_release) struct text path = {0};
    if (!live_process_find_file(map_event, &path))
        return error_new(ERROR_NOT_FOUND, "it was deleted or out of reach when mapped");
    int descriptor = open(text_string(&path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return error_new(ERROR_DENIED, "%s", strerror(errno));
    *out = create(descriptor, -1);
    text_append_string(&(*out)->path, map_event->map.path);
    return NULL;
}

/* The last of the numbers on a line of a status file. */
static uint32_t last_number(const struct text *status, const char *name, uint32_t fallback)
{
    const char *at = proc_field(status, name);
    uint32_t number = fallback;
    for (char *end = NULL; at && *at >= '0' && *at <= '9'; at = end + strspn(end, " \t"))
        number = (uint32_t)strtoul(at, &end, 10);
    return number;
}

struct jit_file *jit_file_watch_map(uint32_t pid, uint32_t *own_pid_out)
{
    const int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
    CLEANUP(text_release) struct text status = {0}, folder_path = {0};
    if (own_pid_out) {
        proc_read(&status, "/proc/%" PRIu32 "/status", pid);
        text_printf(&folder_path, "/proc/%" PRIu32 "/root/tmp", pid);
    }
    int folder = open(text_string(&folder_path), flags);
    struct jit_file *file = create(-1, folder >= 0 ? folder : open("/tmp", flags));
    file->owner = last_number(&status, "Uid", geteuid());
    uint32_t own_pid = last_number(&status, "NStgid", pid);
    text_printf(&file->path, JIT_FILE_MAP_PATH, own_pid);
    if (own_pid_out)
        *own_pid_out = own_pid;
    return file;
}

void jit_file_close(struct jit_file *file)
{
    if (!file)
        return;
    os_descriptor_cleanup(&file->descriptor);
    os_descriptor_cleanup(&file->folder);
    text_release(&file->path);
    free(file);
}

const char *jit_file_path(const struct jit_file *file)
{
    return text_string(&file->path);
}

/* Anyone can put a file in /tmp. A process starts as our user, and may then become another. */
static bool is_trusted(const struct jit_file *file, const struct stat *status)
{
    return S_ISREG(status->st_mode) &&
           (status->st_uid == file->owner || status->st_uid == geteuid());
}

/* False if what is there must not be read. */
static bool follow_path(struct jit_file *file)
{
    const char *name = text_base_name(jit_file_path(file));
    struct stat status;
    if (fstatat(file->folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        (file->descriptor >= 0 && status.st_ino == file->inode))
        return true;
    os_descriptor_cleanup(&file->descriptor);
    file->descriptor =
        is_trusted(file, &status)
            ? openat(file->folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW)
            : -1;
    file->inode = status.st_ino;
    return file->descriptor >= 0;
}

enum jit_file_state jit_file_look(struct jit_file *file, struct os_file_info *out)
{
    bool is_map = file->folder >= 0;
    struct stat status;
    if (is_map && !follow_path(file))
        return JIT_FILE_REFUSED;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
        return JIT_FILE_ABSENT;
    *out = os_file_info_from(&status);
    return !is_map || is_trusted(file, &status) ? JIT_FILE_PRESENT : JIT_FILE_REFUSED;
}

void jit_file_read(const struct jit_file *file, uint64_t offset, size_t size_bytes,
                   struct text *out)
{
    text_set_length(out, 0);
    ssize_t count =
        pread(file->descriptor, text_reserve(out, size_bytes), size_bytes, (off_t)offset);
    text_set_length(out, (size_t)MAX(count, 0));
}
