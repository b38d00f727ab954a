/* rows.c: writes a thread's absences: a row for each holder of a long one, and one for many short
 * ones, so that a flood of switches makes few rows. */
#include "base/units.h"
#include "record/waits/state.h"

#define MERGED_BELOW_NS (100 * NS_PER_US)
#define LONGEST_MERGE_NS (2 * NS_PER_MS)

enum {
    MERGE_LIMIT = 16
};

struct merger {
    struct store_batch *batch;
    struct wait_row rows[MERGE_LIMIT];
    size_t count;
};

static void flush(struct merger *merger)
{
    for (size_t i = 0; i < merger->count; i++)
        store_batch_add(merger->batch, TABLE_WAITS, &merger->rows[i]);
    merger->count = 0;
}

static bool are_alike(const struct wait_row *a, const struct wait_row *b)
{
    return a->stack == b->stack && a->reason == b->reason && a->object == b->object &&
           a->holder == b->holder && a->holder_stack == b->holder_stack && a->fiber == b->fiber &&
           a->task_stack == b->task_stack && (a->flags & ~(uint32_t)WAIT_MERGED) == b->flags &&
           !a->count == !b->count;
}

static void merge(struct merger *merger, const struct wait_row *row)
{
    if (merger->count == MERGE_LIMIT ||
        (merger->count && row->start_ns - merger->rows[0].start_ns > LONGEST_MERGE_NS))
        flush(merger);
    for (struct wait_row *sum = merger->rows; sum < merger->rows + merger->count; sum++) {
        if (!are_alike(sum, row))
            continue;
        sum->duration_ns = row->start_ns + row->duration_ns - sum->start_ns;
        sum->wait_ns += row->wait_ns;
        sum->ready_ns += row->ready_ns;
        sum->count += row->count;
        sum->flags |= WAIT_MERGED;
        return;
    }
    merger->rows[merger->count++] = *row;
}

static void write_absence(struct merger *merger, const struct waiting_thread *thread,
                          const struct absence *absence)
{
    uint64_t woken_ns =
        absence->is_blocked ? absence->end_ns - absence->ready_ns : absence->start_ns;
    struct wait_row row = {
        .start_ns = absence->start_ns,
        .count = absence->is_blocked && !absence->is_continued,
        .thread = thread->thread->row.id,
        .stack = absence->cause.stack,
        .reason = absence->cause.reason,
        .object = absence->cause.object,
        .fiber = absence->fiber,
        .task_stack = absence->task_stack,
    };
    bool is_short = absence->end_ns - absence->start_ns < MERGED_BELOW_NS;
    if (!is_short)
        flush(merger);
    for (uint32_t i = 0;; i++) {
        struct hold hold =
            absence->hold_count ? thread->holds.items[absence->first_hold + i] : (struct hold){0};
        bool is_last = i + 1 >= absence->hold_count || hold.end_ns >= woken_ns;
        if (!is_last && hold.end_ns <= row.start_ns)
            continue;
        row.wait_ns = (is_last ? woken_ns : hold.end_ns) - row.start_ns;
        row.ready_ns = is_last ? absence->end_ns - woken_ns : 0;
        row.duration_ns = row.wait_ns + row.ready_ns;
        row.holder = hold.thread;
        row.holder_stack = hold.stack;
        row.flags = hold.flags | (absence->is_estimated ? WAIT_ESTIMATED : 0);
        if (is_short)
            merge(merger, &row);
        else
            store_batch_add(merger->batch, TABLE_WAITS, &row);
        if (is_last)
            return;
        row.start_ns += row.duration_ns;
        row.count = 0;
    }
}

void rows_write(struct waits *waits, const struct waiting_thread *thread)
{
    struct merger merger = {.batch = waits->batch};
    VEC_EACH(absence, &thread->closed) {
        if (!absence->is_left_out && absence->end_ns > absence->start_ns)
            write_absence(&merger, thread, absence);
    }
    flush(&merger);
}
