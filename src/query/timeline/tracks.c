#include "query/timeline/tracks.h"

#include "base/key_sort.h"
#include "base/memory.h"
#include "query/key.h"
#include "query/trust.h"

#define AS_KIND_NAME(id, name) name,
const char *const track_kind_names[TRACK_KIND_COUNT] = {TRACK_KINDS(AS_KIND_NAME)};

#define ROW(profile, type, table, id) ((const struct type *)profile_rows(profile, table) + (id))

static uint32_t id_of(struct tracks *tracks, enum track_kind kind, uint32_t id)
{
    const struct track *track = tracks_need(tracks, (struct track_owner){.kind = kind, .id = id});
    return (uint32_t)(track - tracks->list.items);
}

/* As the key shows it. */
static void name_by_key(struct tracks *tracks, const struct key *key, struct track *track)
{
    struct arena *arena = &tracks->report->arena;
    const struct key_use use = {key, .profile = tracks->profile, .arena = arena};
    track->name = key_use_text(&use, key->show(&use, track->owner.id));
    track->filter = arena_printf(arena, "%s=%s", key->column.id, track->name);
}

static void set_lifetime(const struct tracks *tracks, enum table table, uint64_t start_ns,
                         uint64_t end_ns, struct track *track)
{
    const struct profile_part *part = profile_part_of(tracks->profile, table, track->owner.id);
    track->start_ns = tracks_time(part, start_ns);
    if (end_ns)
        track->end_ns = MAX(track->start_ns, tracks_time(part, end_ns));
}

static void describe_system_track(struct tracks *tracks, struct track *track)
{
    const struct profile *profile = tracks->profile;
    uint32_t id = track->owner.id;
    if (track->owner.kind == TRACK_PROCESS) {
        const struct process_row *process = ROW(profile, process_row, TABLE_PROCESSES, id);
        name_by_key(tracks, &process_key, track);
        set_lifetime(tracks, TABLE_PROCESSES, process->start_ns, process->end_ns, track);
    } else if (track->owner.kind == TRACK_THREAD) {
        const struct thread_row *thread = ROW(profile, thread_row, TABLE_THREADS, id);
        name_by_key(tracks, &thread_key, track);
        set_lifetime(tracks, TABLE_THREADS, thread->start_ns, thread->end_ns, track);
        track->parent = id_of(tracks, TRACK_PROCESS, thread->process);
    } else {
        name_by_key(tracks, &fiber_key, track);
        track->parent =
            id_of(tracks, TRACK_PROCESS, ROW(profile, fiber_row, TABLE_FIBERS, id)->process);
    }
}

static void describe_custom_track(struct tracks *tracks, struct track *track)
{
    uint32_t group = ROW(tracks->profile, track_row, TABLE_TRACKS, track->owner.id)->group;
    name_by_key(tracks, &track_key, track);
    if (group)
        track->name = arena_printf(&tracks->report->arena, "%s: %s",
                                   annotation_text(tracks->profile, group), track->name);
}

static void describe(struct tracks *tracks, struct track *track)
{
    const struct profile *profile = tracks->profile;
    uint32_t id = track->owner.id;
    switch (track->owner.kind) {
    case TRACK_ALL:
        track->name = "All threads";
        break;
    case TRACK_FRAMES:
        track->name = annotation_name(profile, track->owner.domain);
        track->filter = arena_printf(&tracks->report->arena, "domain=%s", track->name);
        track->parent = id_of(tracks, TRACK_PROCESS, id);
        break;
    case TRACK_REGIONS:
        track->name = "Regions";
        track->parent = id_of(tracks, TRACK_PROCESS, id);
        break;
    case TRACK_COUNTER:
        track->name = annotation_name(profile, ROW(profile, counter_row, TABLE_COUNTERS, id)->name);
        track->parent =
            id_of(tracks, TRACK_PROCESS, ROW(profile, counter_row, TABLE_COUNTERS, id)->process);
        break;
    case TRACK_CUSTOM:
        describe_custom_track(tracks, track);
        break;
    case TRACK_ASYNC:
        track->name = "Overlapped tasks and events";
        track->parent = id;
        break;
    default:
        describe_system_track(tracks, track);
    }
}

uint32_t tracks_find(const struct tracks *tracks, struct track_owner owner)
{
    return id_map_get(&tracks->ids[owner.kind], id_map_pair(owner.domain, owner.id));
}

