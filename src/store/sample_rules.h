/* sample_rules.h: what a single sample stands for, beyond its stack. Queries and the stored sums
 * both go by these, so that they agree. */
#pragma once

#include "base/hash.h"
#include "base/units.h"
#include "store/schema.h"

/* Whether corrected attribution moves the sample at all. */
static inline bool sample_may_skid(const struct event_row *events, const struct sample_row *sample)
{
    return !(events[sample->event].flags & EVENT_PRECISE) && !(sample->flags & SAMPLE_TIME_ONLY);
}

/* Chooses among the skids from `skid` on, by their shares. It takes the system's id for the thread,
 * because ours depends on which results are open. */
static inline uint32_t sample_draw_skid(const struct skid_row *skids, uint32_t skid,
                                        uint64_t time_ns, uint32_t tid)
{
    uint64_t lot = hash_u64(hash_u64(time_ns) + tid) % SKID_WHOLE_SHARE;
    for (; skids[skid].next && lot >= skids[skid].share; skid = skids[skid].next)
        lot -= skids[skid].share;
    return skid;
}

/* How long a thread's last sampled system call speaks for its [kernel] time. */
#define SYSTEM_CALL_MEMORY_NS (100 * NS_PER_MS)

/* The sample at the return of a system call that a thread had last. */
struct system_call {
    uint64_t time_ns;
    uint32_t stack;
};

/* The stack of the call that a row of [kernel] time belongs to. 0 for any other row. */
static inline uint32_t sample_system_call(const struct system_call *latest,
                                          const struct sample_row *row,
                                          const struct stack_row *stacks,
                                          const struct address_row *addresses)
{
    return row->flags & SAMPLE_TIME_ONLY &&
                   row->time_ns <= latest->time_ns + SYSTEM_CALL_MEMORY_NS &&
                   addresses[stacks[row->stack].address].kind == ADDRESS_KERNEL_TIME
               ? latest->stack
               : 0;
}
