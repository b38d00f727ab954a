/* primitives.h: knows the functions in which libraries block on a word of memory, and so what kind
 * of object the word is part of. A zeroed set is ready. */
#pragma once

#include "base/roster.h"
#include "record/stacks/frame_walk.h"

struct primitives {
    struct roster by_module;
};

struct primitive {
    enum wait_reason reason; /* REASON_UNKNOWN if no frame is known. */
    uint64_t object_vaddr;
};

/* By the innermost frames of a thread that waits on the word at `word_vaddr`. */
struct primitive primitives_find(struct primitives *primitives, const struct frame_walk *walk,
                                 uint64_t word_vaddr);
void primitives_release(struct primitives *primitives);
