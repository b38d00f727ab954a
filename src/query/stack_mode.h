/* stack_mode.h: hides system code from stacks, and charges its time to the user's code that called
 * it. */
#pragma once

#include "query/query.h"

/* The profile as the query's stack mode shows it. Every id means what it did, so no total changes.
 * It lives in the arena. */
const struct profile *stack_mode_apply(const struct profile *profile, const struct query *query,
                                       struct arena *arena);
