/* x86.h: sizes that hold for every x86-64 machine and system. */
#pragma once

enum {
    X86_PAGE_BYTES = 4096,
    X86_CACHE_LINE_BYTES = 64,
    X86_CALL_ALIGNMENT_BYTES = 16, /* Of the stack pointer before a call. */
    X86_SYSTEM_CALL_BYTES = 2,     /* The length of the instruction. */
};
