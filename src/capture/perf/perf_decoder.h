/* perf_decoder.h: turns the kernel's perf_event records, from a ring or a file, into events. */
#pragma once

#include "base/text.h"
#include "base/vec.h"
#include "capture/event.h"
#include "capture/perf/perf_format.h"

/* What all kinds of record have in common. What the layout leaves out is 0. */
struct perf_record {
    uint32_t kind; /* enum perf_kind */
    uint16_t misc; /* enum perf_misc */
    uint32_t pid, tid, cpu;
    uint64_t time_ns;
    uint64_t id;                   /* Of the event that was opened, also if a child inherited it. */
    uint64_t pc_vaddr, data_vaddr; /* Of a sample. */
    struct perf_cursor body;       /* The rest. */
};

/* Reads only the above, which is cheap. `bytes` is one whole record of the kernel's. */
void perf_record_open(const struct perf_layout *layout, struct bytes bytes,
                      struct perf_record *out);

/* The value of a counter, as a sample has read it. */
struct perf_reading {
    uint64_t id, value;
};

/* A zeroed one is ready. */
struct perf_decoder {
    struct capture_sample sample;
    VEC(struct perf_reading) readings; /* Of the last sample, the group's leader first. */
    VEC(uint64_t) kernel_frames, user_frames;
    struct text name;
};

void perf_decoder_release(struct perf_decoder *decoder);

enum perf_outcome {
    PERF_DECODED_EVENT,
    /* For these, only the event's thread and time are set. */
    PERF_DECODED_SWITCH_IN,
    PERF_DECODED_SWITCH_OUT,
    /* From here on there is no event. */
    PERF_DECODED_NOTHING, /* It is understood, and says nothing that the stream carries. */
    PERF_DECODED_UNKNOWN,
    PERF_DECODED_MALFORMED,
};

/* The event points into the record and the decoder. Every loss comes as CAPTURE_LOST_SAMPLES. Of a
 * sample, the caller sets the event, the weight, the other counts and what the layout lacks. */
enum perf_outcome perf_decode(struct perf_decoder *decoder, const struct perf_layout *layout,
                              const struct perf_record *opened, struct capture_event *out);
