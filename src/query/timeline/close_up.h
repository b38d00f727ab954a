/* close_up.h: the tasks behind those chunks of outlines that are too wide in a view to be drawn as
 * one. With them, any lane can be drawn. A zeroed close-up is empty. */
#pragma once

#include "query/timeline/timeline.h"

struct close_up {
    const struct timeline *timeline;
    struct viewport viewport;
    VEC(struct block_drawing *) blocks; /* By number. NULL for those that were not read. */
};

/* `track_ids` ends with 0. */
void close_up_read(const struct timeline *timeline, const struct viewport *viewport,
                   const uint32_t *track_ids, struct close_up *out);
void close_up_release(struct close_up *close_up);

/* As lane_draw(), for any lane of those tracks. The chunks of a damaged block stay whole. */
void close_up_draw(const struct close_up *close_up, const struct lane *lane, struct lane_runs *out);
