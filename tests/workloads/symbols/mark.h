/* mark.h: an instruction that a test can find in the binary, so that it knows its true place. */
#pragma once

#define MARK(number) __asm__ volatile("cmpl $0x7a7a0000 + " #number ", %%eax" ::: "cc", "memory")
#define INLINE static inline __attribute__((always_inline))
#define OUTLINE __attribute__((noinline, used))
