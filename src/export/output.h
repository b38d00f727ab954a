/* output.h: where an export goes. A file appears whole or not at all. A failure to write is kept
 * until the end, so that the formats need not test each write. */
#pragma once

#include "base/os_file.h"
#include "profile/profile.h"

struct export_output {
    const char *name;
    struct os_output *draft; /* Or else a stream: standard output, a pipe or a device. */
    FILE *stream;
    struct error *failure;
};

/* `path` is NULL for standard output. It refuses one that is, or would be taken for, a result.
 * Release `out` also after a failure. */
struct error *export_output_open(const char *path, const struct profile *profile,
                                 struct export_output *out);
/* A file that was not finished vanishes, and leaves what was at its path. */
void export_output_release(struct export_output *output);

void export_output_write(struct export_output *output, const void *bytes, size_t size_bytes);
/* Writes and empties the buffer, if it is worth a write or `is_last`. */
void export_output_drain(struct export_output *output, struct text *buffer, bool is_last);
struct error *export_output_finish(struct export_output *output);
