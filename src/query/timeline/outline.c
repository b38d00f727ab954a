#include "query/timeline/outline.h"

#include "base/key_sort.h"
#include "profile/block_pass.h"
#include "query/annotations/annotation.h"
#include "query/annotations/annotation_facts.h"
#include "query/timeline/task_tracks.h"

enum {
    /* A task without a run takes a chunk of its own, which is several times a packed span. */
    LEAST_TASKS_PER_LOOSE_ONE = 8
};

struct loader {
    struct timeline *timeline;
    struct task_tracks finder;
    bool *lacks_runs; /* By block of TASKS. */
    bool must_be_in_order, has_failed;
};

static void loader_release(struct loader *loader)
{
    task_tracks_release(&loader->finder);
    memory_cleanup(&loader->lacks_runs);
}

/* False if too many tasks have no run. */
static bool survey_blocks(struct loader *loader)
{
    const struct profile *profile = loader->timeline->profile;
    const struct task_block_row *rows = annotation_facts_task_blocks(profile);
    if (!rows)
        return false;
    size_t count = profile_count(profile, TABLE_TASK_BLOCKS);
    loader->lacks_runs = memory_alloc(count, sizeof(bool));
    struct profile_scan scan = {profile, TABLE_TASKS, .to_ns = UINT64_MAX};
    uint64_t task_count = 0, loose_count = 0;
    for (size_t number = 0; number < count; number++) {
        const struct task_block_row *row = &rows[number];
        profile_scan_peek(&scan, number);
        uint64_t id_base = annotation_id_base(profile, scan.part);
        id_ranges_set(&loader->timeline->id_ranges, TABLE_TASKS, number, id_base + row->lowest_id,
                      id_base + row->highest_id);
        loader->lacks_runs[number] = row->run_count == 0;
        task_count += scan.block->row_count;
        loose_count += row->run_count ? 0 : scan.block->row_count;
    }
    return loose_count <= task_count / LEAST_TASKS_PER_LOOSE_ONE;
}

/* Until finish_lane(), the chunks are in the order in which they came. */
static void add_chunk(struct loader *loader, struct lane_stack *stack, size_t depth,
                      const struct lane_chunk *chunk)
{
    if (depth > LANE_LIMIT) {
        stack->hidden_count += chunk->whole.count;
        return;
    }
    if (depth > stack->lanes.count)
        VEC_EXTEND(&stack->lanes, depth);
    struct lane *lane = &stack->lanes.items[depth - 1];
    size_t count = lane->chunks.count;
    loader->has_failed |=
        loader->must_be_in_order && count > 0 &&
        chunk->whole.span.start_ns < lane->chunks.items[count - 1].whole.span.end_ns;
    lane->is_outline = true;
    if (chunk->whole.count > 1) {
        lane->widest_ns =
            MAX(lane->widest_ns, chunk->whole.span.end_ns - chunk->whole.span.start_ns);
        lane->longest_ns = MAX(lane->longest_ns, chunk->whole.longest_ns);
    }
    VEC_PUSH(&lane->chunks, *chunk);
    stack->count += chunk->whole.count;
}

static void add_run(struct loader *loader, const struct profile_scan *scan,
                    const struct task_run_row *run)
{
    const struct task_row longest = {
        .type = run->type, .thread = run->thread, .fiber = run->fiber, .track = run->track};
    struct track *track = task_tracks_need(&loader->finder, &longest);
    if (!track)
        return;
    struct lane_span span = timeline_span(scan, run->start_ns, run->duration_ns, run->longest_id);
    span.label = loader->timeline->types.first_alike[run->type];
    if (!run->depth)
        lane_stack_hold(&track->spans, &span);
    else if (run->block < store_reader_count(scan->part->reader, TABLE_TASK_BLOCKS))
        add_chunk(
            loader, &track->spans, run->depth,
            &(struct lane_chunk){{span, run->count, run->busy_ns, run->longest_ns},
                                 .block = scan->part->id_bases[TABLE_TASK_BLOCKS] + run->block});
    else
        loader->has_failed = true;
}

static void add_runs(void *loader, const struct pass_block *block)
{
    const struct task_run_row *runs = block->scan->rows;
    for (size_t i = 0; i < block->scan->row_count; i++)
        add_run(loader, block->scan, &runs[i]);
}

static void add_loose_tasks(void *loader, const struct pass_block *block)
{
    const struct task_row *tasks = block->scan->rows;
    uint32_t number = (uint32_t)block->number - block->scan->part->id_bases[TABLE_TASK_BLOCKS];
    for (size_t i = 0; i < block->scan->row_count; i++) {
        struct task_run_row run = task_run_of(&tasks[i], number);
        add_run(loader, block->scan, &run);
    }
}

static void read_table(struct loader *loader, enum table table, struct block_steps steps)
{
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {loader->timeline->profile, table, .to_ns = UINT64_MAX};
    steps.context = loader;
    block_pass_run(&scan, &steps);
    loader->has_failed |= scan.first_damage != NULL;
}

/* False if its chunks overlap, or their blocks are not in order of time. */
static bool finish_lane(struct lane *lane)
{
    VEC_SORT_BY_KEY(&lane->chunks);
    struct lane_chunk *chunks = lane->chunks.items;
    size_t count = lane->chunks.count;
    for (size_t i = 1; i < count; i++) {
        if (chunks[i].whole.span.start_ns < chunks[i - 1].whole.span.end_ns ||
            chunks[i].block < chunks[i - 1].block)
            return false;
    }
    for (size_t i = 0; i < count / 2; i++) {
        struct lane_chunk earlier = chunks[i];
        chunks[i] = chunks[count - 1 - i];
        chunks[count - 1 - i] = earlier;
    }
    return true;
}

bool outline_load(struct timeline *timeline)
{
    CLEANUP(loader_release)
    struct loader loader = {timeline, task_tracks_for(timeline), .must_be_in_order = true};
    if (!survey_blocks(&loader))
        return false;
    read_table(&loader, TABLE_TASK_RUNS, (struct block_steps){.in_turn = add_runs});
    loader.must_be_in_order = false;
    read_table(&loader, TABLE_TASKS,
               (struct block_steps){.in_turn = add_loose_tasks, .is_wanted = loader.lacks_runs});
    VEC_EACH(track, &timeline->tracks.list) {
        loader.has_failed |= track->spans.lanes.count > 0 && track->spans.held.count > 0;
        VEC_EACH(lane, &track->spans.lanes)
            loader.has_failed |= !finish_lane(lane);
    }
    return !loader.has_failed;
}
