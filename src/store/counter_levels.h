/* counter_levels.h: the latest value of each counter. A value holds until the next, so whoever
 * drops old ones must keep these. A zeroed one is empty. Threads: one at a time. */
#pragma once

#include "base/id_map.h"
#include "base/vec.h"
#include "store/schema.h"

struct counter_levels {
    struct id_map positions; /* By counter, counting from 1. */
    VEC(struct counter_value_row) rows;
};

void counter_levels_release(struct counter_levels *levels);

/* Call in the order of the changes. */
void counter_levels_note(struct counter_levels *levels, const struct counter_value_row *rows,
                         size_t count);
