/* wait_doubts.h: how much of some waits was not seen, and what a report says about that. */
#pragma once

#include "query/query.h"

struct wait_doubts {
    uint64_t wait_ns, count;
    uint64_t estimated_ns, unknown_ns;
};

void wait_doubts_add(struct wait_doubts *doubts, const struct wait_row *row);
/* Sets the report's title and whole time, and warns. `noun` is such as "blocked". */
void wait_doubts_tell(const struct wait_doubts *doubts, const struct profile *profile,
                      const struct query *query, const char *noun, struct report *report);
void wait_doubts_warn(const struct wait_doubts *doubts, struct report *report);
