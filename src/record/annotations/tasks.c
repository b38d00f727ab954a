/* tasks.c: pairs begins with ends, and writes a row for each task. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "record/annotations/state.h"
#include "store/task_lanes.h"

/* A program that never ends its tasks must not fill the recorder's memory, nor slow it down. */
enum {
    DEPTH_LIMIT = 1 << 17,
    LOOSE_LIMIT = 1 << 20,
    SEARCH_LIMIT = 256,
};

enum {
    LEAF_LIMIT = 32
};

static void name_parent(const struct call *call, struct open_task *task)
{
    task->parent_slot = references_find(call, &call->arguments->other);
    task->row.parent = instances_at(&call->process->instances, task->parent_slot)->id;
    task->row.flags |= TASK_NAMED_PARENT;
}

/* Gives a task that has begun the ids of its call. */
static void identify(const struct call *call, struct open_task *task)
{
    /* The parent first: with the same id as the task, it is that id's last instance. */
    if (wire_id_is_set(&call->arguments->other))
        name_parent(call, task);
    if (wire_id_is_set(&call->arguments->id)) {
        task->own_slot = references_begin(call);
        struct instance *instance = instances_at(&call->process->instances, task->own_slot);
        instance->is_open = true;
        task->row.id = instance->id;
    } else {
        task->row.id = ++call->annotations->instance_count;
    }
    if (task->row.parent == task->row.id)
        task->row.parent = task->row.flags = 0;
    references_update(call->process, task);
}

/* What a task takes from where it begins. */
static inline struct task_row placed_row(const struct call *call, struct place place,
                                         struct open_task *around)
{
    if (around && (around->own_slot || around->parent_slot))
        references_update(call->process, around);
    return (struct task_row){.parent = around ? around->row.id : 0,
                             .group = around ? around->row.group : 0,
                             .thread = call->thread->thread->row.id,
                             .fiber = place.fiber,
                             .track = place.track};
}

static inline void start(const struct call *call, enum task_kind kind, struct place place,
                         struct open_task *around, struct open_task *out)
{
    /* In parts, because gcc clears anything larger with an instruction that is slow to start. */
    out->row = placed_row(call, place, around);
    out->row.start_ns = call_time_ns(call);
    out->row.type = dictionary_task_type(call, kind);
    out->begun_ns = call->record->time_ns;
    out->wire_domain = call->record->domain;
    out->own_slot = out->parent_slot = out->stack_id = out->stack_parent_id = 0;
    if (wire_id_is_set(&call->arguments->id) || wire_id_is_set(&call->arguments->other))
        identify(call, out);
    else
        out->row.id = ++call->annotations->instance_count;
}

static void settle_ids(struct annotated_process *process, struct open_task *task)
{
    references_update(process, task);
    struct instance *instance = instances_check(&process->instances, task->own_slot, task->row.id);
    if (instance)
        instance->is_open = false;
}

/* Gives its duration. */
static inline uint64_t finish(struct annotations *annotations, struct annotated_process *process,
                              struct open_task *task, uint64_t end_ns)
{
    if (task->own_slot || task->parent_slot)
        settle_ids(process, task);
    uint64_t duration_ns = end_ns > task->row.start_ns ? end_ns - task->row.start_ns : 0;
    if (task->row.type && !pauses_cover(annotations->pauses, task->begun_ns)) {
        struct task_row *row = store_batch_append(annotations->batch, TABLE_TASKS, 1);
        *row = task->row;
        row->duration_ns = duration_ns;
        row->nested_ns = MIN(task->row.nested_ns, duration_ns);
        annotations->counts.unended += task->row.flags & TASK_UNENDED;
    }
    return duration_ns;
}

static inline void finish_nested(struct annotations *annotations, struct annotated_process *process,
                                 struct timeline *timeline, struct open_task *task, uint64_t end_ns)
{
    uint64_t duration_ns = finish(annotations, process, task, end_ns);
    if (task > timeline->nested.items)
        task[-1].row.nested_ns += duration_ns;
    struct open_task *last = &timeline->nested.items[--timeline->nested.count];
    if (task < last)
        memmove(task, task + 1, (size_t)(last - task) * sizeof *task);
}

void tasks_begin(const struct call *call)
{
    struct place place = places_of_call(call);
    struct timeline *timeline = place.timeline;
    if (timeline->nested.count >= DEPTH_LIMIT) {
        timeline->excess_count++;
        call->annotations->counts.lost++;
        return;
    }
    VEC_RESERVE(&timeline->nested, timeline->nested.count + 1);
    struct open_task *around = timeline_innermost(timeline);
    struct open_task *task = &timeline->nested.items[timeline->nested.count++];
    start(call, TASK_KIND_TASK, place, around, task);
    task->row.flags |= task_depth_flags(timeline->nested.count);
}

/* An end belongs to the innermost task of its domain, so that a stray one in a library cannot end
 * its caller's task. */
