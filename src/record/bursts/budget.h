/* budget.h: decides which samples start a burst, so that bursts take a small share of the CPU.
 * Costs are estimated and not measured, so that a busy machine changes nothing. Set `cpu_count`,
 * and leave the rest zeroed. */
#pragma once

#include "isa/emulation/emulator.h"

struct thread_budget {
    uint64_t sampled_ns;
    int64_t credit_ns;
};

struct burst_budget {
    uint64_t sampled_ns;
    uint64_t usual_gap_ns; /* Between samples of any thread. */
    uint64_t burst_count;
    unsigned cpu_count;
};

/* Call for each sample. Each thread earns its own bursts, so that none crowds another out. */
bool budget_allows(struct burst_budget *budget, struct thread_budget *thread, uint64_t time_ns);
void budget_charge(struct burst_budget *budget, struct thread_budget *thread,
                   const struct burst *burst, struct emulator_effort effort);
