/* agent_doorbell_linux.h: tells an agent that was loaded without a recorder where one listens. */
#pragma once

#include "capture/annotations/agent_link.h"

/* `recorder` is an address followed by its secret. `tid` is any living thread of the process. */
enum agent_invitation agent_doorbell_ring(uint32_t tid, const char *recorder);
