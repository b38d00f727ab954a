/* sources.h: follows the jitdump files and the perf map of one process as they grow. */
#pragma once

#include "capture/event.h"
#include "store/batch.h"
#include "symbols/jit_index.h"

/* What the sources of all processes share. Set `batch`, and leave the rest zeroed. */
struct jit_reading {
    struct store_batch *batch; /* For notes. */
    unsigned note_count;
    uint64_t first_ns, first_tsc;
    /* For an import: the processes have gone, and they may have run on another machine. */
    bool is_past, is_elsewhere;
};

struct jit_source;

/* Set the first group, and leave the rest zeroed. */
struct jit_sources {
    struct jit_reading *reading;
    struct jit_index *index;
    uint32_t pid;
    uint64_t start_ns;

    VEC(struct jit_source) all; /* The perf map comes first. */
    uint64_t read_ns;           /* When they were last read. */
};

void jit_sources_release(struct jit_sources *sources);

/* Starts to watch for a perf map, and adds the jitdump file, if the event maps one. */
void jit_sources_add(struct jit_sources *sources, const struct capture_event *map_event);
/* Adds what is new to the index, with a bounded amount of work. */
void jit_sources_read(struct jit_sources *sources);
/* For when the process has ended: reads all the rest, also a record that is cut short. The perf map
 * is not read again, because its name passes to the next program with that process id. */
void jit_sources_finish(struct jit_sources *sources);
/* Call if code lacks names: says so, if there is a perf map that was not read. */
void jit_sources_note_ignored(struct jit_sources *sources);
