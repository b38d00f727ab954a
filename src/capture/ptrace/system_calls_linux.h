/* system_calls_linux.h: what a stop does to the system calls that Linux does not restart by itself,
 * and what would complete them. `call` is the registers of a 64-bit thread at the call's exit. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/user.h>

struct call_timeout {
    uint64_t duration_ns;
    int64_t result; /* What the call gives when its time is up. */
};

/* Whether a call of that number can fail with EINTR although no handler runs. */
bool system_call_is_fragile(uint64_t number);

/* False if the call has no timeout, or none that can be found. */
bool system_call_timeout(uint32_t pid, uint32_t tid, const struct user_regs_struct *call,
                         struct call_timeout *out);

/* For a call that has moved some bytes, and would have gone on but for a signal: a call that moves
 * more of them, with its number in orig_rax. False for any other. */
bool system_call_rest(uint32_t tid, const struct user_regs_struct *call,
                      struct user_regs_struct *out);
