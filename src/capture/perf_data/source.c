#include "capture/perf_data/source.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct error *perf_source_open(struct perf_source *source, const char *path)
{
    source->buffer = memory_resize(NULL, PERF_SOURCE_BUFFER_BYTES, 1);
    return os_input_open(path, &source->input);
}

void perf_source_release(struct perf_source *source)
{
    os_input_close(source->input);
    os_output_close(source->copy);
    error_destroy(source->failure);
    free(source->buffer);
}

static void fill(struct perf_source *source, size_t size_bytes)
{
    memmove(source->buffer, source->buffer + source->start, source->end - source->start);
    source->end -= source->start;
    source->start = 0;
    for (size_t count = 1; count && source->end < size_bytes && !source->failure;
         source->end += count)
        source->failure = os_input_read(source->input, source->buffer + source->end,
                                        PERF_SOURCE_BUFFER_BYTES - source->end, &count);
}

struct bytes perf_source_peek(struct perf_source *source, size_t size_bytes)
{
    if (source->end - source->start < size_bytes)
        fill(source, size_bytes);
    return (struct bytes){source->buffer + source->start,
                          MIN(size_bytes, source->end - source->start)};
}

/* Empty at the end. */
static struct bytes take_some(struct perf_source *source, uint64_t most_bytes)
{
    struct bytes some = perf_source_peek(source, 1);
    some.size_bytes = MIN(most_bytes, source->end - source->start);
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

struct error *perf_source_allow_seeking(struct perf_source *source)
{
    if (os_input_info(source->input)->is_regular)
        return NULL;
    TRY(os_output_create_scratch(&source->copy));
    for (struct bytes some; (some = take_some(source, UINT64_MAX)).size_bytes;)
        TRY(os_output_write(source->copy, some.data, some.size_bytes));
    TRY(TAKE(source->failure));
    os_input_close(TAKE(source->input));
    source->offset = 0;
    return os_input_open(os_output_path(source->copy), &source->input);
}

uint64_t perf_source_size_bytes(const struct perf_source *source)
{
    return os_input_info(source->input)->size_bytes;
}

void perf_source_seek(struct perf_source *source, uint64_t offset)
{
    uint64_t buffer_offset = source->offset - source->start;
    source->offset = MIN(offset, perf_source_size_bytes(source));
    if (source->offset - buffer_offset < source->end) {
        source->start = source->offset - buffer_offset;
        return;
    }
    source->start = source->end = 0;
    error_keep_first(&source->failure, os_input_seek(source->input, source->offset));
}

struct bytes perf_source_read_at(struct perf_source *source, uint64_t offset, uint64_t size_bytes,
                                 struct text *out)
{
    text_set_length(out, 0);
    perf_source_seek(source, offset);
    if (size_bytes > perf_source_size_bytes(source) - source->offset)
        return (struct bytes){0};
    while (out->length < size_bytes) {
        struct bytes some = take_some(source, size_bytes - out->length);
        if (!some.size_bytes)
            return (struct bytes){0};
        text_append(out, some.data, some.size_bytes);
    }
    return (struct bytes){(const uint8_t *)out->data, out->length};
}
