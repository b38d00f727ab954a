/* translator.h: turns a file's kernel records, in order of time, into the stream of events. */
#pragma once

#include "capture/perf_data/facts.h"
#include "capture/perf_data/late_ends.h"
#include "capture/perf_data/tally.h"

/* One instance of an event: on one CPU, or on one thread. */
struct perf_counter {
    uint64_t value;                         /* As last read. */
    uint64_t sampled_ns, sampled_before_ns; /* When its last two samples were taken. */
};

/* Set the first group, and leave the rest zeroed. */
struct perf_translator {
    struct perf_attributes *attributes;
    struct perf_facts *facts;
    struct perf_tally *tally;
    struct capture_sink sink;

    struct perf_decoder decoder;
    struct late_ends ends;
    struct id_map counter_positions;
    VEC(struct perf_counter) counters;
    VEC(struct capture_count) others;
    size_t considered_count; /* Of the attributes, for declaring. */
    uint32_t declared_count;
    uint64_t ring_lost_count, summed_lost_count;
};

void perf_translator_release(struct perf_translator *translator);

void perf_translator_receive(struct perf_translator *translator, struct perf_attribute *attribute,
                             struct bytes bytes);
/* Call after the last record. */
void perf_translator_finish(struct perf_translator *translator);
