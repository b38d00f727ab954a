#include "query/annotations/task_walk.h"

#include "query/trust.h"
#include "query/verdict_cache.h"

enum {
    LIKENESS_WIDTH = 3
};

struct walker {
    VEC(uint32_t) classes;
    bool has_unknown, is_traced;
    struct verdict_cache cache;
    struct block_lineages lineages;
    const uint32_t *parents; /* By row. NULL where no key needs them. */
};

struct walk {
    struct annotation_scan *scan;
    struct task_classifier classifier;
    struct task_taker taker;
    bool goes_by_likeness;
    struct instance_index index; /* A copy of the scan's. */
    struct walker walkers[BLOCK_PASS_WORKER_LIMIT];
};

struct likeness {
    uint64_t numbers[LIKENESS_WIDTH];
};

static inline struct likeness likeness_of(const struct task_row *task, uint32_t parents)
{
    return (struct likeness){{id_map_pair(task->thread, task->type),
                              id_map_pair(task->track, task->fiber),
                              id_map_pair(parents, task->group)}};
}

static void recall_classes(const struct walk *walk, struct walker *walker,
                           const struct pass_block *block)
{
    const struct verdict_cache cache = {LIKENESS_WIDTH, walker->cache.entries};
    const struct task_row *tasks = block->scan->rows;
    const uint32_t *parents = walker->parents;
    uint32_t *classes = walker->classes.items;
    const bool is_inside = block->is_inside;
    bool has_unknown = false;
    for (size_t i = 0, count = block->scan->row_count; i < count; i++) {
        bool is_in_range =
            is_inside || annotation_scan_is_in_range(
                             walk->scan, profile_part_time(block->scan->part, tasks[i].start_ns));
        const struct likeness likeness = likeness_of(&tasks[i], parents ? parents[i] : 0);
        classes[i] = is_in_range ? verdict_cache_get(&cache, likeness.numbers) : 0;
        has_unknown |= classes[i] == VERDICT_UNKNOWN;
    }
    walker->has_unknown = has_unknown;
}

static void recall_block(void *context, const struct pass_block *block)
{
    struct walk *walk = context;
    struct walker *walker = &walk->walkers[block->worker];
    if (!walker->cache.entries)
        walker->cache = verdict_cache_for(LIKENESS_WIDTH);
    VEC_RESERVE(&walker->classes, block->scan->row_count);
    walker->is_traced = true;
    if (walk->scan->options & SCAN_WITH_INDEX) {
        block_lineages_start(&walker->lineages, block->scan);
        walker->parents = walker->lineages.of_parents.items;
        walker->is_traced = block_lineages_trace(&walker->lineages, &walk->index, NULL);
    }
    if (walker->is_traced)
        recall_classes(walk, walker, block);
}

static uint32_t decide(struct walk *walk, struct walker *walker, const struct profile_scan *block,
                       size_t row)
{
    const struct task_row *task = (const struct task_row *)block->rows + row;
    uint32_t parents = walker->parents ? walker->parents[row] : 0;
    const struct likeness likeness = likeness_of(task, parents);
    uint32_t found = verdict_cache_get(&walker->cache, likeness.numbers);
    if (found != VERDICT_UNKNOWN)
        return found;
    found = annotation_scan_move_to_task(walk->scan, block->part, task, parents) &&
            annotation_scan_passes_filters(walk->scan);
    if (found && walk->classifier.classify)
        found = walk->classifier.classify(walk->classifier.context, &walk->scan->at);
    if (walk->goes_by_likeness)
        verdict_cache_put(&walker->cache, likeness.numbers, found);
    return found;
}

static void take_block(void *context, const struct pass_block *block)
{
    struct walk *walk = context;
    struct walker *walker = &walk->walkers[block->worker];
    if (!walker->is_traced) {
        block_lineages_trace(&walker->lineages, &walk->index, &walk->scan->types);
        recall_classes(walk, walker, block);
    }
    uint32_t *classes = walker->classes.items;
    size_t count = block->scan->row_count, kept_count = 0;
    /* The scan is not shown the rows outside the range, but their parents rank too. */
    for (size_t i = 0; walker->parents && !block->is_inside && i < count; i++)
        task_types_meet_parent(&walk->scan->types, walker->parents[i]);
    for (size_t i = 0; walker->has_unknown && i < count; i++) {
        if (classes[i] == VERDICT_UNKNOWN)
            classes[i] = decide(walk, walker, block->scan, i);
    }
    for (size_t i = 0; i < count; i++)
        kept_count += classes[i] != 0;
    walk->scan->kept_count += kept_count;
    walk->taker.take(walk->taker.context, block, classes);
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
        columns |= COLUMN_OF(task, id) | COLUMN_OF(task, parent);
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
        block_lineages_release(&walk.walkers[i].lineages);
    }
    trust_warn_of_damage(&scan->blocks, scan->report);
    annotation_scan_finish(scan);
}
