#include "query/sample_walk.h"

#include <stdlib.h>

#include "base/memory.h"
#include "query/trust.h"
#include "query/verdict_cache.h"

static void use_key(struct sample_walk *walk, const struct key_use *use)
{
    if (!use->key->of_sample)
        return;
    VEC_PUSH(&walk->uses, use);
    walk->has_slow_key |= use->sample_columns == EVERY_COLUMN || walk->query->saves_memory;
}

static bool *find_stacks_that_draw(const struct profile *profile)
{
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    size_t count = profile_count(profile, TABLE_STACKS);
    CLEANUP(memory_cleanup) bool *draws = memory_alloc(count + 1, sizeof *draws);
    bool has_any = false;
    for (size_t id = 1; id <= count; id++)
        has_any |= draws[id] = frame_skid_is_drawn(profile, stacks[id].address);
    return has_any ? TAKE(draws) : NULL;
}

struct error *sample_walk_start(const struct profile *profile, const struct query *query,
                                struct grouping *grouping, struct report *report,
                                struct sample_walk *out)
{
    *out = (struct sample_walk){profile, query, grouping, .report = report};
    TRY(sample_tests_start(profile, query, report, &out->tests));
    VEC_EACH(filter, &out->tests.filters)
        use_key(out, &filter->use);
    for (size_t i = 0; grouping && i < grouping->count; i++)
        use_key(out, &grouping->uses[i]);
    time_classes_start(profile, &query->rules, &out->classes);
    out->forgets_stacks = query->is_beside && grouping && !grouping_has_frame_key(grouping) &&
                          !sample_tests_have_frames(&out->tests);
    out->highest_stack = out->forgets_stacks ? 0 : profile_count(profile, TABLE_STACKS);
    out->corrects =
        !query->is_raw && !out->forgets_stacks && profile_count(profile, TABLE_SKIDS) > 0;
    out->draws_skid = out->corrects ? find_stacks_that_draw(profile) : NULL;
    return NULL;
}

void sample_walk_release(struct sample_walk *walk)
{
    sample_tests_release(&walk->tests);
    time_classes_release(&walk->classes);
    vec_release(&walk->uses);
    free(walk->draws_skid);
}

/* One thread's memory, and its current block. */
struct walker {
    struct sample_row *rows;
    size_t count;
    VEC(struct sample_row) converted;
    VEC(struct sample_mark) marks;
    VEC(uint64_t) raws;      /* For each row, the raw value of each key. */
    VEC(uint32_t) undecided; /* The rows that wait for this thread's turn. */
    struct verdict_cache contexts;
    uint32_t *contexts_by_thread; /* In place of those two, if the keys go by threads alone. */
};

struct walking {
    struct sample_walk *walk;
    const struct row_source *source;
    const struct sample_taker *taker;
    bool follows_calls, goes_by_thread;
    struct walker walkers[BLOCK_PASS_WORKER_LIMIT];
};

static void walking_release(struct walking *walking)
{
    for (size_t i = 0; i < COUNT_OF(walking->walkers); i++) {
        struct walker *walker = &walking->walkers[i];
        vec_release(&walker->converted);
        vec_release(&walker->marks);
        vec_release(&walker->raws);
        vec_release(&walker->undecided);
        verdict_cache_release(&walker->contexts);
        free(walker->contexts_by_thread);
    }
}

static void take_rows(const struct walking *walking, const struct profile_scan *scan,
                      struct walker *walker)
{
    walker->rows = (struct sample_row *)scan->rows;
    walker->count = scan->row_count;
    if (walking->source->as_samples) {
        VEC_RESERVE(&walker->converted, scan->row_count + 1);
        walker->rows = walker->converted.items;
        walker->count = walking->source->as_samples(walking->walk->query, scan, walker->rows);
    }
    walker->marks.count = walker->undecided.count = 0;
    VEC_EXTEND(&walker->marks, walker->count);
}

