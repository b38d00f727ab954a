/* locks_view.c: for each contended mutex, who waited and what its holder was doing meanwhile. */
#include "base/interner.h"
#include "base/memory.h"
#include "query/small_rows.h"
#include "query/view.h"
#include "query/waits/own_code.h"
#include "query/waits/wait_doubts.h"
#include "query/waits/wait_names.h"
#include "query/waits/wait_rows.h"

enum {
    READABLE_FRAME_COUNT = 2
};

static const double noticeable_percent = 10;

enum {
    AT_OBJECT,
    AT_WAITER,
    AT_HOLDER,
    AT_WAIT_S,
    AT_COUNT,
    AT_HOLDER_STATE,
    AT_HOLDER_READY_S,
    AT_ESTIMATED_S,
};

static const struct column columns[] = {
    [AT_OBJECT] = {"object", "Mutex", STYLE_FUNCTION, 0, "By ITT name, symbol or address"},
    [AT_WAITER] = {"waiter", "Waiter", STYLE_FUNCTION, 0,
                   "The stack that waited, root first and joined by ';'. Text shows its end"},
    [AT_HOLDER] = {"holder", "Holder", STYLE_FUNCTION, 0,
                   "Likewise, where the thread that held the mutex was meanwhile"},
    [AT_WAIT_S] = {"wait_s", "Wait", STYLE_SHARE, COLUMN_BAR, "Time blocked"},
    [AT_COUNT] = {"count", "Count", STYLE_NUMBER, COLUMN_OPTIONAL,
                  "The waits that spent time in this row"},
    [AT_HOLDER_STATE] = {"holder_state", "Holder was", STYLE_TEXT, 0, "running or blocked"},
    [AT_HOLDER_READY_S] = {"holder_ready_s", "Holder ready", STYLE_NUMBER,
                           COLUMN_OPTIONAL | COLUMN_BLANK_ZERO,
                           "The part of the time in which a running holder had lost its CPU"},
    [AT_ESTIMATED_S] = {"estimated_s", "Estimated", STYLE_NUMBER,
                        COLUMN_OPTIONAL | COLUMN_BLANK_ZERO,
                        "The part of the time whose holder was not seen, but estimated or guessed"},
    {0},
};

struct pairing {
    uint32_t object, waiter, holder, holder_state; /* Ids of texts. */
};

struct sum {
    struct pairing pairing;
    uint64_t wait_ns, holder_ready_ns, estimated_ns, count;
};

struct tally {
    const struct profile *profile; /* As the stacks are shown. */
    const struct query *query;
    struct interner texts, pairings;
    struct id_map texts_by_stack, texts_by_object;
    VEC(struct sum) sums;
    uint32_t *wait_numbers;   /* By thread: of its latest wait. */
    struct id_map last_waits; /* By sum and thread: the number of the last that was counted. */
    struct wait_doubts doubts;
    uint64_t guessed_ns, untraced_ns;
};

static void tally_release(struct tally *tally)
{
    interner_release(&tally->texts);
    interner_release(&tally->pairings);
    id_map_release(&tally->texts_by_stack);
    id_map_release(&tally->texts_by_object);
    vec_release(&tally->sums);
    memory_cleanup(&tally->wait_numbers);
    id_map_release(&tally->last_waits);
}

static uint32_t stack_text(struct tally *tally, uint32_t stack)
{
    uint32_t id = id_map_get(&tally->texts_by_stack, stack);
    if (id)
        return id;
    CLEANUP(arena_release) struct arena scratch = {0};
    size_t limit = tally->query->is_for_reading ? READABLE_FRAME_COUNT : SIZE_MAX;
    const char *text = wait_stack_name(tally->profile, tally->query, stack, limit, ";", &scratch);
    id = interner_add_string(&tally->texts, stack ? text : "[unknown]");
    id_map_put(&tally->texts_by_stack, stack, id);
    return id;
}

static uint32_t object_text(struct tally *tally, uint32_t object)
{
    uint32_t id = id_map_get(&tally->texts_by_object, object);
    if (id)
        return id;
    CLEANUP(arena_release) struct arena scratch = {0};
    id = interner_add_string(&tally->texts, wait_object_name(tally->profile, object, &scratch));
    id_map_put(&tally->texts_by_object, object, id);
    return id;
}

