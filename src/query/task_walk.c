#include "query/task_walk.h"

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
};

struct walk {
    struct annotation_scan *scan;
    struct task_classifier classifier;
    struct task_taker taker;
    bool goes_by_likeness;
    struct walker walkers[BLOCK_PASS_WORKER_LIMIT];
};

struct likeness {
    uint64_t numbers[LIKENESS_WIDTH];
};

static struct likeness likeness_of(const struct task_row *task)
{
    return (struct likeness){{id_map_pair(task->thread, task->type),
                              id_map_pair(task->track, task->fiber), task->group}};
}

static uint32_t recall(const struct walker *walker, const struct task_row *task)
{
    const struct verdict_cache cache = {LIKENESS_WIDTH, walker->cache.entries};
    return verdict_cache_get(&cache, likeness_of(task).numbers);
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
    uint32_t *classes = walker->classes.items;
    bool has_unknown = false;
    for (size_t i = 0; i < count; i++) {
        bool is_in_range = block->is_inside ||
                           annotation_scan_is_in_range(
                               walk->scan, profile_part_time(block->scan->part, tasks[i].start_ns));
        classes[i] = is_in_range ? recall(walker, &tasks[i]) : 0;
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
        verdict_cache_put(&walker->cache, likeness_of(task).numbers, found);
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

static bool can_go_by_likeness(const struct annotation_scan *scan,
                               const struct task_classifier *classifier)
{
    unsigned flags = scan->options & SCAN_WITH_INDEX ? 0 : KEY_SAME_FOR_LIKE_TASKS;
    VEC_EACH(filter, &scan->filters)
        flags &= filter->use.key->flags;
    for (size_t i = 0; i < classifier->use_count; i++)
        flags &= classifier->uses[i].key->flags;
    return flags != 0;
}

void task_walk_run(struct annotation_scan *scan, struct task_classifier classifier,
                   struct task_taker taker)
{
    struct walk walk = {scan, classifier, taker,
                        .goes_by_likeness = can_go_by_likeness(scan, &classifier)};
    if (walk.goes_by_likeness)
        scan->blocks.columns =
            column_set_join(taker.columns, COLUMN_OF(task, type) | COLUMN_OF(task, thread) |
                                               COLUMN_OF(task, fiber) | COLUMN_OF(task, track) |
                                               COLUMN_OF(task, group));
    block_pass_run(&scan->blocks,
                   &(struct block_steps){recall_block, take_block, .context = &walk});
    for (size_t i = 0; i < COUNT_OF(walk.walkers); i++) {
        vec_release(&walk.walkers[i].classes);
        verdict_cache_release(&walk.walkers[i].cache);
    }
    trust_warn_of_damage(&scan->blocks, scan->report);
    annotation_scan_finish(scan);
}
