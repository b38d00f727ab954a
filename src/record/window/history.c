#include "record/window/history.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/os_thread.h"
#include "record/window/lasting_metadata.h"
#include "record/window/local_ids.h"
#include "store/counter_levels.h"
#include "store/held_blocks.h"

/* The events of one batch. */
struct period {
    struct period *next;
    struct held_blocks blocks;
    struct counter_levels counters;
    uint64_t statistics[STATISTIC_COUNT]; /* As they stood at its end. */
};

struct history {
    struct os_monitor *monitor;
    uint64_t length_ns, limit_bytes, held_bytes;
    struct held_blocks lasting;
    struct lasting_metadata metadata;
    struct counter_levels dropped_counters;
    struct period *oldest, *newest;
    uint64_t period_count, dropped_count;
    uint64_t statistics[STATISTIC_COUNT], dropped_statistics[STATISTIC_COUNT];
    bool is_stated[STATISTIC_COUNT];
    struct local_ids local_ids;
    struct column_codec codec;
};

struct history *history_create(uint64_t length_ns, uint64_t limit_bytes)
{
    struct history *history = MEMORY_NEW(struct history);
    history->monitor = os_monitor_create();
    history->length_ns = length_ns;
    history->limit_bytes = limit_bytes;
    return history;
}

static void drop_oldest(struct history *history)
{
    struct period *period = history->oldest;
    history->oldest = period->next;
    history->held_bytes -= period->blocks.bytes.length;
    history->dropped_count++;
    memcpy(history->dropped_statistics, period->statistics, sizeof period->statistics);
    counter_levels_note(&history->dropped_counters, period->counters.rows.items,
                        period->counters.rows.count);
    counter_levels_release(&period->counters);
    held_blocks_release(&period->blocks);
    free(period);
}

void history_destroy(struct history *history)
{
    if (!history)
        return;
    while (history->oldest)
        drop_oldest(history);
    held_blocks_release(&history->lasting);
    lasting_metadata_release(&history->metadata);
    counter_levels_release(&history->dropped_counters);
    local_ids_release(&history->local_ids);
    column_codec_release(&history->codec);
    os_monitor_destroy(history->monitor);
    free(history);
}

static void note_statistics(struct history *history, struct store_batch *batch)
{
    size_t count = 0;
    const struct statistic_row *rows = store_batch_rows(batch, TABLE_STATISTICS, &count);
    for (size_t i = 0; i < count; i++) {
        for (enum statistic at = 0; at < STATISTIC_COUNT; at++) {
            if (strcmp(rows[i].name, schema_statistic_names[at]) != 0)
                continue;
            history->statistics[at] = rows[i].value;
            history->is_stated[at] = true;
        }
    }
    store_batch_drop(batch, TABLE_STATISTICS);
}

static uint64_t wanted_from_ns(const struct history *history)
{
    uint64_t end_ns = history->statistics[STATISTIC_END_NS];
    return MAX(end_ns - MIN(end_ns, history->length_ns), history->statistics[STATISTIC_START_NS]);
}

static bool ages(enum table table)
{
    return schema_tables[table].kind == TABLE_KIND_EVENTS || local_ids_concern(table) ||
           table == TABLE_LOSSES;
}

void history_hold(struct history *history, struct store_batch *batch)
{
    os_monitor_lock(history->monitor);
    note_statistics(history, batch);
    local_ids_apply(&history->local_ids, batch, history->statistics[STATISTIC_END_NS]);
    lasting_metadata_note(&history->metadata, batch, history->period_count++);

    struct period *period = MEMORY_NEW(struct period);
    memcpy(period->statistics, history->statistics, sizeof period->statistics);
    size_t value_count = 0;
    const void *values = store_batch_rows(batch, TABLE_COUNTER_VALUES, &value_count);
    counter_levels_note(&period->counters, values, value_count);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        held_blocks_add(ages(table) ? &period->blocks : &history->lasting, &history->codec, batch,
                        table);
    history->held_bytes += period->blocks.bytes.length;
    *(history->oldest ? &history->newest->next : &history->oldest) = period;
    history->newest = period;

    while (history->oldest != period &&
           (history->oldest->statistics[STATISTIC_END_NS] < wanted_from_ns(history) ||
            history->held_bytes > history->limit_bytes))
        drop_oldest(history);
    os_monitor_unlock(history->monitor);
}

/* A lost record stays in the count, as a name that it would have brought stays missing. */
static bool counts_events(enum statistic statistic)
{
    return statistic == STATISTIC_THROTTLES || statistic == STATISTIC_LOST_ANNOTATIONS ||
           statistic == STATISTIC_STRAY_ENDS || statistic == STATISTIC_UNENDED_TASKS ||
           statistic == STATISTIC_NULL_HANDLES || statistic == STATISTIC_DISPLACED_NS;
}

static struct error *write_lasting(const struct history *history, struct store_writer *writer)
{
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    VEC_EACH(block, &history->lasting.list)
        TRY(held_blocks_write(&history->lasting, block, writer));
    for (enum statistic at = 0; at < STATISTIC_COUNT; at++) {
        uint64_t dropped = counts_events(at) ? history->dropped_statistics[at] : 0;
        if (history->is_stated[at] && at != STATISTIC_FINISHED)
            store_batch_set_statistic(batch, at, history->statistics[at] - dropped);
    }
    lasting_metadata_add_rows(&history->metadata, history->dropped_count, batch);
    VEC_EACH(value, &history->dropped_counters.rows)
        store_batch_add(batch, TABLE_COUNTER_VALUES, value);
    return store_writer_commit(writer, batch);
}

/* `counts` has the rows so far of the tables with local ids. */
static struct error *write_period(const struct period *period, uint32_t counts[TABLE_COUNT],
                                  struct store_writer *writer)
{
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    CLEANUP(column_reader_release) struct column_reader reader = {0};
    VEC_EACH(block, &period->blocks.list) {
        enum table table = schema_find_table(block->name);
        if (!local_ids_concern(table)) {
            TRY(held_blocks_write(&period->blocks, block, writer));
            continue;
        }
        void *rows = store_batch_append(batch, table, block->row_count);
        TRY(held_blocks_decode(&period->blocks, block, &reader, rows));
        local_ids_shift(table, rows, block->row_count, counts);
    }
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        size_t count = 0;
        store_batch_rows(batch, table, &count);
        counts[table] += (uint32_t)count;
    }
    return store_writer_commit(writer, batch);
}

static struct error *write_all(const struct history *history, struct history_copy *out)
{
    CLEANUP(store_writer_cleanup) struct store_writer *writer = NULL;
    TRY(store_writer_create(out->file, &writer));
    TRY(write_lasting(history, writer));
    uint32_t counts[TABLE_COUNT] = {0};
    for (const struct period *period = history->oldest; period; period = period->next)
        TRY(write_period(period, counts, writer));
    out->from_ns = MAX(wanted_from_ns(history), history->dropped_statistics[STATISTIC_END_NS]);
    out->is_shortened = out->from_ns > wanted_from_ns(history);
    return store_writer_finish(writer);
}

struct error *history_copy(struct history *history, struct history_copy *out)
{
    TRY(os_output_create_scratch(&out->file));
    os_monitor_lock(history->monitor);
    struct error *error = write_all(history, out);
    os_monitor_unlock(history->monitor);
    return error ? error : store_reader_open(os_output_path(out->file), &out->reader);
}

void history_copy_release(struct history_copy *copy)
{
    store_reader_close(copy->reader);
    os_output_close(copy->file);
}
