/* source.h: the bytes of one file or pipe, in a fixed amount of memory. A file is mapped, because
 * most of a stack copy is never looked at, and its pages are let go as the reading moves on. */
#pragma once

#include "base/os_input.h"
#include "base/units.h"

#define PERF_SOURCE_BUFFER_BYTES (256 * KIB)

/* A zeroed one is closed. */
struct perf_source {
    struct os_file_info info;
    struct bytes window; /* The whole file, or what the buffer holds. */
    size_t start;        /* Of the unread bytes in the window. */
    uint64_t offset;     /* Of the same, in the source. */

    struct os_mapping *mapping;
    size_t kept_start;                       /* The pages before it have been let go. */
    size_t used_start, used_end, used_bytes; /* What has been read there again since. */

    struct os_input *pipe;
    uint8_t *buffer;
    struct error *failure; /* After one, the pipe seems to have ended. */
};

struct error *perf_source_open(struct perf_source *source, const char *path);
void perf_source_release(struct perf_source *source);

/* The next bytes; fewer only at the end. At most the buffer's size. Those of a pipe are valid until
 * the next call, and those of a mapping for good. */
struct bytes perf_source_peek(struct perf_source *source, size_t size_bytes);
/* False if it ends before that. */
bool perf_source_skip(struct perf_source *source, uint64_t size_bytes);
/* For a mapping: call the first as the reading moves on, and the second on coming back to bytes. */
void perf_source_let_go_behind(struct perf_source *source);
void perf_source_note_return(struct perf_source *source, struct bytes bytes);

/* Makes it a mapping, by copying a pipe to a scratch file. Call before anything is skipped. */
struct error *perf_source_map(struct perf_source *source);
