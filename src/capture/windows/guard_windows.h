/* guard_windows.h: suspends threads so that none stays suspended if the recorder is killed.
 *
 * Windows does not undo a suspension when its author dies. So a second process waits for the
 * recorder's end, and resumes the thread that it held just then. Threads: one. */
#pragma once

#include "base/os_windows.h"

struct guard;

struct error *guard_start(struct guard **out);
/* No thread may be suspended. Accepts NULL. */
void guard_stop(struct guard *guard);

/* One thread at a time. False if it has ended. */
bool guard_suspend(struct guard *guard, HANDLE thread, uint32_t tid);
void guard_resume(struct guard *guard, HANDLE thread);
