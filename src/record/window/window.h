/* window.h: `--last`. Batches go to a history in memory, and its final seconds are written as a
 * result of their own: on each snapshot, beside the recording and over it, and at the end.
 * Threads: one caller. A snapshot is written on a thread of its own. */
#pragma once

#include "record/resolve/resolver.h"
#include "record/window/history.h"

struct window_options {
    uint64_t length_ns;
    uint64_t limit_bytes; /* For each file, or 0. */
    const struct resolver_options *resolver;
    bool is_part; /* The result is one of a job's folder. */
};

struct window;

struct window *window_create(struct window_options options);
/* Waits for a snapshot under way. */
void window_destroy(struct window *window);

struct history *window_history(struct window *window);

/* Starts to write what is held now. `occasion` ends the sentence "Written ...". No other may be
 * under way. Borrows both texts until it has ended. */
void window_start_snapshot(struct window *window, const char *path, const char *occasion);
/* Whether the snapshot that was started is over. */
bool window_snapshot_is_over(const struct window *window);
/* Waits for it, and appends the name of its result. It has replaced the file at `path`, too. */
struct error *window_end_snapshot(struct window *window, struct text *name_out);

/* Replaces the file at `path`, with lines, code and sources from the recording's own resolver. */
struct error *window_finish(struct window *window, const char *path, struct resolver *resolver);
