#include "query/annotations/task_walk.h"

#include "profile/block_pass.h"
#include "query/trust.h"
#include "query/verdict_cache.h"

enum {
    LIKENESS_WIDTH = 3
};

struct walker {
    VEC(uint32_t) classes;
    bool has_unknown;
    struct verdict_cache cache;
    struct instance_index index; /* A copy of the scan's. */
    uint64_t id_base;
};

struct walk {
    struct annotation_scan *scan;
    struct task_classifier classifier;
    struct task_taker taker;
    bool goes_by_likeness;
    struct instance_index index;
    struct walker walkers[BLOCK_PASS_WORKER_LIMIT];
};

struct likeness {
    uint64_t numbers[LIKENESS_WIDTH];
};

static inline struct likeness likeness_of(struct walker *walker, const struct task_row *task)
{
    uint32_t parents =
        task->parent ? instance_index_find(&walker->index, walker->id_base + task->parent)->lineage
                     : 0;
    return (struct likeness){{id_map_pair(task->thread, task->type),
                              id_map_pair(task->track, task->fiber),
                              id_map_pair(parents, task->group)}};
}

static inline uint32_t recall(struct walker *walker, const struct task_row *task)
{
    const struct verdict_cache cache = {LIKENESS_WIDTH, walker->cache.entries};
    return verdict_cache_get(&cache, likeness_of(walker, task).numbers);
}

static void recall_block(void *context, const struct pass_block *block)
{
    struct walk *walk = context;
    struct walker *walker = &walk->walkers[block->worker];
    const struct task_row *tasks = block->scan->rows;
    size_t count = block->scan->row_count;
    if (!walker->cache.entries)
        walker->cache = verdict_cache_for(LIKENESS_WIDTH);
    VEC_RESERVE(&walker->classes, count);
    walker->index = walk->index;
    walker->id_base = annotation_id_base(block->scan->profile, block->scan->part);
    struct walker own = *walker; /* Its neighbours in memory belong to other threads. */
    uint32_t *classes = walker->classes.items;
    bool has_unknown = false;
    for (size_t i = 0; i < count; i++) {
        bool is_in_range = block->is_inside ||
                           annotation_scan_is_in_range(
                               walk->scan, profile_part_time(block->scan->part, tasks[i].start_ns));
        classes[i] = is_in_range ? recall(&own, &tasks[i]) : 0;
        has_unknown |= classes[i] == VERDICT_UNKNOWN;
    }
    walker->has_unknown = has_unknown;
}

static uint32_t decide(struct walk *walk, struct walker *walker, const struct profile_part *part,
                       const struct task_row *task)
{
    uint32_t found = recall(walker, task);
    if (found != VERDICT_UNKNOWN)
        return found;
    found = annotation_scan_offer(walk->scan, part, task);
    if (found && walk->classifier.classify)
        found = walk->classifier.classify(walk->classifier.context, &walk->scan->at);
    if (walk->goes_by_likeness)
        verdict_cache_put(&walker->cache, likeness_of(walker, task).numbers, found);
    return found;
}

static void take_block(void *context, const struct pass_block *block)
{
    struct walk *walk = context;
    struct walker *walker = &walk->walkers[block->worker];
    const struct task_row *tasks = block->scan->rows;
    uint32_t *classes = walker->classes.items;
    size_t count = block->scan->row_count, kept_count = 0;
    for (size_t i = 0; walker->has_unknown && i < count; i++) {
        if (classes[i] == VERDICT_UNKNOWN)
            classes[i] = decide(walk, walker, block->scan->part, &tasks[i]);
    }
    for (size_t i = 0; i < count; i++)
        kept_count += classes[i] != 0;
    walk->scan->kept_count += kept_count;
    walk->taker.take(walk->taker.context, block->scan, classes);
}

/* Those of a task that tell whether it is like another for this key. Any other would only make
 * more kinds of task, such as one for each of 5,000 threads. */
static column_set columns_for(const struct key_use *use)
{
    if (!(use->key->flags & KEY_SAME_FOR_LIKE_TASKS))
        return EVERY_COLUMN;
    const column_set own = COLUMN_OF(task, type) | COLUMN_OF(task, track) | COLUMN_OF(task, group);
    return use->key->of_annotation ? own : COLUMN_OF(task, thread) | COLUMN_OF(task, fiber);
}

/* EVERY_COLUMN if tasks cannot be taken by their likeness. */
static column_set find_likeness_columns(const struct annotation_scan *scan,
                                        const struct task_classifier *classifier)
{
    column_set columns = COLUMN_OF(task, type);
    if (scan->options & SCAN_WITH_INDEX)
        columns |= COLUMN_OF(task, parent);
    VEC_EACH(filter, &scan->filters)
        columns = column_set_join(columns, columns_for(&filter->use));
    for (size_t i = 0; i < classifier->use_count; i++)
        columns = column_set_join(columns, columns_for(&classifier->uses[i]));
    return columns;
}

void task_walk_run(struct annotation_scan *scan, struct task_classifier classifier,
                   struct task_taker taker)
{
    column_set columns = find_likeness_columns(scan, &classifier);
    struct walk walk = {scan, classifier, taker, .goes_by_likeness = columns != EVERY_COLUMN,
                        .index = scan->index};
    scan->blocks.columns = column_set_join(taker.columns, columns);
    block_pass_run(&scan->blocks,
                   &(struct block_steps){recall_block, take_block, .context = &walk});
    for (size_t i = 0; i < COUNT_OF(walk.walkers); i++) {
        vec_release(&walk.walkers[i].classes);
        verdict_cache_release(&walk.walkers[i].cache);
    }
    trust_warn_of_damage(&scan->blocks, scan->report);
    annotation_scan_finish(scan);
}