void tasks_end(const struct call *call)
{
    struct timeline *timeline = places_of_call(call).timeline;
    if (timeline->excess_count) {
        timeline->excess_count--;
        return;
    }
    size_t count = timeline->nested.count;
    for (size_t i = count; i-- > 0 && count - i <= SEARCH_LIMIT;) {
        struct open_task *task = &timeline->nested.items[i];
        if (task->wire_domain == call->record->domain || !task->row.type) {
            finish_nested(call->annotations, call->process, timeline, task, call_time_ns(call));
            return;
        }
    }
    call->annotations->counts.stray_ends++;
}

/* Leaves are never open, and differ only in their names and times. */
static void add_leaves(const struct call *call, const struct ring_leaf *leaves, size_t count)
{
    struct annotations *annotations = call->annotations;
    struct place place = places_of_call(call);
    struct open_task *around = timeline_innermost(place.timeline);
    for (size_t i = 0; around && i < count; i++)
        around->row.nested_ns += leaves[i].end_ns - leaves[i].begin_ns;
    if (annotations->pauses->is_paused)
        return;

    struct wire_record begin = *call->record;
    struct call named = *call;
    named.record = &begin;
    struct task_row placed = placed_row(call, place, around);
    placed.flags = task_depth_flags(place.timeline->nested.count + 1);
    struct task_row *rows = store_batch_append(annotations->batch, TABLE_TASKS, count);
    const uint64_t first_id = annotations->instance_count + 1;
    annotations->instance_count += count;
    uint32_t type = 0;
    for (size_t i = 0; i < count; i++) {
        /* Each null name is counted. */
        if (!type || leaves[i].name != begin.name || !begin.name) {
            begin.name = leaves[i].name;
            type = dictionary_task_type(&named, TASK_KIND_TASK);
        }
        __builtin_prefetch(&rows[i + LEAF_LIMIT], true);
        rows[i] = placed;
        rows[i].start_ns = leaves[i].begin_ns;
        rows[i].duration_ns = leaves[i].end_ns - leaves[i].begin_ns;
        rows[i].id = first_id + i;
        rows[i].type = type;
    }
}

void tasks_take_run(const struct call *call, struct ring_reader *reader, uint64_t until_ns)
{
    for (;;) {
        struct ring_leaf leaves[LEAF_LIMIT];
        size_t count = ring_reader_take_leaves(reader, until_ns, LEAF_LIMIT, leaves);
        if (count)
            add_leaves(call, leaves, count);
        else if (!ring_reader_advance_short(reader, until_ns))
            return;
        else if (call->record->kind == WIRE_TASK_BEGIN)
            tasks_begin(call);
        else
            tasks_end(call);
    }
}

static void abandon_innermost(struct annotations *annotations, struct annotated_process *process,
                              struct timeline *timeline, uint64_t time_ns)
{
    struct open_task *task = timeline_innermost(timeline);
    task->row.flags |= TASK_UNENDED;
    finish_nested(annotations, process, timeline, task, time_ns);
}

void tasks_bridge_gap(const struct call *call)
{
    struct timeline *timeline = places_of_call(call).timeline;
    uint64_t ended_count = call->arguments->value >> 32;
    uint64_t excess_ended_count = MIN(ended_count, timeline->excess_count);
    timeline->excess_count -= excess_ended_count;
    for (uint64_t i = excess_ended_count; i < ended_count && timeline->nested.count; i++)
        abandon_innermost(call->annotations, call->process, timeline, call->record->time_ns);

    /* Stand-ins take the ends of the tasks whose begins were lost. */
    uint64_t open_count = (uint32_t)call->arguments->value;
    if (open_count > SEARCH_LIMIT || timeline->nested.count >= DEPTH_LIMIT) {
        timeline->excess_count += open_count;
        return;
    }
    uint64_t time_ns = call->record->time_ns;
    while (open_count-- > 0)
        VEC_PUSH(&timeline->nested,
                 (struct open_task){.row.start_ns = time_ns, .begun_ns = time_ns});
}

static struct loose_task *start_loose(const struct call *call, enum task_kind kind)
{
    bool is_region = kind == TASK_KIND_REGION;
    struct place place =
        is_region ? (struct place){.timeline = &call->process->regions} : places_of_call(call);
    struct loose_task *loose = MEMORY_NEW(struct loose_task);
    loose->kind = kind;
    start(call, kind, place, timeline_innermost(place.timeline), &loose->task);
    timeline_link(place.timeline, loose);
    return loose;
}

static void finish_loose(struct annotations *annotations, struct annotated_process *process,
                         struct loose_task *loose, uint64_t end_ns)
{
    finish(annotations, process, &loose->task, end_ns);
    timeline_unlink(loose);
    free(loose);
}

