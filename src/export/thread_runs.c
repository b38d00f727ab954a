#include "export/thread_runs.h"

#include "base/key_sort.h"
#include "query/dataset/sample_picker.h"
#include "query/waits/wait_rows.h"

enum {
    BATCH_SAMPLE_COUNT = 1 << 20
};

struct batcher {
    const struct export_job *job;
    struct stack_tree *tree;
    thread_run_visitor *visit;
    void *context;
    struct sample_picker picker;
    VEC(struct timed_sample) batch;
    VEC(struct sample_row) converted;
    bool has_overflowed;
};

static void batcher_release(struct batcher *batcher)
{
    sample_picker_release(&batcher->picker);
    vec_release(&batcher->batch);
    vec_release(&batcher->converted);
}

static void hand_over(struct batcher *batcher)
{
    VEC_SORT_BY_KEY(&batcher->batch);
    VEC_EACH(sample, &batcher->batch)
        sample->sort_key = sample->thread;
    VEC_SORT_BY_KEY(&batcher->batch);
    for (size_t first = 0, end = 0; first < batcher->batch.count; first = end) {
        const struct timed_sample *samples = batcher->batch.items + first;
        end = VEC_COUNT_UP_TO(&batcher->batch, samples->thread);
        batcher->visit(batcher->context,
                       &(struct thread_run){samples, end - first, batcher->has_overflowed});
    }
    batcher->batch.count = 0;
}

static void offer(struct batcher *batcher, const struct profile_part *part,
                  const struct sample_row *row)
{
    struct picked_sample picked;
    if ((!batcher->job->is_weighted && !sample_was_taken(row)) ||
        !sample_picker_pick(&batcher->picker, part, row, &picked))
        return;
    if (batcher->batch.count == BATCH_SAMPLE_COUNT) {
        batcher->has_overflowed = true;
        hand_over(batcher);
    }
    VEC_PUSH(&batcher->batch, (struct timed_sample){
                                  .sort_key = picked.row.time_ns,
                                  .time_ns = picked.row.time_ns,
                                  .weight = picked.row.weight,
                                  .thread = row->thread,
                                  .node = stack_tree_node(batcher->tree, row->stack, picked.skid),
                                  .cpu = wait_sample_state(row) ? SAMPLE_CPU_UNKNOWN : row->cpu,
                                  .was_taken = sample_was_taken(row),
                              });
}

/* The selection has read the same blocks, and warned of damage. */
static void read_source(struct batcher *batcher, const struct row_source *source)
{
    const struct query *query = batcher->job->query;
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {batcher->job->profile, source->table, query->from_ns,
                                .to_ns = query_end_ns(query)};
    while (profile_scan_next(&scan)) {
        const struct sample_row *rows = scan.rows;
        size_t count = scan.row_count;
        if (source->as_samples) {
            VEC_RESERVE(&batcher->converted, count + 1);
            rows = batcher->converted.items;
            count = source->as_samples(query, &scan, batcher->converted.items);
        }
        for (size_t i = 0; i < count; i++)
            offer(batcher, scan.part, &rows[i]);
    }
}

struct error *thread_runs_visit(const struct export_job *job, struct stack_tree *tree,
                                thread_run_visitor *visit, void *context)
{
    CLEANUP(batcher_release) struct batcher batcher = {job, tree, visit, .context = context};
    TRY(sample_picker_start(job->profile, job->query, job->report, &batcher.picker));
    TRY(sample_picker_choose_event(&batcher.picker, job->selection.unit));
    for (const struct row_source *const *source = measure_sources(job->query); *source; source++)
        read_source(&batcher, *source);
    hand_over(&batcher);
    return NULL;
}
