/* os.h: all that the agent asks of the operating system. None of it changes errno, keeps a
 * descriptor open or acts on a thread's cancellation: the target must not notice. */
#pragma once

#include <stddef.h>

#include "wire/memory.h"

#ifdef _WIN32
#define AGENT_EXPORT __declspec(dllexport)
#else
#define AGENT_EXPORT __attribute__((visibility("default")))
#endif
/* The quickest kind of thread-local variable, which also never allocates. */
#define AGENT_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* The one lock, for all that is rare. A thread may take it again, and a fork waits for it. */
void os_lock(void);
void os_unlock(void);

/* Zeroed pages, or NULL. The agent avoids malloc, which may itself be annotated. */
void *os_pages_create(size_t size_bytes);
void os_pages_destroy(void *pages, size_t size_bytes);

/* NULL if a recorder launched the process, which then needs none. It is the one thing here that
 * keeps a descriptor, by which a recorder finds it. One exists at a time. */
const struct wire_doorbell *os_doorbell_create(void);
void os_doorbell_destroy(const struct wire_doorbell *doorbell);
void os_choose_recorder(const char chosen[WIRE_RECORDER_BYTES]);
/* Makes shared memory and sends it to the recorder. False if none takes it. */
bool os_share_memory(struct wire_memory *out);

uint64_t os_now_ns(void);
void os_sleep_briefly(void);

uint32_t os_thread_id(void);
/* The stack that the calling thread was started on. All memory, if that cannot be found out. */
void os_thread_stack(uint64_t *low_vaddr_out, uint64_t *high_vaddr_out);
/* Copies as much as is readable, and gives its size. */
size_t os_read_memory(uint64_t vaddr, void *out, size_t size_bytes);
/* The same, but it gives a little even where the system refuses that. */
size_t os_read_stack(uint64_t vaddr, void *out, size_t size_bytes);

/* Call once. `in_child` runs after a fork, and `at_thread_end` in threads that ask for it. */
void os_set_hooks(void (*in_child)(void), void (*at_thread_end)(void));
void os_want_thread_end(void);
