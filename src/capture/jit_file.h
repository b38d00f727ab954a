/* jit_file.h: a file in which a running process announces its JIT code. It stays readable when it
 * is deleted, or when the process and its namespaces are gone. */
#pragma once

#include <inttypes.h>

#include "base/os_file.h"
#include "capture/event.h"

#define JIT_FILE_MAP_PATH "/tmp/perf-%" PRIu32 ".map"

struct jit_file;

/* A process shows its jitdump file by mapping it as executable. */
bool jit_file_is_dump(const struct capture_map *map);
struct error *jit_file_open_dump(const struct capture_event *map_event, struct jit_file **out);

/* The perf map of a process, in its own namespaces. There need be no such file yet. With NULL
 * for `own_pid_out` the process has long gone: the map is then in our own /tmp, and must be ours.
 */
struct jit_file *jit_file_watch_map(uint32_t pid, uint32_t *own_pid_out);
void jit_file_close(struct jit_file *file);

/* As the process sees it. */
const char *jit_file_path(const struct jit_file *file);

enum jit_file_state {
    JIT_FILE_ABSENT,
    JIT_FILE_REFUSED, /* It is unreadable, not a regular file, or another user's. */
    JIT_FILE_PRESENT,
};

/* Changes over to a new perf map that has taken the place of the old one. */
enum jit_file_state jit_file_look(struct jit_file *file, struct os_file_info *out);
/* Replaces `out` with as many of the bytes as there are. */
void jit_file_read(const struct jit_file *file, uint64_t offset, size_t size_bytes,
                   struct text *out);
