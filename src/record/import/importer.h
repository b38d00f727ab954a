/* importer.h: turns a perf.data into a result. Threads: one caller. */
#pragma once

#include "base/os_file.h"
#include "record/resolve/resolver.h"

struct import_options {
    const char *path;          /* "-" for standard input. */
    const char *kallsyms_path; /* Or NULL. */
    struct resolver_options resolver;
};

struct importer;

/* Writes every sample, with names. Borrows `options` and `output`. */
struct error *importer_read(const struct import_options *options, struct os_output *output,
                            struct importer **out);
/* Adds lines, code and sources, and ends the file, which must be at `path` by now. */
struct error *importer_finish(struct importer *importer, const char *path);
void importer_destroy(struct importer *importer);
DEFINE_CLEANUP(importer, importer_destroy)