static void add_wait(void *context, const struct wait_row *row)
{
    struct tally *tally = context;
    if (row->reason != REASON_MUTEX || !wait_rows_is_wait(row))
        return;
    struct wait_row unpreempted = *row;
    unpreempted.flags &= ~(uint32_t)WAIT_HOLDER_READY;
    struct pairing pairing = {object_text(tally, row->object), stack_text(tally, row->stack),
                              stack_text(tally, row->holder_stack),
                              interner_add_string(&tally->texts, wait_holder_state(&unpreempted))};
    uint32_t position = interner_add(&tally->pairings, &pairing, sizeof pairing);
    if (position > tally->sums.count)
        VEC_PUSH(&tally->sums, (struct sum){.pairing = pairing});
    struct sum *sum = &tally->sums.items[position - 1];
    sum->wait_ns += row->wait_ns;
    sum->holder_ready_ns += row->flags & WAIT_HOLDER_READY ? row->wait_ns : 0;
    if (row->flags & (WAIT_HOLDER_ESTIMATED | WAIT_HOLDER_GUESSED) && row->holder_stack)
        sum->estimated_ns += row->wait_ns;

    /* Rows without a count carry on their thread's last wait. */
    uint32_t number = (tally->wait_numbers[row->thread] += row->count > 0) | 1U << 31;
    uint64_t key = id_map_pair(position, row->thread);
    sum->count += row->count ? row->count : id_map_get(&tally->last_waits, key) != number;
    id_map_put(&tally->last_waits, key, number);

    wait_doubts_add(&tally->doubts, row);
    tally->guessed_ns += row->flags & WAIT_HOLDER_GUESSED ? row->wait_ns : 0;
    tally->untraced_ns += row->holder_stack ? 0 : row->wait_ns;
}

static void warn(const struct tally *tally, struct report *report)
{
    double guessed_percent = report_percent(tally->guessed_ns, tally->doubts.wait_ns);
    double untraced_percent = report_percent(tally->untraced_ns, tally->doubts.wait_ns);
    if (guessed_percent >= noticeable_percent)
        report_warn(report,
                    "For %.0f%% of this time the mutex does not name its holder, as Rust's and "
                    "malloc's do not. It is taken to be the waiter that was last let through, or "
                    "the only thread at work.",
                    guessed_percent);
    if (untraced_percent >= noticeable_percent)
        report_warn(report,
                    "For %.0f%% of this time the holder is [unknown]: its holds were too short to "
                    "be sampled, or the mutex does not name it. Record for longer, or at a higher "
                    "--frequency.",
                    untraced_percent);
    if (!tally->sums.count && wait_rows_exist(tally->profile))
        report_note(report, "No thread was seen to block on a mutex.");
}

static int compare_sums(const void *left, const void *right)
{
    const struct sum *a = left, *b = right;
    return a->wait_ns != b->wait_ns ? COMPARE(b->wait_ns, a->wait_ns)
                                    : memcmp(&a->pairing, &b->pairing, sizeof a->pairing);
}

static struct cell text_cell(const struct tally *tally, uint32_t id, struct report *report)
{
    return cell_text(arena_copy_string(&report->arena, interner_key(&tally->texts, id)));
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    const struct profile *own = own_code_apply(profile, query, &report->arena);
    CLEANUP(tally_release)
    struct tally tally = {
        .profile = query->is_for_reading ? own : profile,
        .query = query,
        .wait_numbers =
            memory_alloc(profile_count(profile, TABLE_THREADS) + 1ULL, sizeof(uint32_t)),
    };
    TRY(wait_rows_select(own, query, report, add_wait, &tally));
    wait_doubts_tell(&tally.doubts, profile, query, "blocked on mutexes", report);
    warn(&tally, report);

    report_add_columns(report, columns);
    VEC_SORT(&tally.sums, compare_sums);
    VEC_EACH(sum, &tally.sums) {
        struct cell *cells = report_add_row(report)->cells;
        cells[AT_OBJECT] = text_cell(&tally, sum->pairing.object, report);
        cells[AT_WAITER] = text_cell(&tally, sum->pairing.waiter, report);
        cells[AT_HOLDER] = text_cell(&tally, sum->pairing.holder, report);
        cells[AT_WAIT_S] = cell_duration(sum->wait_ns);
        cells[AT_COUNT] = cell_integer(sum->count);
        cells[AT_HOLDER_STATE] = text_cell(&tally, sum->pairing.holder_state, report);
        cells[AT_HOLDER_READY_S] = cell_duration(sum->holder_ready_ns);
        cells[AT_ESTIMATED_S] = cell_duration(sum->estimated_ns);
    }
    small_rows_drop_from(query, AT_WAIT_S, report);
    return NULL;
}

const struct view locks_view = {
    .name = "locks",
    .summary = "Contended mutexes: who waited, and what the holder did meanwhile",
    .columns = columns,
    .run = run,
};
