/* attach_linux.h: seizes the target's threads, without disturbing them. */
#pragma once

#include "capture/ptrace/family_linux.h"
#include "capture/ptrace/tracer_linux.h"

/* Gives TRACER_ATTACHED, or TRACER_REFUSED with the thread and the reason. */
struct tracer_message attach_all(struct family *family, const struct tracer_plan *plan);