struct track *tracks_need(struct tracks *tracks, struct track_owner owner)
{
    uint32_t id = tracks_find(tracks, owner);
    if (id)
        return &tracks->list.items[id];
    struct track track = {.owner = owner, .end_ns = tracks->end_ns};
    describe(tracks, &track);
    id_map_put(&tracks->ids[owner.kind], id_map_pair(owner.domain, owner.id),
               (uint32_t)tracks->list.count);
    return VEC_PUSH(&tracks->list, track);
}

uint32_t tracks_need_for_task(struct tracks *tracks, const struct task_row *task)
{
    bool is_async = false;
    struct track_owner owner = tracks_owner_of_task(tracks->profile, task, &is_async);
    uint32_t id = id_of(tracks, owner.kind, owner.id);
    return is_async ? id_of(tracks, TRACK_ASYNC, id) : id;
}

void tracks_start(const struct profile *profile, struct report *report, struct tracks *out)
{
    *out = (struct tracks){profile, report, .end_ns = MIN(trust_run_ns(profile), TIMELINE_END_NS)};
    VEC_EXTEND(&out->list, 1);
    id_of(out, TRACK_ALL, 0);
    for (size_t id = 1; id <= profile_count(profile, TABLE_THREADS); id++)
        id_of(out, TRACK_THREAD, (uint32_t)id);
    for (size_t id = 1; id <= profile_count(profile, TABLE_FIBERS); id++)
        id_of(out, TRACK_FIBER, (uint32_t)id);
}

void tracks_release(struct tracks *tracks)
{
    VEC_EACH(track, &tracks->list) {
        lane_stack_release(&track->spans);
        lane_stack_release(&track->markers);
        plot_release(&track->plot);
    }
    vec_release(&tracks->list);
    for (size_t kind = 0; kind < TRACK_KIND_COUNT; kind++)
        id_map_release(&tracks->ids[kind]);
}

uint32_t *tracks_in_order(const struct tracks *tracks)
{
    size_t count = tracks->list.count;
    CLEANUP(vec_release)
    VEC(struct {
        uint64_t rank;
        uint32_t id;
    }) ranked = {0};
    VEC_EXTEND(&ranked, count - 1);
    for (uint32_t id = 1; id < count; id++) {
        struct track_owner owner = tracks->list.items[id].owner;
        ranked.items[id - 1].rank = id_map_pair(owner.kind, owner.id);
        ranked.items[id - 1].id = id;
    }
    VEC_SORT_BY_KEY(&ranked);

    /* Each track takes a stretch of the order, which it shares out among its children. */
    CLEANUP(memory_cleanup) uint32_t *sizes = memory_alloc(count, sizeof *sizes);
    CLEANUP(memory_cleanup) uint32_t *next_places = memory_alloc(count, sizeof *next_places);
    for (size_t id = count - 1; id > 0; id--)
        sizes[tracks->list.items[id].parent] += ++sizes[id];
    uint32_t *order = memory_alloc(count, sizeof *order);
    VEC_EACH(entry, &ranked) { /* A parent's kind comes before its children's. */
        uint32_t *place = &next_places[tracks->list.items[entry->id].parent];
        order[*place] = entry->id;
        next_places[entry->id] = *place + 1;
        *place += sizes[entry->id];
    }
    return order;
}

static struct track_owner process_of(const struct profile *profile, enum track_kind kind,
                                     uint32_t thread)
{
    return (struct track_owner){kind,
                                .id = ROW(profile, thread_row, TABLE_THREADS, thread)->process};
}

struct track_owner tracks_owner_of_task(const struct profile *profile, const struct task_row *task,
                                        bool *is_async_out)
{
    uint32_t kind = ROW(profile, task_type_row, TABLE_TASK_TYPES, task->type)->kind;
    *is_async_out = kind == TASK_KIND_OVERLAPPED || kind == TASK_KIND_EVENT;
    if (kind == TASK_KIND_REGION)
        return process_of(profile, TRACK_REGIONS, task->thread);
    if (task->track)
        return (struct track_owner){TRACK_CUSTOM, .id = task->track};
    if (task->fiber)
        return (struct track_owner){TRACK_FIBER, .id = task->fiber};
    return (struct track_owner){TRACK_THREAD, .id = task->thread};
}

struct track_owner tracks_owner_of_marker(const struct profile *profile,
                                          const struct marker_row *marker)
{
    if (marker->scope == SCOPE_GLOBAL)
        return (struct track_owner){.kind = TRACK_ALL};
    if (marker->scope == SCOPE_PROCESS)
        return process_of(profile, TRACK_PROCESS, marker->thread);
    if (marker->track)
        return (struct track_owner){TRACK_CUSTOM, .id = marker->track};
    return (struct track_owner){TRACK_THREAD, .id = marker->thread};
}
