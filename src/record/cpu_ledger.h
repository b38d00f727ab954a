/* cpu_ledger.h: keeps each thread's recorded time equal to the system's own account of it.
 *
 * Samples miss time in the kernel where that is not allowed, lost samples and a thread's last part
 * of a period; the ledger says how much. They also count time that a hypervisor took, which later
 * samples pay back by weighing less. */
#pragma once

#include "capture/event.h"

/* Set `period_ns` and `samples_kernel`, and leave the rest zeroed. */
struct cpu_ledger {
    uint64_t period_ns;
    bool samples_kernel;
    uint64_t lost_count; /* The caller adds lost samples here. */
    uint64_t recorded_ns, recorded_kernel_ns;
    /* Threads that take turns on a CPU can share a timer, so one short thread may get a whole
     * sample for the periods that others began. This is what ended threads were given too much. */
    uint64_t surplus_ns;
};

/* One for each thread. A zeroed one is new. */
struct cpu_account {
    int64_t unrecorded_ns;   /* The system's account minus ours. */
    uint64_t kernel_room_ns; /* System time that is not yet shown as such. */
    uint64_t debt_ns;
    uint64_t seen_lost_count;
    uint64_t held_ns,
        held_at_ns;  /* The unrecorded time so far, and when it was spent on average. */
    bool is_settled; /* At least once, so the thread is not a short one. */
};

struct cpu_gap {
    uint64_t kernel_ns, unsampled_ns;
};

/* The weight to record for a sample. */
uint64_t cpu_ledger_weigh(struct cpu_ledger *ledger, struct cpu_account *account,
                          uint64_t weight_ns);
/* The time to record now, besides samples. */
struct cpu_gap cpu_ledger_settle(struct cpu_ledger *ledger, struct cpu_account *account,
                                 const struct capture_cpu_time *time);
/* Call after settling, unless that was final. A gap may be held until its thread ends, long after
 * it was spent. */
void cpu_account_date_gap(struct cpu_account *account, uint64_t now_ns);
/* What the whole run used beyond all that was recorded, mostly in tearing down processes. */
struct cpu_gap cpu_ledger_close(struct cpu_ledger *ledger, uint64_t user_ns, uint64_t system_ns);
