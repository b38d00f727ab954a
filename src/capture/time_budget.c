#include "capture/time_budget.h"

#include "base/cleanup.h"
#include "base/os_clock.h"
#include "base/units.h"

/* The rings are not drained meanwhile. */
#define LONGEST_JOB_NS (500 * NS_PER_US)
/* A job can save up its share of this much time, for when many threads start at once. */
#define SAVINGS_NS (2 * NS_PER_S)
#define OVERRUN_NS (50 * NS_PER_US)

void time_budget_open(struct time_budget *budget, uint64_t share)
{
    uint64_t now_ns = os_clock_monotonic_ns();
    int64_t earned_ns = (int64_t)(MIN(now_ns - budget->updated_ns, SAVINGS_NS) * share / 1000);
    budget->left_ns = MIN(budget->left_ns + earned_ns, (int64_t)(SAVINGS_NS * share / 1000));
    budget->updated_ns = now_ns;
    budget->deadline_ns = now_ns + MIN((uint64_t)MAX(budget->left_ns, 0), LONGEST_JOB_NS);
}

bool time_budget_allows(const struct time_budget *budget)
{
    return os_clock_monotonic_ns() < budget->deadline_ns;
}

/* Far more than was allowed means that we lost the CPU, which is no cost. */
void time_budget_close(struct time_budget *budget)
{
    uint64_t end_ns = MIN(os_clock_monotonic_ns(), budget->deadline_ns + OVERRUN_NS);
    budget->left_ns -= (int64_t)(end_ns - budget->updated_ns);
}
