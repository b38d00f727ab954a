/* target_windows.h: what the Windows collector needs of the target. */
#pragma once

#include "capture/target.h"

/* The next process that has joined the target's family, or 0. It may be one that is known.
 * Threads: any. */
uint32_t target_next_child(struct target *target);
/* True if the target has exited, or the user has asked to end it. */
bool target_wait_for_news(struct target *target, uint64_t timeout_ns);
