/* delivery.h: takes a transcriber's rows to the result. It says when a commit is due, keeps within
 * --max-size, and resolves at the end. Under --last the rows go to a window. Threads: one caller.
 */
#pragma once

#include "record/committer.h"
#include "record/options.h"
#include "record/transcriber.h"
#include "record/window/window.h"

/* Set the first two fields, which it borrows, and zero the rest. */
struct delivery {
    const struct record_options *options;
    struct transcriber *transcriber;
    struct resolver *resolver;
    struct store_writer *writer;
    struct committer *committer;
    struct window *window; /* NULL without --last. */
    uint64_t room_bytes;   /* Under --max-size, were the batches not compressed. */
    uint64_t committed_ns;
};

/* Starts the result with the facts. Borrows `output`. */
struct error *delivery_start(struct delivery *delivery, struct os_output *output,
                             struct store_batch *facts);
/* Call before the transcriber is destroyed, also after a failure. */
void delivery_release(struct delivery *delivery);

void delivery_commit_if_due(struct delivery *delivery, uint64_t now_ns);
/* Returns once all rows so far are in the result, or in the window. */
void delivery_commit_now(struct delivery *delivery, uint64_t now_ns);

static inline bool delivery_is_full(const struct delivery *delivery)
{
    return !delivery->room_bytes;
}

/* Hands the rows over as they are, without waiting for their commit. */
void delivery_submit(struct delivery *delivery);
/* Waits for the last commit. On failure the result holds the earlier commits. */
struct error *delivery_stop(struct delivery *delivery);
/* Adds lines, code and sources, and ends the file, which must be at `path` by now. */
struct error *delivery_finish(struct delivery *delivery, const char *path);