static void draw_skids(const struct sample_walk *walk, struct walker *walker)
{
    for (size_t i = 0; i < walker->count; i++) {
        if (walk->draws_skid[walker->rows[i].stack])
            walker->marks.items[i].drawn_skid = frame_choose_skid(walk->profile, &walker->rows[i]);
    }
}

static void drop_outside_range(const struct query *query, struct walker *walker)
{
    for (size_t i = 0; i < walker->count; i++) {
        uint64_t time_ns = walker->rows[i].time_ns;
        if (time_ns < query->from_ns || time_ns >= query_end_ns(query))
            walker->marks.items[i].context = SAMPLE_DROPPED;
    }
}

static void find_raws(const struct sample_walk *walk, struct walker *walker)
{
    size_t width = walk->uses.count;
    VEC_RESERVE(&walker->raws, walker->count * width);
    for (size_t k = 0; k < width; k++) {
        const struct key_use *use = walk->uses.items[k];
        __auto_type of_sample = use->key->of_sample;
        for (size_t i = 0; i < walker->count; i++)
            walker->raws.items[i * width + k] = of_sample(use, &walker->rows[i]);
    }
}

static void recall_contexts(const struct sample_walk *walk, struct walker *walker)
{
    if (!walker->contexts.entries)
        walker->contexts = verdict_cache_for(walk->uses.count);
    find_raws(walk, walker);
    const struct verdict_cache cache = walker->contexts;
    for (uint32_t i = 0; i < walker->count; i++) {
        uint32_t *context = &walker->marks.items[i].context;
        if (*context != SAMPLE_DROPPED)
            *context = verdict_cache_get(&cache, &walker->raws.items[i * cache.width]);
        if (*context == VERDICT_UNKNOWN)
            VEC_PUSH(&walker->undecided, i);
    }
}

/* The commonest grouping, at a quarter of the cost. */
static void recall_contexts_by_thread(const struct sample_walk *walk, struct walker *walker)
{
    if (!walker->contexts_by_thread) {
        size_t count = (size_t)profile_count(walk->profile, TABLE_THREADS) + 1;
        walker->contexts_by_thread = memory_alloc(count, sizeof(uint32_t));
        for (size_t thread = 0; thread < count; thread++)
            walker->contexts_by_thread[thread] = VERDICT_UNKNOWN;
    }
    const uint32_t *known = walker->contexts_by_thread;
    const struct sample_row *rows = walker->rows;
    struct sample_mark *marks = walker->marks.items;
    for (size_t i = 0, count = walker->count; i < count; i++) {
        if (marks[i].context != SAMPLE_DROPPED &&
            (marks[i].context = known[rows[i].thread]) == VERDICT_UNKNOWN)
            VEC_PUSH(&walker->undecided, (uint32_t)i);
    }
}

static void mark_block(void *context, const struct pass_block *block)
{
    struct walking *walking = context;
    const struct sample_walk *walk = walking->walk;
    struct walker *walker = &walking->walkers[block->worker];
    const struct profile_scan *scan = block->scan;
    take_rows(walking, scan, walker);
    if (walk->draws_skid)
        draw_skids(walk, walker);
    if (scan->columns == EVERY_COLUMN || scan->columns & COLUMN_OF(sample, time_ns)) {
        for (size_t i = 0; i < walker->count; i++)
            walker->rows[i].time_ns = profile_part_time(scan->part, walker->rows[i].time_ns);
    }
    if (!walking->source->as_samples && (!block->is_inside || walking->follows_calls))
        drop_outside_range(walk->query, walker);
    if (walking->goes_by_thread)
        recall_contexts_by_thread(walk, walker);
    else if (walk->uses.count > 0 && !walk->has_slow_key)
        recall_contexts(walk, walker);
}

static uint32_t decide(struct sample_walk *walk, const struct sample_row *sample)
{
    if (!sample_tests_keep(&walk->tests, sample))
        return SAMPLE_DROPPED;
    return walk->grouping ? grouping_context(walk->grouping, sample) : 0;
}

