/* waits.h: turns the events of the threading analysis into rows: when each thread was off its CPU,
 * why, and who kept it waiting. Threads: one. */
#pragma once

#include "record/annotations/annotations.h"

struct waits;

/* Borrows all, and has `processes` tell it of each thread's end. */
struct waits *waits_create(struct processes *processes, struct stack_walker *walker,
                           struct annotations *annotations, const struct pauses *pauses,
                           enum threading threading);
/* End all processes first. Accepts NULL. */
void waits_destroy(struct waits *waits);

/* Call with every event, after `processes` has had it. */
void waits_apply(struct waits *waits, const struct capture_event *event);
/* Call with each sample of CPU time. */
void waits_add_sample(struct waits *waits, struct thread *sampled, uint64_t time_ns,
                      uint32_t stack);

/* Writes what is known up to that time, waits that go on included. Call before each commit. */
void waits_mark_progress(struct waits *waits, uint64_t time_ns);
