/* tracee_linux.h: stops a thread of another process, and lets it go on unharmed.
 * Threads: the kernel takes every call for a tracee only from the thread that seized it. While it
 * is seized, any wait() in this process that names the tracee may take its stops. */
#pragma once

#include <sys/user.h>

#include "capture/event.h"

/* The kernel's ERESTARTNOHAND, as a system call's result: it makes the call again, unless a signal
 * handler runs first, in which case the call fails with EINTR as it should. */
#define TRACEE_RESTART_RESULT ((uint64_t)-514)

struct tracee_stop {
    enum tracee_stop_kind {
        TRACEE_INTERRUPTED, /* Also a new thread's first stop, and the end of a group stop. */
        TRACEE_SIGNALLED,   /* `signal` is about to be delivered. */
        TRACEE_GROUP_STOPPED,
        TRACEE_AT_CALL, /* The entry or exit of a system call. */
        TRACEE_CLONED,  /* `other_tid` is the new thread or process. */
        TRACEE_EXECED,  /* `other_tid` is the id that the thread had before. */
        TRACEE_ENDED,   /* It stays a zombie until tracee_reap(), or until we end. */
    } kind;
    uint32_t tid, other_tid;
    int signal; /* 0 unless signalled. */
};

/* Does not disturb the thread. With `follows`, its new threads and children are seized too, and an
 * exec stops it. Gives 0 or an errno value. */
int tracee_seize(uint32_t tid, bool follows);
/* Asks for a stop, which comes when the thread next runs. A stop of any kind answers it. */
bool tracee_interrupt(uint32_t tid);

/* Takes the stop of a tracee, or of any if `tid` is 0. False if it has none. */
bool tracee_poll(uint32_t tid, struct tracee_stop *out);
void tracee_reap(uint32_t tid);

/* False if the system does not tell. */
bool tracee_find_handler(uint32_t tid, int signal, bool *has_handler_out);
/* As live_process_read(), but also where a sandbox refuses that way to all but a tracer. */
size_t tracee_read(uint32_t tid, uint64_t vaddr, void *out, size_t size_bytes);

/* The rest need a stopped tracee, and fail or do nothing if it was killed meanwhile. */

bool tracee_get_registers(uint32_t tid, struct user_regs_struct *out);
void tracee_set_registers(uint32_t tid, const struct user_regs_struct *registers);
/* Changes the process's private copy. The size is a multiple of 8. */
bool tracee_write_code(uint32_t tid, uint64_t vaddr, const uint8_t *code, size_t size_bytes);
bool tracee_is_32_bit(const struct user_regs_struct *registers);
/* Whether it stopped on its way into or out of a system call. */
bool tracee_is_in_call(const struct user_regs_struct *registers);
/* Whether that call failed with EINTR, and may be made again. */
bool tracee_call_was_interrupted(const struct user_regs_struct *registers);
/* Sets the sample's registers and their flags. */
void tracee_fill_sample(const struct user_regs_struct *registers, struct capture_sample *sample);

/* Makes a call such as epoll_wait start again, if the stop made it fail. Its timeout starts again
 * too, so this suits a thread that was running; call_repair_linux.h does the whole job. */
void tracee_restart_call(uint32_t tid, const struct user_regs_struct *registers);

/* Both pass the stop's signal on, and leave a group stop in force. */
void tracee_resume(const struct tracee_stop *stop, bool stops_at_calls);
void tracee_detach(const struct tracee_stop *stop);