static uint32_t decide_once(struct sample_walk *walk, struct walker *walker, size_t row)
{
    const struct sample_row *sample = &walker->rows[row];
    if (walker->contexts_by_thread) {
        uint32_t *known = &walker->contexts_by_thread[sample->thread];
        return *known == VERDICT_UNKNOWN ? *known = decide(walk, sample) : *known;
    }
    const uint64_t *raws = &walker->raws.items[row * walk->uses.count];
    uint32_t context = verdict_cache_get(&walker->contexts, raws);
    if (context == VERDICT_UNKNOWN)
        verdict_cache_put(&walker->contexts, raws, context = decide(walk, sample));
    return context;
}

static void hand_over(void *context, const struct pass_block *block)
{
    const struct walking *walking = context;
    const struct walker *walker = &walking->walkers[block->worker];
    for (size_t i = 0; walking->walk->forgets_stacks && i < walker->count; i++) {
        struct sample_mark *mark = &walker->marks.items[i];
        mark->kernel_class =
            sample_walk_class(walking->walk, walker->rows[i].stack, mark->kernel_class);
        walker->rows[i].stack = 0;
    }
    walking->taker->take(walking->taker->context, block->worker,
                         &(struct sample_run){block->scan->part, walking->walk->highest_stack,
                                              walking->source->table, walker->rows,
                                              walker->marks.items, walker->count});
}

static void decide_block(void *context, const struct pass_block *block)
{
    struct walking *walking = context;
    struct sample_walk *walk = walking->walk;
    struct walker *walker = &walking->walkers[block->worker];
    struct sample_mark *marks = walker->marks.items;
    for (size_t i = 0; walking->follows_calls && i < walker->count; i++)
        marks[i].kernel_class = time_classes_follow(&walk->classes, &walker->rows[i]);
    for (size_t i = 0; walk->has_slow_key && i < walker->count; i++) {
        if (marks[i].context != SAMPLE_DROPPED)
            marks[i].context = decide(walk, &walker->rows[i]);
    }
    VEC_EACH(row, &walker->undecided)
        marks[*row].context = decide_once(walk, walker, *row);
    if (walking->taker->needs_order)
        hand_over(context, block);
}

static column_set columns_to_read(const struct walking *walking)
{
    const struct sample_walk *walk = walking->walk;
    column_set columns = walking->source->as_samples ? EVERY_COLUMN : walking->taker->columns;
    VEC_EACH(use, &walk->uses)
        columns = column_set_join(columns, (*use)->sample_columns);
    if (walk->draws_skid || walking->follows_calls)
        columns = column_set_join(columns, COLUMN_OF(sample, time_ns) | COLUMN_OF(sample, thread));
    return columns;
}

static bool goes_by_thread(const struct sample_walk *walk)
{
    VEC_EACH(use, &walk->uses) {
        if ((*use)->sample_columns != COLUMN_OF(sample, thread))
            return false;
    }
    return walk->uses.count > 0 && !walk->has_slow_key;
}

void sample_walk_run(struct sample_walk *walk, const struct row_source *source,
                     const struct sample_taker *taker)
{
    CLEANUP(walking_release)
    struct walking walking = {walk, source, taker,
                              .follows_calls = !source->as_samples && walk->classes.latest_calls,
                              .goes_by_thread = goes_by_thread(walk)};
    uint64_t from_ns = walk->query->from_ns;
    if (walking.follows_calls)
        from_ns -= MIN(from_ns, SYSTEM_CALL_MEMORY_NS);
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {walk->profile, source->table, from_ns, query_end_ns(walk->query),
                                .columns = columns_to_read(&walking)};
    bool takes_turns = walk->uses.count > 0 || walking.follows_calls || taker->needs_order;
    block_pass_run(&scan, &(struct block_steps){mark_block, takes_turns ? decide_block : NULL,
                                                taker->needs_order ? NULL : hand_over,
                                                .context = &walking});
    trust_warn_of_damage(&scan, walk->report);
}
