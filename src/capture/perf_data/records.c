#include "capture/perf_data/records.h"

#include <stdlib.h>
#include <zstd_errors.h>

#include "base/memory.h"
#include "base/x86.h"
#include "capture/perf/perf_format.h"

enum {
    PREFETCH_RECORD_COUNT = 8
};

struct header {
    uint32_t kind;
    uint16_t size_bytes;
    struct perf_cursor rest;
};

void perf_records_release(struct perf_records *records)
{
    perf_source_release(&records->source);
    ZSTD_freeDStream(records->unpacker);
    free(records->unpacked.dst);
}

static struct header read_header(const struct perf_records *records, struct bytes bytes)
{
    struct header header = {.rest = perf_cursor_over(bytes, records->is_big_endian)};
    header.kind = perf_u32(&header.rest);
    perf_u16(&header.rest);
    header.size_bytes = perf_u16(&header.rest);
    return header;
}

static struct bytes stop(struct perf_records *records, enum perf_records_end end)
{
    records->end = end;
    records->end_at_offset = records->source.offset;
    return (struct bytes){0};
}

static struct bytes next_stored(struct perf_records *records)
{
    struct perf_source *source = &records->source;
    bool was_whole = perf_source_skip(source, records->owed_bytes);
    records->owed_bytes = 0;
    if (!was_whole)
        return stop(records, PERF_RECORDS_CUT);
    if (source->offset >= records->end_offset)
        return (struct bytes){0};
    struct bytes bytes = perf_source_peek(source, PERF_HEADER_BYTES);
    if (bytes.size_bytes == 0 && records->end_offset == UINT64_MAX)
        return bytes;
    if (bytes.size_bytes < PERF_HEADER_BYTES)
        return stop(records, PERF_RECORDS_CUT);
    size_t size_bytes = read_header(records, bytes).size_bytes;
    if (size_bytes < PERF_HEADER_BYTES || size_bytes > records->end_offset - source->offset)
        return stop(records, PERF_RECORDS_DAMAGED);
    bytes = perf_source_peek(source, size_bytes);
    if (bytes.size_bytes < size_bytes)
        return stop(records, PERF_RECORDS_CUT);
    records->owed_bytes = size_bytes;
    if (source->mapping) {
        perf_source_let_go_behind(source);
        /* Samples with stack copies are of one size and pages apart, so the CPU does not foresee
         * them. */
        x86_prefetch(bytes.data + PREFETCH_RECORD_COUNT * size_bytes, 2 * X86_CACHE_LINE_BYTES);
    }
    return bytes;
}

static void unpack_more(struct perf_records *records)
{
    ZSTD_outBuffer *out = &records->unpacked;
    out->pos -= records->unpacked_start;
    memmove(out->dst, (uint8_t *)out->dst + records->unpacked_start, out->pos);
    records->unpacked_start = 0;
    size_t status = ZSTD_decompressStream(records->unpacker, out, &records->packed);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        memory_run_out();
    if (ZSTD_isError(status))
        stop(records, PERF_RECORDS_DAMAGED);
    records->may_unpack_more = records->packed.pos < records->packed.size || out->pos == out->size;
}

/* Empty if the compressed records so far hold no further whole one. */
static struct bytes next_unpacked(struct perf_records *records)
{
    while (records->unpacker && !records->end) {
        struct bytes bytes = {(const uint8_t *)records->unpacked.dst + records->unpacked_start,
                              records->unpacked.pos - records->unpacked_start};
        size_t size_bytes = read_header(records, bytes).size_bytes;
        if (bytes.size_bytes >= MAX(size_bytes, (size_t)PERF_HEADER_BYTES)) {
            if (size_bytes < PERF_HEADER_BYTES)
                return stop(records, PERF_RECORDS_DAMAGED);
            records->unpacked_start += size_bytes;
            return (struct bytes){bytes.data, size_bytes};
        }
        if (!records->may_unpack_more)
            break;
        unpack_more(records);
    }
    return (struct bytes){0};
}

static void start_unpacking(struct perf_records *records, struct header header)
{
    struct perf_cursor *in = &header.rest;
    struct bytes packed = cursor_bytes(
        &in->bytes, header.kind == PERF_KIND_COMPRESSED2 ? perf_u64(in) : cursor_left(&in->bytes));
    if (!records->unpacker) {
        records->unpacker = memory_require(ZSTD_createDStream());
        records->unpacked =
            (ZSTD_outBuffer){.dst = memory_resize(NULL, PERF_SOURCE_BUFFER_BYTES, 1),
                             .size = PERF_SOURCE_BUFFER_BYTES};
    }
    if (in->bytes.failed)
        stop(records, PERF_RECORDS_DAMAGED);
    records->packed = (ZSTD_inBuffer){.src = packed.data, .size = packed.size_bytes};
    records->may_unpack_more = packed.size_bytes > 0;
}

/* Two kinds are followed by data that their size leaves out. */
static uint64_t trailing_bytes(struct header header)
{
    if (header.kind == PERF_KIND_HEADER_TRACING_DATA)
        return perf_u32(&header.rest);
    uint64_t size_bytes = header.kind == PERF_KIND_AUXTRACE ? perf_u64(&header.rest) : 0;
    return MIN(size_bytes, (uint64_t)INT64_MAX);
}

struct bytes perf_records_next(struct perf_records *records)
{
    for (;;) {
        records->lender = NULL;
        struct bytes record = next_unpacked(records);
        if (record.size_bytes || records->end)
            return record;
        record = next_stored(records);
        if (!record.size_bytes) {
            bool has_leftover = records->unpacked_start < records->unpacked.pos;
            return has_leftover && !records->end ? stop(records, PERF_RECORDS_CUT) : record;
        }
        struct header header = read_header(records, record);
        if (header.kind != PERF_KIND_COMPRESSED && header.kind != PERF_KIND_COMPRESSED2) {
            records->owed_bytes += trailing_bytes(header);
            records->lender = records->source.mapping ? &records->source : NULL;
            return record;
        }
        start_unpacking(records, header);
    }
}
