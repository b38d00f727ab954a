#include "query/annotations/instance_index.h"

#include <inttypes.h>

#include "profile/block_pass.h"
#include "query/annotations/annotation.h"

const struct instance instance_unknown = {.table = TABLE_NONE};

/* One table's rows, on their way into an index. */
struct visit {
    struct instance_index *index;
    const struct profile_scan *block;
    uint64_t id_base;
};

/* Gives the instance's position, or 0 for none. */
static inline uint32_t want(struct visit visit, uint64_t id)
{
    if (!id)
        return 0;
    struct instance_index *index = visit.index;
    uint32_t *position = dense_map_place(&index->positions, visit.id_base + id);
    if (!*position) {
        *position = (uint32_t)index->instances.count;
        VEC_PUSH(&index->instances, instance_unknown);
        index->missing_count++;
    }
    return *position;
}

/* Gives the instance's position if it was wanted and is still missing, or else 0. */
static inline uint32_t find_missing(struct visit visit, uint64_t id)
{
    struct instance_index *index = visit.index;
    uint32_t position = id ? dense_map_get(&index->positions, visit.id_base + id) : 0;
    return position && index->instances.items[position].table == TABLE_NONE ? position : 0;
}

static void offer(struct visit visit, uint64_t id, struct instance instance)
{
    uint32_t position = find_missing(visit, id);
    if (position) {
        instance.table = visit.block->table;
        visit.index->instances.items[position] = instance;
        visit.index->missing_count--;
    }
}

static struct visit visit_of(void *index, const struct pass_block *block)
{
    const struct profile_scan *scan = block->scan;
    return (struct visit){index, scan, annotation_id_base(scan->profile, scan->part)};
}

static void want_references(void *index, const struct pass_block *block)
{
    const struct visit visit = visit_of(index, block);
    const struct profile_scan *scan = block->scan;
    for (size_t i = 0; i < scan->row_count; i++) {
        if (scan->table == TABLE_MARKERS) {
            want(visit, ((const struct marker_row *)scan->rows)[i].task);
        } else if (scan->table == TABLE_METADATA) {
            const struct metadata_row *row = (const struct metadata_row *)scan->rows + i;
            want(visit, row->scope == SCOPE_TASK ? row->owner : 0);
        } else if (scan->table == TABLE_RELATIONS) {
            const struct relation_row *row = (const struct relation_row *)scan->rows + i;
            want(visit, row->head);
            want(visit, row->tail);
        }
    }
}

static void offer_rows(void *index, const struct pass_block *block)
{
    const struct visit visit = visit_of(index, block);
    const struct profile_scan *scan = block->scan;
    for (size_t i = 0, count = scan->row_count; i < count; i++) {
        if (scan->table == TABLE_FRAMES) {
            const struct frame_row *row = (const struct frame_row *)scan->rows + i;
            offer(visit, row->id, (struct instance){.label = (uint32_t)row->number});
        } else {
            const struct marker_row *row = (const struct marker_row *)scan->rows + i;
            offer(visit, row->id, (struct instance){.label = row->name, .thread = row->thread});
        }
    }
}

/* Damaged blocks are reported by the scan that the index serves. */
static void visit_rows(struct instance_index *index, struct profile_scan range, enum table table,
                       block_step *visit)
{
    CLEANUP(profile_scan_release) struct profile_scan scan = range;
    scan.table = table;
    block_pass_run(&scan, &(struct block_steps){.in_turn = visit, .context = index});
}

void instance_index_block(const struct profile_scan *block, struct dense_map *out)
{
    const struct task_row *tasks = block->rows;
    struct dense_map map = *out;
    dense_map_clear(&map);
    for (size_t i = block->row_count; i-- > 0;)
        *dense_map_place(&map, tasks[i].id) = (uint32_t)i + 1;
    *out = map;
}

struct task_search {
    struct instance_index *index;
    struct searcher {
        struct dense_map rows_by_id;
        VEC(uint64_t) parents;
    } searchers[BLOCK_PASS_WORKER_LIMIT];
};

static void list_parents(void *context, const struct pass_block *block)
{
    struct searcher *shared = &((struct task_search *)context)->searchers[block->worker];
    struct searcher own = *shared; /* Its neighbours in memory belong to other threads. */
    instance_index_block(block->scan, &own.rows_by_id);
    own.parents.count = 0;
    const struct task_row *tasks = block->scan->rows, *end = tasks + block->scan->row_count;
    for (const struct task_row *task = tasks; task < end; task++) {
        if (task->flags & TASK_NAMED_PARENT ||
            (task->parent && !dense_map_get(&own.rows_by_id, task->parent)))
            VEC_PUSH(&own.parents, task->parent);
    }
    *shared = own;
}

