/* visits_linux.h: follows the processes that must not stay traced, because they use ptrace
 * themselves and a thread can have one tracer only. Their threads and children are found in /proc,
 * so short ones are missed, and a thread is seized just for its sample. */
#pragma once

#include "capture/ptrace/family_linux.h"

/* From now on, the thread's process and its descendants are visited. */
void visits_begin(struct family *family, struct traced_thread *thread);
/* Adds the new threads and children of visited processes. */
void visits_search(struct family *family);
/* False if the thread cannot be seized now. */
bool visits_seize(struct family *family, struct traced_thread *thread);
