/* burst_rows.h: records one burst: its totals, its instructions, and its hits. */
#pragma once

#include "analysis/hazards/hit.h"
#include "analysis/hazards/strides.h"
#include "record/bursts/data_places.h"

/* Set `places.batch`, and leave the rest zeroed. */
struct burst_rows {
    struct data_places places;
    struct stride_tallies tallies;
};

/* `row` has the time, thread and flags, and `walk` is that of the sample. Reorders the hits. */
void burst_rows_add(struct burst_rows *rows, struct burst_row row, struct frame_walk *walk,
                    const struct burst *burst, struct hit_list *hits);
void burst_rows_release(struct burst_rows *rows);