static void abandon_loose(struct annotations *annotations, struct annotated_process *process,
                          struct loose_task *loose, uint64_t time_ns)
{
    /* ITT lets an event go without an end, and then means an instant. */
    bool is_instant = loose->kind == TASK_KIND_EVENT;
    loose->task.row.flags |= is_instant ? 0 : TASK_UNENDED;
    finish_loose(annotations, process, loose, is_instant ? 0 : time_ns);
}

static uint64_t loose_key(const struct call *call, bool is_region)
{
    return instances_key(call->record->domain, &call->arguments->id) + is_region;
}

void tasks_begin_loose(const struct call *call)
{
    bool is_region = call->record->kind == WIRE_REGION_BEGIN;
    struct roster *open = &call->process->loose_tasks;
    uint64_t key = loose_key(call, is_region);
    struct loose_task *namesake = roster_find(open, key);
    if (namesake && is_region) /* ITT says to ignore it. */
        return;
    if (namesake) {
        roster_remove(open, key);
        abandon_loose(call->annotations, call->process, namesake, call_time_ns(call));
    }
    if (open->entries.count >= LOOSE_LIMIT)
        call->annotations->counts.lost++;
    else
        roster_add(open, key,
                   start_loose(call, is_region ? TASK_KIND_REGION : TASK_KIND_OVERLAPPED));
}

void tasks_end_loose(const struct call *call)
{
    uint64_t key = loose_key(call, call->record->kind == WIRE_REGION_END);
    struct loose_task *loose = roster_find(&call->process->loose_tasks, key);
    if (!loose) {
        call->annotations->counts.stray_ends++;
        return;
    }
    roster_remove(&call->process->loose_tasks, key);
    finish_loose(call->annotations, call->process, loose, call_time_ns(call));
}

void tasks_begin_event(const struct call *call)
{
    struct loose_task *oldest = start_loose(call, TASK_KIND_EVENT);
    /* One that is out of the reach of any end is an instant. */
    for (int i = 0; oldest && i < SEARCH_LIMIT; i++)
        oldest = oldest->earlier;
    if (oldest && oldest->kind == TASK_KIND_EVENT)
        abandon_loose(call->annotations, call->process, oldest, 0);
}

void tasks_end_event(const struct call *call)
{
    uint32_t type = dictionary_task_type(call, TASK_KIND_EVENT);
    struct loose_task *event = places_of_call(call).timeline->latest_loose;
    for (int i = 0; event && i < SEARCH_LIMIT; i++, event = event->earlier) {
        if (event->task.row.type == type) {
            finish_loose(call->annotations, call->process, event, call_time_ns(call));
            return;
        }
    }
    call->annotations->counts.stray_ends++;
}

void tasks_add_group(const struct call *call)
{
    struct instances *instances = &call->process->instances;
    uint32_t name = dictionary_string(call, call->record->name);
    uint32_t slot = instances_find(instances, call->record->domain, &call->arguments->id);
    if (slot && instances_at(instances, slot)->is_group &&
        instances_at(instances, slot)->group == name) /* ITT says to ignore it. */
        return;

    struct open_task group;
    start(call, TASK_KIND_GROUP, (struct place){0}, NULL, &group);
    struct instance *instance = instances_check(instances, group.own_slot, group.row.id);
    if (instance) {
        instance->is_open = false;
        instance->is_group = true;
        instance->group = name;
    }
    /* Also during a pause, because the tasks after it may be in the group. */
    store_batch_add(call->annotations->batch, TABLE_TASKS, &group.row);
}

struct open_task *tasks_current(struct timeline *timeline)
{
    struct open_task *nested = timeline_innermost(timeline);
    if (nested)
        return nested->row.type ? nested : NULL;
    return timeline->latest_loose ? &timeline->latest_loose->task : NULL;
}

void tasks_close_timeline(struct annotations *annotations, struct annotated_process *process,
                          struct timeline *timeline, uint64_t time_ns)
{
    while (timeline->nested.count)
        abandon_innermost(annotations, process, timeline, time_ns);
    /* The others may yet be ended by another thread. */
    for (struct loose_task *loose = timeline->latest_loose, *earlier; loose; loose = earlier) {
        earlier = loose->earlier;
        if (loose->kind == TASK_KIND_EVENT)
            abandon_loose(annotations, process, loose, time_ns);
    }
    timeline_release(timeline);
}

void tasks_close_process(struct annotations *annotations, struct annotated_process *process,
                         uint64_t time_ns)
{
    VEC_EACH(entry, &process->loose_tasks.entries)
        abandon_loose(annotations, process, entry->object, time_ns);
    roster_release(&process->loose_tasks);
    VEC_EACH(fiber, &process->fibers.by_address)
        tasks_close_timeline(annotations, process, &(*fiber)->timeline, time_ns);
    VEC_EACH(entry, &process->named_fibers.entries)
        tasks_close_timeline(annotations, process, &((struct fiber *)entry->object)->timeline,
                             time_ns);
    VEC_EACH(entry, &process->tracks.entries)
        tasks_close_timeline(annotations, process, &((struct track *)entry->object)->timeline,
                             time_ns);
}
