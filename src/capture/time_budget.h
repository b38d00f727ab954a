/* time_budget.h: keeps a job that is done between drains to a share of a CPU. A zeroed budget has
 * its full savings. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct time_budget {
    int64_t left_ns;
    uint64_t updated_ns, deadline_ns;
};

/* Begins a round of the job. `share` is in thousandths. */
void time_budget_open(struct time_budget *budget, uint64_t share);
/* Whether the round may take one more step. */
bool time_budget_allows(const struct time_budget *budget);
void time_budget_close(struct time_budget *budget);
