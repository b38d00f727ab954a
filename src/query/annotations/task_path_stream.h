/* task_path_stream.h: finds the path of each sample's task stack without a table of all of them.
 * Samples and task stacks are written together, so nearly all that are asked for are recent.
 * Threads: one at a time. */
#pragma once

#include "profile/profile.h"

struct task_paths;
struct task_path_stream;

/* Fills the list of `paths`, which it borrows. */
struct task_path_stream *task_path_stream_create(const struct profile *profile,
                                                 struct task_paths *paths);
void task_path_stream_destroy(struct task_path_stream *stream);

/* Ask in the order of the samples. Any may be left out, or asked about twice. */
uint32_t task_path_stream_find(struct task_path_stream *stream, uint32_t task_stack);
