/* stops_linux.h: what the tracer does with a stopped thread. */
#pragma once

#include "capture/ptrace/family_linux.h"

enum {
    STOPS_STACK_COPY_BYTES = 64 * 1024
};

/* Takes the thread's sample if one is wanted, and lets it go on. Any thread may be freed. */
void stops_handle(struct family *family, const struct tracee_stop *stop);
