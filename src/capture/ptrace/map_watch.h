/* map_watch.h: finds a process's new executable mappings by listing them again and again, within a
 * small share of the time. A zeroed watch knows none, and is due. */
#pragma once

#include "base/vec.h"
#include "capture/event.h"

struct watched_map {
    uint64_t start_vaddr, size_bytes, file_offset, device, inode;
};

struct map_watch {
    VEC(struct watched_map) known; /* By address. */
    uint64_t trusted_until_ns;
    uint64_t paid_until_ns; /* Listing is charged ahead, so that bursts are free. */
    /* Set it after a page fault: no code can be loaded without one, not even at the address and
     * with the size of code that was unloaded. */
    bool is_suspect;
};

/* Both deliver the mappings that are new. `like` gives a thread of the process, and the time. */

/* Lists them if they may have changed. */
void map_watch_review(struct map_watch *watch, const struct capture_event *like,
                      const struct capture_sink *sink);
/* Lists them if none that is known covers the address. */
void map_watch_require(struct map_watch *watch, uint64_t vaddr, const struct capture_event *like,
                       const struct capture_sink *sink);

/* For the child of a fork. */
void map_watch_inherit(struct map_watch *watch, const struct map_watch *parent);
/* Leaves it zeroed. */
void map_watch_release(struct map_watch *watch);
