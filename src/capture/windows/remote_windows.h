/* remote_windows.h: looks into another process. None of it takes a lock of that process, so it may
 * be used while one of its threads is suspended. */
#pragma once

#include "base/os_windows.h"

/* What the recorder needs of a process, and all that its own user is sure to get. */
#define REMOTE_PROCESS_ACCESS (PROCESS_QUERY_INFORMATION | PROCESS_VM_READ | SYNCHRONIZE)

/* All or nothing. */
bool remote_read(HANDLE process, uint64_t vaddr, void *out, size_t size_bytes);
/* Reads up to the first byte that cannot be read, and gives the count. */
size_t remote_read_some(HANDLE process, uint64_t vaddr, void *out, size_t size_bytes);

/* Its environment block: the 32-bit one if it has one. 0 if it has none yet. */
uint64_t remote_peb_vaddr(HANDLE process, bool *is_32_bit_out);
/* Whether it was linked as a program with windows, and not for a console. */
bool remote_is_graphical(HANDLE process);
/* The id that its parent had, which may be another's by now. */
uint32_t remote_parent_pid(HANDLE process);
/* The 64-bit one. */
uint64_t remote_teb_vaddr(HANDLE thread);

bool remote_append_path(struct text *out, HANDLE process);
bool remote_append_command_line(struct text *out, HANDLE process);
/* False if the thread has no name. */
bool remote_append_thread_name(struct text *out, HANDLE thread);

/* Opens the thread that was made after `previous`, which may have ended, or else the first. NULL if
 * there is none. The caller closes it. */
HANDLE remote_next_thread(HANDLE process, HANDLE previous);

static inline bool remote_has_ended(HANDLE process_or_thread)
{
    return WaitForSingleObject(process_or_thread, 0) == WAIT_OBJECT_0;
}
