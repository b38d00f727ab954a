/* header.h: the start of a perf.data, and the sections that it points to. */
#pragma once

#include "capture/perf_data/facts.h"
#include "capture/perf_data/records.h"

enum {
    PERF_MAGIC_BYTES = 8
};

enum perf_header_state {
    PERF_HEADER_WHOLE,
    PERF_HEADER_LACKS_FEATURES, /* They come last, so a cut takes them first. */
    PERF_HEADER_UNFINISHED,     /* perf did not get to fill it in. */
};

bool perf_header_has_magic(struct bytes start);

/* Reads from the start of the records' source, and leaves the records ready to be read. */
struct error *perf_header_read(struct perf_records *records, struct perf_attributes *attributes,
                               struct perf_facts *facts, enum perf_header_state *state_out);
