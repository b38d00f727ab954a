/* task_tracks.h: finds the track of each of many tasks, while a timeline is being made. */
#pragma once

#include "query/timeline/timeline.h"
#include "query/verdict_cache.h"

enum {
    TASK_PLACE_WIDTH = 2
};

struct task_tracks {
    struct timeline *timeline;
    struct verdict_cache ids;
};

static inline struct task_tracks task_tracks_for(struct timeline *timeline)
{
    return (struct task_tracks){timeline, verdict_cache_for(TASK_PLACE_WIDTH)};
}

static inline void task_tracks_release(struct task_tracks *finder)
{
    verdict_cache_release(&finder->ids);
}

/* Adds the track if it is new. NULL for a group, which is not drawn. */
static inline struct track *task_tracks_need(struct task_tracks *finder,
                                             const struct task_row *task)
{
    struct timeline *timeline = finder->timeline;
    uint32_t kind = timeline->types.rows[task->type].kind;
    if (kind == TASK_KIND_GROUP)
        return NULL;
    const uint64_t place[TASK_PLACE_WIDTH] = {id_map_pair(task->fiber, task->thread),
                                              id_map_pair(task->track, kind)};
    struct verdict_cache cache = {TASK_PLACE_WIDTH, finder->ids.entries};
    uint32_t id = verdict_cache_get(&cache, place);
    if (id == VERDICT_UNKNOWN) {
        id = tracks_need_for_task(&timeline->tracks, task);
        verdict_cache_put(&cache, place, id);
    }
    return &timeline->tracks.list.items[id];
}
