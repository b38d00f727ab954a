#include "capture/ptrace/map_watch.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "capture/live_process.h"
#include "capture/ptrace/cost.h"

enum {
    TIME_PART = 40,          /* Listing takes at most this part of the time. */
    ROUTINE_TIME_PART = 400, /* And this part, where nothing suggests a change. */
};
#define BURST_NS (30 * NS_PER_MS)
#define URGENT_BURST_NS (500 * NS_PER_MS)
/* The fault may have been that of a thread which is seldom looked at. */
#define TRUSTED_NS (200 * NS_PER_MS)

static int compare_to_map(const void *key, const void *item)
{
    uint64_t vaddr = *(const uint64_t *)key;
    const struct watched_map *map = item;
    return vaddr < map->start_vaddr ? -1 : vaddr - map->start_vaddr >= map->size_bytes;
}

static const struct watched_map *find(const struct map_watch *watch, uint64_t vaddr)
{
    if (!watch->known.count)
        return NULL;
    return bsearch(&vaddr, watch->known.items, watch->known.count, sizeof *watch->known.items,
                   compare_to_map);
}

struct listing {
    const struct map_watch *before;
    struct map_watch *after;
    const struct capture_sink *sink;
};

static void take_map(void *context, const struct capture_event *event)
{
    const struct listing *listing = context;
    struct watched_map map = {event->map.start_vaddr, event->map.size_bytes, event->map.file_offset,
                              event->map.device, event->map.inode};
    const struct watched_map *known = find(listing->before, map.start_vaddr);
    if (!known || memcmp(known, &map, sizeof map) != 0)
        capture_emit(listing->sink, event);
    VEC_PUSH(&listing->after->known, map);
}

static void list(struct map_watch *watch, const struct capture_event *like,
                 const struct capture_sink *sink)
{
    struct map_watch after = {0};
    struct cost cost = cost_start();
    live_process_list_maps(
        like, &(struct capture_sink){take_map, &(struct listing){watch, &after, sink}});
    uint64_t used_ns = cost_since_ns(cost);
    after.paid_until_ns = MAX(watch->paid_until_ns, like->time_ns) + TIME_PART * used_ns;
    after.trusted_until_ns = like->time_ns + MAX(TRUSTED_NS, ROUTINE_TIME_PART * used_ns);
    map_watch_release(watch);
    *watch = after;
}

void map_watch_review(struct map_watch *watch, const struct capture_event *like,
                      const struct capture_sink *sink)
{
    bool is_due = watch->is_suspect || like->time_ns > watch->trusted_until_ns;
    if (is_due && watch->paid_until_ns < like->time_ns + BURST_NS)
        list(watch, like, sink);
}

void map_watch_require(struct map_watch *watch, uint64_t vaddr, const struct capture_event *like,
                       const struct capture_sink *sink)
{
    if (!find(watch, vaddr) && watch->paid_until_ns < like->time_ns + URGENT_BURST_NS)
        list(watch, like, sink);
}

void map_watch_inherit(struct map_watch *watch, const struct map_watch *parent)
{
    VEC_EACH(map, &parent->known)
        VEC_PUSH(&watch->known, *map);
}

void map_watch_release(struct map_watch *watch)
{
    vec_release(&watch->known);
    *watch = (struct map_watch){0};
}
