/* program_linux.h: the programs that would not work while they are traced. */
#pragma once

#include "base/id_map.h"
#include "capture/ptrace/tracee_linux.h"

enum program_kind {
    PROGRAM_ORDINARY = 1,
    PROGRAM_TRACING,    /* It uses ptrace itself, as debuggers and LeakSanitizer do. */
    PROGRAM_PRIVILEGED, /* It is set-uid or the like, which the kernel denies to a traced one. */
    PROGRAM_UNREADABLE,
};

/* Of the program that the thread runs. `known` starts zeroed, and saves reading a file twice. */
enum program_kind program_classify(uint32_t tid, struct id_map *known);

/* For a thread that is stopped at an exec: has it repeat the exec as its first act, so that the
 * program gets its privileges if it is detached now. False if that cannot be done. */
bool program_repeat_exec(uint32_t tid);
