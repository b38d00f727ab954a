/* sampled_event.h: what the stream says of events other than the collector's own clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Events are numbered from 1 in the order of their declarations, which come before their samples.
 * Number 0 is the collector's own clock, which needs none. */
struct capture_declaration {
    const char *name;
    uint64_t period; /* 0 where it varies. */
    bool counts_ns;  /* The first such event gives the CPU time, if there is no clock. */
    bool is_precise; /* Its samples name the very instruction that caused the event. */
};

/* How far another counter of the sampled event's group has moved since the last sample. */
struct capture_count {
    uint32_t event;
    uint64_t count;
};

/* The memory access that a precise sample caught. */
struct capture_access {
    uint64_t data_vaddr;
    uint64_t source; /* Linux's perf_mem_data_src, or 0. */
    uint32_t latency_cycles;
};

/* A counter's own account of the run so far. */
struct capture_totals {
    uint32_t event;
    uint64_t count, lost_sample_count;
    uint64_t enabled_ns, running_ns; /* It runs for less where it takes turns with others. */
    uint32_t slot_count;             /* Pipeline slots for each count, if that is known. */
    uint64_t unsampled_count;        /* At the end: the part that no sample stands for. */
};

struct capture_occurrence {
    uint32_t event, cpu;
};
