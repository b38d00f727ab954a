/* images_windows.h: the code in another process, by its loader's own list.
 *
 * Only a debugger is told of loads, and a program behaves differently under one. But each load adds
 * to the end of the list, so a look at the last entry shows whether to read it again. An unload
 * matters only once other code takes the addresses. Threads: no locking. */
#pragma once

#include "base/os_file.h"
#include "base/os_windows.h"
#include "base/vec.h"
#include "capture/event.h"

struct image {
    uint64_t start_vaddr, size_bytes;
    uint64_t signature; /* Differs for another file at the same place. */
    char *path;         /* NULL for code that has no file. */
    bool is_announced;
};

struct images {
    HANDLE process; /* Borrowed. */
    bool is_32_bit;
    uint64_t peb_vaddr, head_vaddr, program_vaddr, last_signature;
    VEC(struct image) all;
    bool has_news;
    bool has_own_libraries; /* Which, unlike the system's, may take each other's place at any time.
                             */
    uint64_t refreshed_ns;
};

/* False if the process is not ready for it yet. `out` must be zeroed. */
bool images_open(HANDLE process, struct images *out);
void images_release(struct images *images);

void images_refresh(struct images *images);
/* For a thread that is suspended there, this gives the very modules that are on its stack. It looks
 * less often while a program without libraries of its own runs its own code. */
void images_refresh_for(struct images *images, uint64_t pc_vaddr, uint64_t now_ns);
/* NULL if none is known there. Valid until the images change. */
const struct image *images_find(const struct images *images, uint64_t vaddr);
/* Learns of code that the loader does not list. Not while a thread is suspended. */
void images_explore(struct images *images, uint64_t vaddr);

/* Delivers a map event for each image that is new, of the thread and time of `like`. */
void images_announce(struct images *images, const struct capture_event *like,
                     const struct capture_sink *sink);
/* Whether it is still the file that such an event meant. */
bool images_is_file_of(const struct capture_map *map, const struct os_file_info *file);
