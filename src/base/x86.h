/* x86.h: what holds for every x86-64 machine and system. */
#pragma once

#include <stddef.h>

enum {
    X86_PAGE_BYTES = 4096,
    X86_CACHE_LINE_BYTES = 64,
    X86_CALL_ALIGNMENT_BYTES = 16, /* Of the stack pointer before a call. */
    X86_SYSTEM_CALL_BYTES = 2,     /* The length of the instruction. */
};

/* Starts to fetch the bytes, which need not be mapped. This is assembly because gcc drops the calls
 * of a function that does nothing but __builtin_prefetch(). */
static inline void x86_prefetch(const void *start, size_t size_bytes)
{
    for (size_t offset = 0; offset < size_bytes; offset += X86_CACHE_LINE_BYTES)
        __asm__ volatile("prefetcht0 (%0)" : : "r"((const char *)start + offset));
}
