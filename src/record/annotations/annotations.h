/* annotations.h: turns what the agents send into rows, and tells a sample its fiber and its tasks.
 * Threads: one. */
#pragma once

#include "capture/annotations/annotation_stream.h"
#include "record/pauses.h"
#include "record/processes.h"

struct annotations;

/* Borrows both, and has `processes` tell it of each end. */
struct annotations *annotations_create(struct processes *processes, struct pauses *pauses);
/* End all processes first. */
void annotations_destroy(struct annotations *annotations);

/* Takes over the memory. */
void annotations_add_agent(struct annotations *annotations, const struct agent_memory *memory);
/* Call before each drain of the collector, after choosing its time. Gives the bytes that wait. */
uint64_t annotations_refresh(struct annotations *annotations);
/* Call before each of the collector's events with its time, and after each drain. */
void annotations_advance(struct annotations *annotations, uint64_t until_ns);

/* Sets the fiber and task stack of a sample whose frames are in `walk`. False if the program has
 * asked to leave its thread out. */
bool annotations_stamp(struct annotations *annotations, struct thread *thread,
                       const struct frame_walk *walk, enum walk_end end, struct sample_row *row);
/* The same for time that the thread used at some point from `since_ns` on: it gets the tasks that
 * were open all the while. */
bool annotations_stamp_span(struct annotations *annotations, struct thread *thread,
                            uint64_t since_ns, struct sample_row *row);

/* Of those that have ended since the last call, or a zeroed one. */
struct frame_row annotations_take_slowest_frame(struct annotations *annotations);

/* A marker from outside the program. */
void annotations_add_mark(struct annotations *annotations, const char *name, uint64_t time_ns);

/* What the program has called the synchronisation object at that address, or "". */
const char *annotations_object_name(const struct annotations *annotations,
                                    const struct process *process, uint64_t vaddr);

/* Adds the counts so far. Call before each commit. */
void annotations_mark_progress(struct annotations *annotations);
/* Call after all processes have ended. */
void annotations_finish(struct annotations *annotations);
