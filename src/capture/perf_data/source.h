/* source.h: the bytes of one file or pipe, through a buffer of fixed size. Mapping the file would
 * make the process as large as it. */
#pragma once

#include "base/os_input.h"
#include "base/units.h"

#define PERF_SOURCE_BUFFER_BYTES (256 * KIB)

/* A zeroed one is closed. */
struct perf_source {
    struct os_input *input;
    struct os_output *copy; /* Holds what came through a pipe, where seeking is needed. */
    uint8_t *buffer;
    size_t start, end;     /* Of the unread bytes in the buffer. */
    uint64_t offset;       /* Of the first of them. */
    struct error *failure; /* After one, the source seems to have ended. */
};

struct error *perf_source_open(struct perf_source *source, const char *path);
void perf_source_release(struct perf_source *source);

/* The next bytes, valid until the next peek; fewer only at the end. At most the buffer's size. */
struct bytes perf_source_peek(struct perf_source *source, size_t size_bytes);
/* False if it ends before that. */
bool perf_source_skip(struct perf_source *source, uint64_t size_bytes);

/* Call before anything is skipped, and before those below. Copies a pipe to a scratch file. */
struct error *perf_source_allow_seeking(struct perf_source *source);
uint64_t perf_source_size_bytes(const struct perf_source *source);
void perf_source_seek(struct perf_source *source, uint64_t offset);
/* Replaces `out`, and borrows the result from it. Empty unless the file holds the whole range. */
struct bytes perf_source_read_at(struct perf_source *source, uint64_t offset, uint64_t size_bytes,
                                 struct text *out);
