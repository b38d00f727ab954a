#include "store/excerpt.h"

#include "base/id_map.h"
#include "base/units.h"
#include "store/counter_levels.h"
#include "store/row_picker.h"
#include "store/task_lanes.h"

#define COMMIT_BYTES (2 * MIB)

struct excerpt {
    struct row_picker picker;
    struct store_writer *writer;
    uint64_t from_ns, cut_count;
    struct id_map lanes;
    VEC(uint64_t) busy_ns; /* By lane: how long its tasks so far took. */
};

static void excerpt_release(struct excerpt *excerpt)
{
    store_batch_destroy(excerpt->picker.batch);
    row_picker_release(&excerpt->picker);
    id_map_release(&excerpt->lanes);
    vec_release(&excerpt->busy_ns);
}

/* False if nothing of the span is left. */
static bool cut_span(struct excerpt *excerpt, uint64_t *start_ns, uint64_t *duration_ns,
                     uint32_t *flags)
{
    if (*start_ns >= excerpt->from_ns)
        return true;
    if (*duration_ns <= excerpt->from_ns - *start_ns)
        return false;
    *duration_ns -= excerpt->from_ns - *start_ns;
    *start_ns = excerpt->from_ns;
    *flags |= TASK_BEGUN_EARLIER;
    excerpt->cut_count++;
    return true;
}

static uint64_t *lane_busy_ns(struct excerpt *excerpt, uint64_t key)
{
    uint32_t lane = id_map_intern(&excerpt->lanes, key);
    VEC_EXTEND(&excerpt->busy_ns, (size_t)lane + 1);
    return &excerpt->busy_ns.items[lane];
}

/* Tasks come as they end. One that is cut is the first of its lane, so it holds all before it in
 * the lane below. */
static bool keep_task(struct excerpt *excerpt, struct task_row *task)
{
    if (!cut_span(excerpt, &task->start_ns, &task->duration_ns, &task->flags))
        return false;
    uint32_t depth = task_depth(task);
    if (task->flags & TASK_BEGUN_EARLIER) {
        if (depth && depth < TASK_DEPTH_LIMIT)
            task->nested_ns = *lane_busy_ns(excerpt, task_lane_key(task) + 1);
        task->nested_ns = MIN(task->nested_ns, task->duration_ns);
    }
    if (depth)
        *lane_busy_ns(excerpt, task_lane_key(task)) += task->duration_ns;
    return true;
}

/* A wait is blocked first, and then ready. Nothing says where the parts of a merged one lie. */
static bool keep_wait(uint64_t from_ns, struct wait_row *wait)
{
    if (wait->start_ns >= from_ns)
        return true;
    uint64_t early_ns = from_ns - wait->start_ns;
    if (wait->flags & WAIT_MERGED || wait->duration_ns <= early_ns)
        return false;
    wait->start_ns = from_ns;
    wait->duration_ns -= early_ns;
    wait->wait_ns -= MIN(wait->wait_ns, early_ns);
    wait->ready_ns = MIN(wait->ready_ns, wait->duration_ns);
    wait->count = 0;
    return true;
}

/* What describes the program, a thread or the like holds on, however long ago it was said. */
static bool keep_metadata(const struct excerpt *excerpt, struct metadata_row *row)
{
    if (row->scope == SCOPE_TASK)
        return row->time_ns >= excerpt->from_ns;
    row->time_ns = MAX(row->time_ns, excerpt->from_ns);
    if (row->scope != SCOPE_PROCESS && row->scope != SCOPE_THREAD)
        return true;
    row->owner = row_picker_find(
        &excerpt->picker, row->scope == SCOPE_THREAD ? TABLE_THREADS : TABLE_PROCESSES, row->owner);
    return row->owner != 0;
}

static bool keep_event(struct excerpt *excerpt, enum table table, union any_row *row)
{
    switch (table) {
    case TABLE_SAMPLES: /* What a counter saw beyond its samples is of the whole run. */
        return row->sample.time_ns >= excerpt->from_ns && !(row->sample.flags & SAMPLE_COUNT_ONLY);
    case TABLE_TASKS:
        return keep_task(excerpt, &row->task);
    case TABLE_FRAMES:
        return cut_span(excerpt, &row->frame.start_ns, &row->frame.duration_ns, &row->frame.flags);
    case TABLE_WAITS:
        return keep_wait(excerpt->from_ns, &row->wait);
    case TABLE_METADATA:
        return keep_metadata(excerpt, &row->metadata);
    default:
        return schema_get_number(&schema_tables[table].columns[0], row) >= excerpt->from_ns;
    }
}

