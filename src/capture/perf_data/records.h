/* records.h: splits a source into records, and unpacks those that are compressed. */
#pragma once

#include <zstd.h>

#include "capture/perf_data/source.h"

enum perf_records_end {
    PERF_RECORDS_WHOLE,
    PERF_RECORDS_CUT,
    PERF_RECORDS_DAMAGED,
};

/* Set the first group, with the source at the first record, and leave the rest zeroed. */
struct perf_records {
    struct perf_source source;
    uint64_t end_offset; /* UINT64_MAX where they run to the end of the source. */
    bool is_big_endian;

    struct perf_source *lender; /* Set if the last record lies in a mapping, and so stays valid. */
    enum perf_records_end end;
    uint64_t end_at_offset; /* Where a cut or damage was met. */
    uint64_t owed_bytes;    /* What the last record takes of the source, with any data after it. */

    /* All compressed records make one zstd stream, in which a record may span several. */
    ZSTD_DStream *unpacker;
    ZSTD_inBuffer packed;
    ZSTD_outBuffer unpacked;
    size_t unpacked_start;
    bool may_unpack_more;
};

void perf_records_release(struct perf_records *records);

/* A whole record, valid until the next call. Empty at the end, which `end` then describes. */
struct bytes perf_records_next(struct perf_records *records);