/* A task that is wanted comes with its ancestors in the block. */
static void offer_tasks(void *context, const struct pass_block *block)
{
    struct task_search *search = context;
    struct searcher *searcher = &search->searchers[block->worker];
    const struct visit visit = visit_of(search->index, block);
    VEC_EACH(parent, &searcher->parents)
        want(visit, *parent);
    const struct task_row *tasks = block->scan->rows;
    for (size_t i = 0; i < block->scan->row_count && visit.index->missing_count > 0; i++) {
        for (size_t at = i + 1; at && find_missing(visit, tasks[at - 1].id);) {
            const struct task_row *task = &tasks[at - 1];
            offer(visit, task->id,
                  (struct instance){.label = task->type,
                                    .parent = want(visit, task->parent),
                                    .thread = task->thread});
            at = dense_map_get(&searcher->rows_by_id, task->parent);
        }
    }
}

static void visit_tasks(struct instance_index *index, struct profile_scan range, enum table served)
{
    CLEANUP(profile_scan_release) struct profile_scan scan = range;
    scan.table = TABLE_TASKS;
    scan.columns = COLUMN_OF(task, id) | COLUMN_OF(task, parent) | COLUMN_OF(task, type);
    /* A relation has the thread of its head, and a named parent is the tail of one. */
    if (served == TABLE_RELATIONS)
        scan.columns |= COLUMN_OF(task, thread) | COLUMN_OF(task, flags);
    struct task_search search = {.index = index};
    block_pass_run(&scan, &(struct block_steps){list_parents, offer_tasks, .context = &search});
    for (size_t i = 0; i < COUNT_OF(search.searchers); i++) {
        dense_map_release(&search.searchers[i].rows_by_id);
        vec_release(&search.searchers[i].parents);
    }
}

/* A task ends after those nested in it, so one pass finds all such parents. A parent that was named
 * may have ended before its child, or outside the range. */
static void find_instances(struct instance_index *index, struct profile_scan range,
                           enum table served)
{
    const struct profile_scan whole = {.profile = range.profile, .to_ns = UINT64_MAX};
    visit_tasks(index, range, served);
    if (index->missing_count > 0)
        visit_rows(index, whole, TABLE_FRAMES, offer_rows);
    if (index->missing_count > 0)
        visit_rows(index, whole, TABLE_MARKERS, offer_rows);
    for (size_t wanted_count = 0;
         index->missing_count > 0 && wanted_count < index->instances.count;) {
        wanted_count = index->instances.count;
        visit_tasks(index, whole, served);
    }
}

/* Where parents form a cycle, the first that is met twice counts as no parent. */
static void trace_lineages(struct instance_index *index, struct task_types *types)
{
    const uint32_t on_path = UINT32_MAX;
    struct instance *instances = index->instances.items;
    CLEANUP(vec_release) VEC(uint32_t) path = {0};
    for (uint32_t first = 1; first < index->instances.count; first++) {
        uint32_t at = first;
        for (; instances[at].table == TABLE_TASKS && !instances[at].lineage;
             at = instances[at].parent) {
            instances[at].lineage = on_path;
            VEC_PUSH(&path, at);
        }
        uint32_t lineage = instances[at].lineage == on_path ? 0 : instances[at].lineage;
        while (path.count > 0) {
            struct instance *instance = &instances[path.items[--path.count]];
            instance->lineage = lineage = task_types_extend(types, lineage, instance->label);
        }
    }
}

void instance_index_build(const struct profile *profile, const struct query *query,
                          enum table table, struct task_types *types, struct instance_index *out)
{
    *out = (struct instance_index){0};
    VEC_PUSH(&out->instances, instance_unknown);
    const struct profile_scan range = {
        .profile = profile, .from_ns = query->from_ns, .to_ns = query_end_ns(query)};
    if (table != TABLE_TASKS)
        visit_rows(out, range, table, want_references);
    /* Tasks name their parents, and those are relations too. */
    if (table == TABLE_TASKS || table == TABLE_RELATIONS || out->missing_count > 0)
        find_instances(out, range, table);
    trace_lineages(out, types);
}

void instance_index_release(struct instance_index *index)
{
    dense_map_release(&index->positions);
    vec_release(&index->instances);
}

struct cell instance_name(const struct profile *profile, const struct task_types *types,
                          const struct instance *instance, struct arena *arena)
{
    switch (instance->table) {
    case TABLE_TASKS:
        return cell_text(types->names[instance->label]);
    case TABLE_FRAMES:
        return cell_text(arena_printf(arena, "frame %" PRIu32, instance->label));
    case TABLE_MARKERS:
        return cell_text(annotation_name(profile, instance->label));
    default:
        return (struct cell){0};
    }
}
