/* frame_pointer.h: Linux tells a blocked thread's stack pointer, but not its rbp. */
#pragma once

#include "record/processes.h"

/* The value that rbp must have had for the sample's stack to be whole. 0 if the stack does not need
 * it, or none fits. Overwrites the walk. */
uint64_t frame_pointer_find(struct frame_walk *walk, const struct thread *thread, uint64_t time_ns,
                            const struct capture_sample *sample);
