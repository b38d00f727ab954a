/* overlaps.h: finds recordings that hold the same time of one run, as a file and its copy do, or
 * two snapshots that are near each other. A zeroed set is empty. */
#pragma once

#include "base/interner.h"
#include "store/reader.h"

struct overlaps {
    struct interner runs;
    VEC(size_t) latest_of_run; /* By run: a position in `spans`, counting from 1. */
    VEC(struct run_span) spans;
};

/* Gives the position, counting from 1, of a recording added before that this one overlaps; or 0. */
size_t overlaps_add(struct overlaps *overlaps, const struct store_reader *reader);
void overlaps_release(struct overlaps *overlaps);
