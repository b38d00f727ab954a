/* live_process.h: looks into a process that may be running, without stopping it. It may have moved
 * on or gone since the event that led here. */
#pragma once

#include "base/text.h"
#include "capture/event.h"

/* Reads up to the first byte that cannot be read, and gives the count. */
size_t live_process_read(uint32_t tid, uint64_t vaddr, void *out, size_t size_bytes);

/* A path by which we can open the very file that a map event names, even if it was deleted or lies
 * in another mount namespace. */
bool live_process_find_file(const struct capture_event *map_event, struct text *path_out);

/* The image of the vDSO that a map event names. */
bool live_process_vdso(const struct capture_event *map_event, struct text *image_out);

/* Delivers a map event for each executable mapping of the thread that `like` names. */
void live_process_list_maps(const struct capture_event *like, const struct capture_sink *sink);

/* Where the stack of the first thread ends. False if that is not known. */
bool live_process_first_stack_top(uint32_t pid, uint64_t *vaddr_out);

bool live_process_thread_name(uint32_t pid, uint32_t tid, struct text *name_out);
/* Of that process, or of this one for 0. 0 if there is none. */
uint32_t live_process_parent(uint32_t pid);
/* Its words, each followed by a NUL. */
bool live_process_command(uint32_t pid, struct text *words_out);
/* When it was made, to some milliseconds. Leaves *time_ns alone if that is not known. */
void live_process_birth(uint32_t pid, uint64_t *time_ns);
