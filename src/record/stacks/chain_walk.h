/* chain_walk.h: takes a call chain that the kernel followed by frame pointers. */
#pragma once

#include "record/stacks/frame_walk.h"

/* Continues a walk that was started at the chain's first address. It keeps frames for as long as
 * they can be real. WALK_NEEDS_MEMORY says that the kernel cut the chain. */
enum walk_end chain_walk_continue(struct frame_walk *walk, const struct capture_sample *sample);
