/* What the Windows workloads share. They print what they measured as lines of "NAME NUMBER". */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <windows.h>

/* Keeps a function whole, under its own name, and on the stack while its last call runs. */
#ifdef __clang__
#define OWN_FRAME __attribute__((noinline, disable_tail_calls))
#else
#define OWN_FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

#define BURN(count)                               \
    for (uint64_t i = 0, x = 1; i < (count); i++) \
    __asm__ volatile("imul %0, %0" : "+r"(x))

static inline double thread_seconds(void)
{
    FILETIME created, exited, system, user;
    GetThreadTimes(GetCurrentThread(), &created, &exited, &system, &user);
    return (double)(system.dwLowDateTime + user.dwLowDateTime) / 1e7;
}

/* Repeats a statement until the thread has used that much more CPU time. */
#define FOR_SECONDS(seconds) \
    for (double end = thread_seconds() + (seconds); thread_seconds() < end;)
