/* proc_linux.h: facts that Linux gives under /proc. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

/* Replaces `out` with a file's text. False if it cannot be read, as when its process is gone. */
PRINTF_LIKE(2, 3) bool proc_read(struct text *out, const char *path_format, ...);

/* What follows "NAME:" and its blanks at the start of a line, or NULL. */
const char *proc_field(const struct text *text, const char *name);

/* The same as a decimal number, or 0. */
uint64_t proc_number(const struct text *text, const char *name);

/* A number under /proc/sys/kernel, or `fallback` where the kernel lacks it. */
int64_t proc_kernel_setting(const char *name, int64_t fallback);

/* True also while it waits to be reaped, but not if only its first thread has ended. */
bool proc_has_exited(uint32_t pid);
/* False for a zombie too. */
bool proc_thread_is_alive(uint32_t tid);
/* The process that traces the thread, or 0. */
uint32_t proc_tracer(uint32_t tid);
/* Of this process. */
bool proc_has_seccomp_filter(void);
/* Calls `visit` with the id of each thread of the process. */
void proc_each_thread(uint32_t pid, void (*visit)(void *context, uint32_t tid), void *context);

bool proc_age(uint32_t pid, uint64_t *age_ns_out);
bool proc_ignores_signal(uint32_t pid, int number);

/* The thread's id in its own PID namespace, or `tid` if that cannot be read. */
uint32_t proc_innermost_tid(uint32_t pid, uint32_t tid);

/* The scheduler's totals of the time that it ran, and that it waited for a CPU. */
bool proc_thread_schedule(uint32_t pid, uint32_t tid, uint64_t *cpu_ns_out, uint64_t *ready_ns_out);