static struct error *commit(struct excerpt *excerpt)
{
    TRY(store_writer_commit(excerpt->writer, excerpt->picker.batch));
    store_batch_clear(excerpt->picker.batch);
    return NULL;
}

static struct error *copy_events(struct excerpt *excerpt, enum table table)
{
    const struct store_reader *source = excerpt->picker.source;
    CLEANUP(store_scratch_release) struct store_scratch scratch = {0};
    size_t block_count = 0, row_bytes = schema_tables[table].row_bytes;
    const struct store_block *blocks = store_reader_blocks(source, table, &block_count);
    for (size_t i = 0; i < block_count; i++) {
        const void *rows = NULL;
        TRY(store_reader_read_block(source, &blocks[i], &scratch, &rows));
        for (size_t at = 0; at < blocks[i].row_count; at++) {
            union any_row row;
            memcpy(&row, (const char *)rows + at * row_bytes, row_bytes);
            if (keep_event(excerpt, table, &row))
                row_picker_add(&excerpt->picker, table, &row);
        }
        if (store_batch_size_bytes(excerpt->picker.batch) >= COMMIT_BYTES)
            TRY(commit(excerpt));
    }
    return NULL;
}

static bool lives_on(const struct excerpt *excerpt, uint64_t end_ns)
{
    return !end_ns || end_ns > excerpt->from_ns;
}

/* The counters of living processes start with the values that they had by then. */
static struct error *carry_counters(struct excerpt *excerpt)
{
    struct row_picker *picker = &excerpt->picker;
    CLEANUP(counter_levels_release) struct counter_levels levels = {0};
    CLEANUP(store_scratch_release) struct store_scratch scratch = {0};
    size_t block_count = 0;
    const struct store_block *blocks =
        store_reader_blocks(picker->source, TABLE_COUNTER_VALUES, &block_count);
    for (size_t i = 0; i < block_count; i++) {
        const void *rows = NULL;
        TRY(store_reader_read_block(picker->source, &blocks[i], &scratch, &rows));
        const struct counter_value_row *values = rows;
        for (size_t at = 0; at < blocks[i].row_count; at++) {
            if (values[at].time_ns < excerpt->from_ns)
                counter_levels_note(&levels, &values[at], 1);
        }
    }
    const struct counter_row *counters = store_reader_rows(picker->source, TABLE_COUNTERS);
    const struct process_row *processes = store_reader_rows(picker->source, TABLE_PROCESSES);
    VEC_EACH(value, &levels.rows) {
        if (!lives_on(excerpt, processes[counters[value->counter].process].end_ns))
            continue;
        value->time_ns = excerpt->from_ns;
        if (!row_picker_find(picker, TABLE_THREADS, value->thread))
            value->thread = 0;
        row_picker_add(picker, TABLE_COUNTER_VALUES, value);
    }
    return NULL;
}

/* Also one that only waited has its place. */
static void pick_living_threads(struct excerpt *excerpt)
{
    const struct thread_row *threads = store_reader_rows(excerpt->picker.source, TABLE_THREADS);
    for (uint32_t id = 1; id <= store_reader_count(excerpt->picker.source, TABLE_THREADS); id++) {
        if (lives_on(excerpt, threads[id].end_ns))
            row_picker_pick(&excerpt->picker, TABLE_THREADS, id);
    }
}

/* Of a KEYED table, only the rows that extend a copied one. */
static void copy_rows(struct row_picker *picker, enum table table)
{
    const struct schema_table *schema = &schema_tables[table];
    const char *rows = store_reader_rows(picker->source, table);
    for (size_t id = 1; id <= store_reader_count(picker->source, table); id++) {
        const char *row = rows + id * schema->row_bytes;
        if (schema->kind == TABLE_KIND_LIST ||
            row_picker_find(picker, schema->columns[0].target,
                            schema_get_number(&schema->columns[0], row)))
            row_picker_add(picker, table, row);
    }
}

