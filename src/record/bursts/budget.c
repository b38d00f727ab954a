#include "record/bursts/budget.h"

#include "base/units.h"

enum {
    /* Bursts get this fraction of a thread's time, and all together at most these fractions of
     * one core and of the machine, whose cores the target may need. */
    THREAD_DIVISOR = 25,
    RECORDER_DIVISOR = 8,
    MACHINE_DIVISOR = 50,
    /* A long run needs no more evidence than a short one, so it slows to a fraction of that. */
    SLOWING_BURST_COUNT = 2000,
    SLOWING_LIMIT = 8,
    GAP_SMOOTHING = 16,

    STEP_COST_NS = 50,
    ACCESS_COST_NS = 100,
    DECODE_COST_NS = 500,
    ROW_COST_NS = 600,
    READ_COST_NS = 5000,
};

#define GAP_LIMIT_NS (10 * NS_PER_MS)

static uint64_t take_gap_ns(uint64_t *previous_ns, uint64_t time_ns)
{
    uint64_t gap_ns = time_ns > *previous_ns ? time_ns - *previous_ns : 0;
    *previous_ns = time_ns;
    return MIN(gap_ns, GAP_LIMIT_NS);
}

bool budget_allows(struct burst_budget *budget, struct thread_budget *thread, uint64_t time_ns)
{
    budget->usual_gap_ns =
        ((GAP_SMOOTHING - 1) * budget->usual_gap_ns + take_gap_ns(&budget->sampled_ns, time_ns)) /
        GAP_SMOOTHING;
    uint64_t own_gap_ns = take_gap_ns(&thread->sampled_ns, time_ns);
    uint64_t common_ns = MIN(budget->usual_gap_ns / RECORDER_DIVISOR,
                             budget->usual_gap_ns * budget->cpu_count / MACHINE_DIVISOR);
    uint64_t earned_ns = MIN(own_gap_ns / THREAD_DIVISOR, common_ns) /
                         MIN(1 + budget->burst_count / SLOWING_BURST_COUNT, SLOWING_LIMIT);
    thread->credit_ns = MIN(thread->credit_ns, 0) + (int64_t)earned_ns;
    return thread->credit_ns > 0;
}

void budget_charge(struct burst_budget *budget, struct thread_budget *thread,
                   const struct burst *burst, struct emulator_effort effort)
{
    budget->burst_count++;
    thread->credit_ns -= (int64_t)burst->step_count * STEP_COST_NS +
                         (int64_t)burst->accesses.count * ACCESS_COST_NS +
                         (int64_t)burst->instruction_count * ROW_COST_NS +
                         (int64_t)effort.decode_count * DECODE_COST_NS +
                         (int64_t)effort.read_count * READ_COST_NS +
                         (int64_t)effort.search_count * STEP_COST_NS;
}
