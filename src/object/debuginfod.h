/* debuginfod.h: downloads from the servers that the user named in DEBUGINFOD_URLS.
 * Threads: one, with no other running at its creation. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

/* Receives a line about what is going on, or what went wrong. */
struct progress_listener {
    void (*tell)(void *context, const char *line);
    void *context;
};

enum debuginfod_kind {
    DEBUGINFOD_DEBUG_FILE,
    DEBUGINFOD_PROGRAM,
    DEBUGINFOD_SOURCE,
};

struct debuginfod;

/* NULL where the user named no server, or the client library is missing, which it tells. */
struct debuginfod *debuginfod_create(struct progress_listener listener);
void debuginfod_destroy(struct debuginfod *client);
DEFINE_CLEANUP(debuginfod, debuginfod_destroy)

/* The path of the cached download, valid for as long as the client, or NULL. `name` is the source
 * file's path, or else only shown. Once a server has timed out, nothing more is asked. */
const char *debuginfod_fetch(struct debuginfod *client, enum debuginfod_kind kind,
                             struct bytes build_id, const char *name);
