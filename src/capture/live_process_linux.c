#include "capture/live_process.h"

#include <inttypes.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/statfs.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/os_clock.h"
#include "base/os_file.h"
#include "capture/map_name.h"
#include "capture/proc_linux.h"

size_t live_process_read(uint32_t tid, uint64_t vaddr, void *out, size_t size_bytes)
{
    struct iovec local = {out, size_bytes}, remote = {(void *)(uintptr_t)vaddr, size_bytes};
    ssize_t count = process_vm_readv((pid_t)tid, &local, 1, &remote, 1, 0);
    return (size_t)MAX(count, 0);
}

struct search {
    const struct capture_event *event;
    struct text *path;
    bool is_found;
};

/* Devices are not compared, because btrfs and overlayfs give each caller another. */
PRINTF_LIKE(2, 3) static bool try_path(struct search *search, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_set_length(search->path, 0);
    text_vprintf(search->path, format, arguments);
    va_end(arguments);
    struct os_file_info file;
    search->is_found = os_file_info(text_string(search->path), &file) && file.is_regular &&
                       file.inode == search->event->map.inode;
    return search->is_found;
}

static void try_descriptor(void *context, const char *name)
{
    struct search *search = context;
    if (!search->is_found)
        try_path(search, "/proc/%" PRIu32 "/fd/%s", search->event->tid, name);
}

static bool try_descriptors(struct search *search)
{
    CLEANUP(text_release) struct text folder = {0};
    text_printf(&folder, "/proc/%" PRIu32 "/fd", search->event->tid);
    error_destroy(os_file_list(text_string(&folder), try_descriptor, search));
    return search->is_found;
}

/* A stacked file system may map a file under the inode of the layer below. */
static bool hides_inodes(const char *path)
{
    struct statfs system;
    return statfs(path, &system) == 0 &&
           (system.f_type == OVERLAYFS_SUPER_MAGIC || system.f_type == FUSE_SUPER_MAGIC);
}

bool live_process_find_file(const struct capture_event *map_event, struct text *path_out)
{
    const struct capture_map *map = &map_event->map;
    struct search search = {.event = map_event, .path = path_out};
    uint32_t tid = map_event->tid;
    return try_path(&search, "%s", map->path) || try_path(&search, "/proc/%" PRIu32 "/exe", tid) ||
           try_path(&search, "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, tid,
                    map->start_vaddr, map->start_vaddr + map->size_bytes) ||
           try_descriptors(&search) ||
           try_path(&search, "/proc/%" PRIu32 "/root%s", tid, map->path) ||
           hides_inodes(text_string(path_out));
}

bool live_process_vdso(const struct capture_event *map_event, struct text *image_out)
{
    const struct capture_map *map = &map_event->map;
    const void *own = (const void *)getauxval(AT_SYSINFO_EHDR);
    /* Every 64-bit process has the same image, and ours is there even if the target has gone. */
    if (own && map->start_vaddr > UINT32_MAX) {
        text_append(image_out, own, map->size_bytes);
        return true;
    }
    char *image = text_reserve(image_out, map->size_bytes);
    text_set_length(image_out,
                    live_process_read(map_event->tid, map->start_vaddr, image, map->size_bytes));
    return image_out->length == map->size_bytes;
}

/* "START-END rwxp OFFSET MAJOR:MINOR INODE   NAME". False unless it is executable. */
static bool parse_map(char *line, struct capture_map *out)
{
    char *at = line;
    out->start_vaddr = strtoull(at, &at, 16);
    out->size_bytes = *at == '-' ? strtoull(at + 1, &at, 16) - out->start_vaddr : 0;
    if (strnlen(at, sizeof " rwxp") < sizeof " rwxp" || at[3] != 'x')
        return false;
    out->file_offset = strtoull(at + strlen(" rwxp"), &at, 16);
    unsigned long major = strtoul(at, &at, 16);
    unsigned long minor = strtoul(at + (*at == ':'), &at, 16);
    out->device = map_name_device((uint32_t)major, (uint32_t)minor);
    out->inode = strtoull(at, &at, 10);
    map_name_classify(at + strspn(at, " "), out);
    return true;
}

void live_process_list_maps(const struct capture_event *like, const struct capture_sink *sink)
{
    CLEANUP(text_release) struct text maps = {0};
    proc_read(&maps, "/proc/%" PRIu32 "/maps", like->tid);
    struct capture_event event = *like;
    event.kind = CAPTURE_MAP;
    for (char *rest = maps.data; rest;) {
        if (parse_map(strsep(&rest, "\n"), &event.map))
            capture_emit(sink, &event);
    }
}

bool live_process_first_stack_top(uint32_t pid, uint64_t *vaddr_out)
{
    CLEANUP(text_release) struct text maps = {0};
    proc_read(&maps, "/proc/%" PRIu32 "/maps", pid);
    for (char *rest = maps.data; rest;) {
        const char *line = strsep(&rest, "\n"), *dash = strchr(line, '-');
        if (dash && text_ends_with(line, "  [stack]")) {
            *vaddr_out = strtoull(dash + 1, NULL, 16);
            return true;
        }
    }
    return false;
}

bool live_process_thread_name(uint32_t pid, uint32_t tid, struct text *name_out)
{
    if (!proc_read(name_out, "/proc/%" PRIu32 "/task/%" PRIu32 "/comm", pid, tid) ||
        name_out->length == 0)
        return false;
    text_set_length(name_out, name_out->length - 1);
    return true;
}

bool live_process_command(uint32_t pid, struct text *words_out)
{
    return proc_read(words_out, "/proc/%" PRIu32 "/cmdline", pid) && words_out->length;
}

void live_process_birth(uint32_t pid, uint64_t *time_ns)
{
    uint64_t age_ns = 0, now_ns = os_clock_monotonic_ns();
    if (proc_age(pid, &age_ns))
        *time_ns = now_ns - MIN(age_ns, now_ns);
}

uint32_t live_process_parent(uint32_t pid)
{
    CLEANUP(text_release) struct text status = {0};
    proc_read(&status, "/proc/%" PRIu32 "/status", pid ? pid : (uint32_t)getpid());
    const char *parent = proc_field(&status, "PPid");
    return parent ? (uint32_t)strtoul(parent, NULL, 10) : 0;
}
