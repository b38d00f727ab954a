/* bursts.h: the memory-access analysis. From some samples it follows a burst of instructions, runs
 * the models of hazards over it, and records what they find. The target is neither stopped nor
 * changed, so it works with every collector. Threads: one. */
#pragma once

#include "base/units.h"
#include "record/processes.h"

/* Memory outside the stack is read when a sample is drained, so the sooner the better. */
#define BURSTS_DRAIN_NS (8 * NS_PER_MS)

struct bursts;

struct bursts *bursts_create(struct store_batch *batch);
void bursts_destroy(struct bursts *bursts);

/* Call for each recorded sample, while `walk` still holds its frames. */
void bursts_see_sample(struct bursts *bursts, const struct thread *thread,
                       const struct capture_event *event, struct frame_walk *walk);
