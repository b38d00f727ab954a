/* guards_linux.h: protects waiting threads from ignored signals that another thread takes.
 *
 * A signal to a process wakes one thread, but goes to whichever looks first, and a thread looks
 * whenever it goes on from a stop of ours. The woken one's call then fails with EINTR, and it does
 * not stop. So while a process is likely to get such signals, its waiting threads stop at calls. */
#pragma once

#include "capture/ptrace/family_linux.h"

/* The thread's process has got the signal, or will. */
void guards_expect(struct family *family, struct traced_thread *thread, int signal);
/* Call in each round. */
void guards_renew(struct family *family, uint64_t now_ns);
