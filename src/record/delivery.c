#include "record/delivery.h"

#include "base/os_clock.h"
#include "base/units.h"
#include "record/jit/restack.h"
#include "record/notes.h"
#include "record/resolve/resolve_file.h"
#include "record/size_limit.h"

/* With the time that a commit takes, a kill loses at most a second. */
#define COMMIT_EVERY_NS (800 * NS_PER_MS)
#define COMMIT_EARLY_BYTES (2 * MIB)
#define BATCH_LIMIT_BYTES (48 * MIB)
/* Rows that come this fast would reach the limit at once, and pay for every fresh page on the way.
 * They wait more cheaply in the agents' rings. */
#define FLOOD_BYTES (6 * MIB)
#define FLOOD_WITHIN_NS (15 * NS_PER_MS)

static struct error *start_committer(struct delivery *delivery)
{
    return committer_start(delivery->writer,
                           delivery->window ? window_history(delivery->window) : NULL,
                           delivery->resolver, &delivery->committer);
}

static struct error *start_window(struct delivery *delivery, struct store_batch *facts)
{
    const struct record_options *options = delivery->options;
    delivery->window = window_create(
        (struct window_options){options->last_ns, options->max_size_bytes, &options->resolver,
                                job_rank_has_peers(&options->rank)});
    delivery->room_bytes = UINT64_MAX;
    TRY(store_writer_commit(delivery->writer, facts));
    history_hold(window_history(delivery->window), facts);
    store_batch_clear(facts);
    notes_add(facts, "--last holds the samples in memory, and writes them when the recording ends "
                     "or on 'hotspur control RESULT snapshot'");
    return store_writer_commit(delivery->writer, facts);
}

static void measure_room(struct delivery *delivery)
{
    delivery->room_bytes =
        size_limit_room_bytes(delivery->options->max_size_bytes, delivery->writer);
}

struct error *delivery_start(struct delivery *delivery, struct os_output *output,
                             struct store_batch *facts)
{
    TRY(store_writer_create(output, &delivery->writer));
    if (delivery->options->last_ns) {
        TRY(start_window(delivery, facts));
    } else {
        TRY(store_writer_commit(delivery->writer, facts));
        measure_room(delivery);
    }
    delivery->resolver = resolver_create(&delivery->options->resolver);
    delivery->committed_ns = os_clock_monotonic_ns();
    return start_committer(delivery);
}

void delivery_release(struct delivery *delivery)
{
    if (delivery->committer)
        error_destroy(delivery_stop(delivery));
    window_destroy(delivery->window);
    store_writer_destroy(delivery->writer);
    resolver_destroy(delivery->resolver);
}

void delivery_submit(struct delivery *delivery)
{
    struct transcriber *transcriber = delivery->transcriber;
    committer_submit(delivery->committer, transcriber->batch, &transcriber->modules.new_objects,
                     &transcriber->jit.names);
}

static void commit(struct delivery *delivery, uint64_t now_ns)
{
    transcriber_mark_progress(delivery->transcriber, now_ns);
    size_t size_bytes = store_batch_size_bytes(delivery->transcriber->batch);
    delivery_submit(delivery);
    delivery->committed_ns = now_ns;
    if (size_bytes < delivery->room_bytes) {
        delivery->room_bytes -= size_bytes;
        return;
    }
    committer_wait(delivery->committer);
    measure_room(delivery);
}

void delivery_commit_if_due(struct delivery *delivery, uint64_t now_ns)
{
    size_t size_bytes = store_batch_size_bytes(delivery->transcriber->batch);
    uint64_t age_ns = now_ns - delivery->committed_ns;
    bool is_due = size_bytes >= COMMIT_EARLY_BYTES || age_ns >= COMMIT_EVERY_NS;
    uint64_t limit_bytes = age_ns < FLOOD_WITHIN_NS ? FLOOD_BYTES : BATCH_LIMIT_BYTES;
    if (size_bytes >= MIN(limit_bytes, delivery->room_bytes) ||
        (is_due && !committer_is_busy(delivery->committer)))
        commit(delivery, now_ns);
}

void delivery_commit_now(struct delivery *delivery, uint64_t now_ns)
{
    commit(delivery, now_ns);
    committer_wait(delivery->committer);
}

struct error *delivery_stop(struct delivery *delivery)
{
    return committer_stop(TAKE(delivery->committer));
}

static struct error *restack(struct delivery *delivery, const char *path)
{
    CLEANUP(history_copy_release) struct history_copy all = {0};
    TRY(delivery->window ? history_copy(window_history(delivery->window), &all)
                         : store_reader_open(path, &all.reader));
    TRY(jit_restack(&delivery->transcriber->jit, &delivery->transcriber->walker.stacks,
                    all.reader));
    TRY(start_committer(delivery));
    delivery_submit(delivery);
    return delivery_stop(delivery);
}

static struct error *finish(struct delivery *delivery, const char *path)
{
    if (delivery->transcriber->jit.mixed_sites.count)
        TRY(restack(delivery, path));
    stack_table_forget(&delivery->transcriber->walker.stacks); /* Resolving needs the room. */
    if (delivery->window)
        return window_finish(delivery->window, path, delivery->resolver);
    if (!delivery->options->resolver.leaves_files)
        TRY(resolve_file_in_writing(path, delivery->resolver, delivery->options->max_size_bytes,
                                    delivery->writer));
    resolver_destroy(TAKE(delivery->resolver));
    return resolve_file_finish(path, &delivery->options->resolver, delivery->writer);
}

struct error *delivery_finish(struct delivery *delivery, const char *path)
{
    TRY_CONTEXT(finish(delivery, path), "%s",
                delivery->window ? "the final seconds may not be saved"
                                 : "all samples are saved, but not lines or sources");
    return NULL;
}
