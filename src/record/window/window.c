#include "record/window/window.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os_thread.h"
#include "base/units.h"
#include "record/notes.h"
#include "record/resolve/resolve_file.h"
#include "record/size_limit.h"
#include "store/excerpt.h"

#define DEFAULT_HELD_BYTES (128 * MIB)
#define EXTENSION ".hsp"

struct window {
    struct window_options options;
    struct history *history;
    struct os_output *result; /* Its lock tells others that the recording goes on. */
    unsigned snapshot_number;
    struct os_thread *thread;
    atomic_bool is_over;
    /* These belong to the thread while it runs. */
    const char *path, *occasion;
    struct text name;
    struct error *failure;
};

/* A result that is being written. */
struct draft {
    struct os_output *file;
    struct store_writer *writer;
};

static void draft_release(struct draft *draft)
{
    store_writer_destroy(TAKE(draft->writer));
    os_output_close(TAKE(draft->file));
}

struct window *window_create(struct window_options options)
{
    struct window *window = MEMORY_NEW(struct window);
    window->options = options;
    window->history =
        history_create(options.length_ns, MAX(options.limit_bytes, DEFAULT_HELD_BYTES));
    return window;
}

void window_destroy(struct window *window)
{
    if (!window)
        return;
    os_thread_join(window->thread);
    error_destroy(window->failure);
    history_destroy(window->history);
    os_output_close(window->result);
    text_release(&window->name);
    free(window);
}

struct history *window_history(struct window *window)
{
    return window->history;
}

static struct error *draft_excerpt(const struct history_copy *copy, uint64_t from_ns,
                                   const char *path, struct draft *out)
{
    draft_release(out);
    TRY(os_output_create_draft(path, &out->file));
    TRY(store_writer_create(out->file, &out->writer));
    return store_excerpt(copy->reader, from_ns, out->writer);
}

/* Events may come in bursts, so the start that fills the room is found by halving. */
static struct error *draft_within(uint64_t room_bytes, struct history_copy *copy, const char *path,
                                  struct draft *out)
{
    TRY(draft_excerpt(copy, copy->from_ns, path, out));
    if (store_writer_final_size_bytes(out->writer) <= room_bytes)
        return NULL;
    copy->is_shortened = true;
    uint64_t too_early_ns = copy->from_ns;
    uint64_t fitting_ns = store_reader_statistic(copy->reader, STATISTIC_END_NS);
    while (fitting_ns - too_early_ns > NS_PER_MS) {
        uint64_t from_ns = too_early_ns + (fitting_ns - too_early_ns) / 2;
        TRY(draft_excerpt(copy, from_ns, path, out));
        uint64_t size_bytes = store_writer_final_size_bytes(out->writer);
        if (size_bytes <= room_bytes && size_bytes >= room_bytes / 4 * 3)
            return NULL;
        *(size_bytes > room_bytes ? &too_early_ns : &fitting_ns) = from_ns;
    }
    return draft_excerpt(copy, fitting_ns, path, out);
}

static struct error *write_result(const struct window *window, const char *path,
                                  const char *occasion, struct resolver *resolver,
                                  struct draft *out)
{
    CLEANUP(history_copy_release) struct history_copy copy = {0};
    TRY(history_copy(window->history, &copy));
    uint64_t limit_bytes = window->options.limit_bytes;
    TRY(draft_within(size_limit_for_events(limit_bytes), &copy, path, out));

    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    if (occasion)
        store_batch_set_property(batch, PROPERTY_SNAPSHOT, occasion);
    if (copy.is_shortened)
        notes_add(batch,
                  "the result is shorter than the %g s of --last, as no more fitted; give a "
                  "--max-size above %.3g MiB",
                  units_seconds(window->options.length_ns),
                  (double)(limit_bytes ? limit_bytes : DEFAULT_HELD_BYTES) / (double)MIB);
    TRY(store_writer_commit(out->writer, batch));
    TRY(os_output_publish(out->file));
    if (!window->options.resolver->leaves_files)
        TRY(resolve_file_in_writing(path, resolver, limit_bytes, out->writer));
    return resolve_file_finish(path, window->options.resolver, out->writer);
}

/* The next free one of game-snapshot-1.hsp and so on. For a job that is a folder, with this rank's
 * part in it. */
static struct error *choose_path(struct window *window, struct text *out)
{
    const char *path = window->path;
    const char *part = window->options.is_part ? text_base_name(path) - 1 : path + strlen(path);
    size_t length = (size_t)(part - path);
    while (length > 1 && path[length - 1] == *part)
        length--;
    if (length >= strlen(EXTENSION) &&
        strncmp(path + length - strlen(EXTENSION), EXTENSION, strlen(EXTENSION)) == 0)
        length -= strlen(EXTENSION);
    struct os_file_info taken;
    do {
        text_set_length(&window->name, 0);
        text_printf(&window->name, "%.*s-snapshot-%u" EXTENSION, (int)length, path,
                    ++window->snapshot_number);
        text_set_length(out, 0);
        text_printf(out, "%s%s", text_string(&window->name), part);
    } while (os_file_info(text_string(out), &taken));
    return window->options.is_part ? os_file_make_folder(text_string(&window->name)) : NULL;
}

static void keep_open(struct window *window, struct draft *result)
{
    os_output_close(window->result);
    window->result = TAKE(result->file);
}

static struct error *copy_over_result(struct window *window, const char *snapshot_path)
{
    CLEANUP(store_reader_cleanup) struct store_reader *snapshot = NULL;
    CLEANUP(draft_release) struct draft result = {0};
    TRY(store_reader_open(snapshot_path, &snapshot));
    TRY(os_output_create_draft(window->path, &result.file));
    TRY(store_writer_extend(result.file, snapshot, &result.writer));
    TRY(store_writer_finish(result.writer));
    TRY(os_output_publish(result.file));
    keep_open(window, &result);
    return NULL;
}

/* The recording's own resolver is in use, so this one finds the files again, as `resolve` does. */
static struct error *write_snapshot(struct window *window)
{
    struct resolver_options options = *window->options.resolver;
    options.is_later = true;
    CLEANUP(resolver_cleanup) struct resolver *resolver = resolver_create(&options);
    CLEANUP(text_release) struct text path = {0};
    CLEANUP(draft_release) struct draft snapshot = {0};
    TRY(choose_path(window, &path));
    TRY(write_result(window, text_string(&path), window->occasion, resolver, &snapshot));
    return copy_over_result(window, text_string(&path));
}

static void run_snapshot(void *context)
{
    struct window *window = context;
    window->failure = write_snapshot(window);
    window->is_over = true;
}

void window_start_snapshot(struct window *window, const char *path, const char *occasion)
{
    window->path = path;
    window->occasion = occasion;
    window->is_over = false;
    struct error *error = os_thread_start(run_snapshot, window, &window->thread);
    if (error) {
        window->failure = error;
        window->is_over = true;
    }
}

bool window_snapshot_is_over(const struct window *window)
{
    return window->is_over;
}

struct error *window_end_snapshot(struct window *window, struct text *name_out)
{
    os_thread_join(TAKE(window->thread));
    text_append_string(name_out, text_string(&window->name));
    return TAKE(window->failure);
}

struct error *window_finish(struct window *window, const char *path, struct resolver *resolver)
{
    CLEANUP(draft_release) struct draft result = {0};
    TRY(write_result(window, path, NULL, resolver, &result));
    keep_open(window, &result);
    return NULL;
}
