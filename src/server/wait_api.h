/* wait_api.h: the part of /api/timeline that shows the states of threads. */
#pragma once

#include "query/timeline/thread_states.h"
#include "server/api.h"

/* The member "states" of a track. */
void wait_api_write_states(struct json *out, const struct thread_states *states, uint32_t thread,
                           const struct viewport *viewport);