static void copy_losses(const struct excerpt *excerpt)
{
    const struct row_picker *picker = &excerpt->picker;
    const struct loss_row *losses = store_reader_rows(picker->source, TABLE_LOSSES);
    uint64_t lost_count = 0;
    for (size_t id = 1; id <= store_reader_count(picker->source, TABLE_LOSSES); id++) {
        struct loss_row loss = losses[id];
        if (loss.end_ns < excerpt->from_ns)
            continue;
        loss.start_ns = MAX(loss.start_ns, excerpt->from_ns);
        lost_count += loss.count;
        store_batch_add(picker->batch, TABLE_LOSSES, &loss);
    }
    store_batch_set_statistic(picker->batch, STATISTIC_LOST_SAMPLES, lost_count);
}

static void copy_pauses(const struct excerpt *excerpt)
{
    const struct row_picker *picker = &excerpt->picker;
    const struct pause_row *pauses = store_reader_rows(picker->source, TABLE_PAUSES);
    size_t count = store_reader_count(picker->source, TABLE_PAUSES);
    uint64_t paused_ns = 0, last_ns = store_reader_statistic(picker->source, STATISTIC_END_NS);
    for (size_t id = 1; id <= count; id++) {
        uint64_t start_ns = MAX(pauses[id].time_ns, excerpt->from_ns);
        uint64_t end_ns = id < count ? pauses[id + 1].time_ns : last_ns;
        if (!pauses[id].is_paused || end_ns <= start_ns)
            continue;
        paused_ns += end_ns - start_ns;
        store_batch_add(picker->batch, TABLE_PAUSES, &(struct pause_row){start_ns, true});
        if (id < count)
            store_batch_add(picker->batch, TABLE_PAUSES, &(struct pause_row){end_ns, false});
    }
    store_batch_set_statistic(picker->batch, STATISTIC_PAUSED_NS, paused_ns);
}

static void restate_statistics(const struct excerpt *excerpt)
{
    const struct row_picker *picker = &excerpt->picker;
    uint64_t earlier_ns =
        excerpt->from_ns - store_reader_statistic(picker->source, STATISTIC_START_NS);
    store_batch_set_statistic(picker->batch, STATISTIC_START_NS, excerpt->from_ns);
    store_batch_set_statistic(picker->batch, STATISTIC_EARLIER_NS, earlier_ns);
    store_batch_set_statistic(picker->batch, STATISTIC_CUT_TASKS, excerpt->cut_count);
}

/* The reader applies restacks, and the writer outlines tasks anew. */
static bool is_copied_as_it_is(enum table table)
{
    return !row_picker_thins(table) && table != TABLE_RESTACKS && table != TABLE_TASK_BLOCKS &&
           table != TABLE_TASK_RUNS && !schema_holds_sums(table) && table != TABLE_LOSSES &&
           table != TABLE_PAUSES;
}

struct error *store_excerpt(const struct store_reader *source, uint64_t from_ns,
                            struct store_writer *writer)
{
    CLEANUP(excerpt_release)
    struct excerpt excerpt = {
        .picker = {source, store_batch_create(), from_ns}, .writer = writer, .from_ns = from_ns};
    pick_living_threads(&excerpt);
    /* Lists come first, as a commit may refer only to what is committed with it or before. */
    static const enum table_kind kinds[] = {TABLE_KIND_LIST, TABLE_KIND_EVENTS, TABLE_KIND_KEYED};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        for (enum table table = 0; table < TABLE_COUNT; table++) {
            if (schema_tables[table].kind != kinds[i] || !is_copied_as_it_is(table))
                continue;
            if (table == TABLE_COUNTER_VALUES)
                TRY(carry_counters(&excerpt));
            if (kinds[i] == TABLE_KIND_EVENTS)
                TRY(copy_events(&excerpt, table));
            else
                copy_rows(&excerpt.picker, table);
        }
    }
    copy_losses(&excerpt);
    copy_pauses(&excerpt);
    restate_statistics(&excerpt);
    /* A file that is cut before this commit lacks rows. */
    store_batch_set_statistic(excerpt.picker.batch, STATISTIC_FINISHED, 1);
    return commit(&excerpt);
}
