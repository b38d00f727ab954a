#include "capture/perf_data/source.h"

#include <stdlib.h>

#include "base/memory.h"

/* Records wait in the queue for two rounds, which as a rule take less than this. */
#define KEPT_BEHIND_BYTES (4 * MIB + 256 * KIB)
#define LET_GO_BYTES (2 * MIB)

static struct error *map_file(struct perf_source *source, const char *path)
{
    TRY(os_mapping_open(path, &source->mapping));
    source->window = os_mapping_bytes(source->mapping);
    source->start = source->offset = 0;
    return NULL;
}

struct error *perf_source_open(struct perf_source *source, const char *path)
{
    if (strcmp(path, "-") != 0 && os_file_info(path, &source->info) && source->info.is_regular)
        return map_file(source, path);
    TRY(os_input_open(path, &source->pipe));
    source->info = *os_input_info(source->pipe);
    source->window.data = source->buffer = memory_resize(NULL, PERF_SOURCE_BUFFER_BYTES, 1);
    return NULL;
}

void perf_source_release(struct perf_source *source)
{
    os_mapping_close(source->mapping);
    os_input_close(source->pipe);
    error_destroy(source->failure);
    free(source->buffer);
}

static size_t unread_bytes(const struct perf_source *source)
{
    return source->window.size_bytes - source->start;
}

static void fill(struct perf_source *source, size_t size_bytes)
{
    size_t held_bytes = unread_bytes(source);
    memmove(source->buffer, source->buffer + source->start, held_bytes);
    for (size_t count = 1; count && held_bytes < size_bytes && !source->failure;
         held_bytes += count)
        source->failure = os_input_read(source->pipe, source->buffer + held_bytes,
                                        PERF_SOURCE_BUFFER_BYTES - held_bytes, &count);
    source->start = 0;
    source->window.size_bytes = held_bytes;
}

struct bytes perf_source_peek(struct perf_source *source, size_t size_bytes)
{
    if (!source->mapping && unread_bytes(source) < size_bytes)
        fill(source, size_bytes);
    size_bytes = MIN(size_bytes, unread_bytes(source));
    return (struct bytes){size_bytes ? source->window.data + source->start : NULL, size_bytes};
}

/* Empty at the end. */
static struct bytes take_some(struct perf_source *source, uint64_t most_bytes)
{
    struct bytes some = perf_source_peek(source, 1);
    some.size_bytes = MIN(most_bytes, unread_bytes(source));
    source->start += some.size_bytes;
    source->offset += some.size_bytes;
    return some;
}

bool perf_source_skip(struct perf_source *source, uint64_t size_bytes)
{
    for (size_t count = 1; size_bytes && count; size_bytes -= count)
        count = take_some(source, size_bytes).size_bytes;
    return size_bytes == 0;
}

void perf_source_let_go_behind(struct perf_source *source)
{
    if (source->start < source->kept_start + LET_GO_BYTES + KEPT_BEHIND_BYTES)
        return;
    os_mapping_let_go(source->mapping, source->kept_start, source->kept_start + LET_GO_BYTES);
    source->kept_start += LET_GO_BYTES;
}

void perf_source_note_return(struct perf_source *source, struct bytes bytes)
{
    size_t start = (size_t)(bytes.data - source->window.data);
    if (start >= source->kept_start)
        return;
    if (source->used_bytes >= LET_GO_BYTES) {
        os_mapping_let_go(source->mapping, source->used_start, source->used_end);
        source->used_bytes = source->used_end = 0;
    }
    source->used_start = source->used_bytes ? MIN(source->used_start, start) : start;
    source->used_end = MAX(source->used_end, start + bytes.size_bytes);
    source->used_bytes += bytes.size_bytes;
}

struct error *perf_source_map(struct perf_source *source)
{
    if (source->mapping)
        return NULL;
    CLEANUP(os_output_cleanup) struct os_output *copy = NULL;
    TRY(os_output_create_scratch(&copy));
    for (struct bytes some; (some = take_some(source, UINT64_MAX)).size_bytes;)
        TRY(os_output_write(copy, some.data, some.size_bytes));
    TRY(TAKE(source->failure));
    return map_file(source, os_output_path(copy));
}
