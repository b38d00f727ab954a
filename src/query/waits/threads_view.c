/* threads_view.c: how each thread's life divides into running, ready and blocked time. */
#include "base/units.h"
#include "query/selection.h"
#include "query/view.h"
#include "query/waits/lives.h"
#include "query/waits/wait_rows.h"

enum {
    READABLE_ROW_COUNT = 50
};

static const struct column columns[] = {
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"cpu_s", "CPU", STYLE_NUMBER, COLUMN_UNIT_OF_SHARES, "Time running"},
    {"wait_s", "Wait", STYLE_NUMBER, COLUMN_UNIT_OF_SHARES, "Time blocked"},
    {"ready_s", "Ready", STYLE_NUMBER, COLUMN_UNIT_OF_SHARES,
     "Time that it could have run, but had no CPU"},
    {"lifetime_s", "Lifetime", STYLE_NUMBER, COLUMN_UNIT_OF_SHARES,
     "The sum of those: its life, as far as recorded"},
    {"waits", "Waits", STYLE_NUMBER, COLUMN_OPTIONAL, "How often it blocked"},
    {0},
};

struct sum {
    uint32_t context;
    bool has_waits; /* Whether they were recorded. */
    uint64_t cpu_ns, wait_ns, ready_ns, lifetime_ns, count;
};

struct tally {
    const struct profile *profile;
    struct grouping grouping;
    VEC(struct sum) sums; /* By context. */
};

static void tally_release(struct tally *tally)
{
    grouping_release(&tally->grouping);
    vec_release(&tally->sums);
}

static struct sum *sum_at(struct tally *tally, uint32_t context)
{
    VEC_EXTEND(&tally->sums, (size_t)context + 1);
    tally->sums.items[context].context = context;
    return &tally->sums.items[context];
}

static void add_wait(void *context, const struct wait_row *row)
{
    struct tally *tally = context;
    struct sample_row sample = wait_rows_as_sample(row);
    struct sum *sum = sum_at(tally, grouping_context(&tally->grouping, &sample));
    sum->wait_ns += row->wait_ns;
    sum->ready_ns += row->ready_ns;
    sum->count += row->count;
}

static void add_lives(struct tally *tally, const struct lives *lives)
{
    for (uint32_t id = 1; id <= profile_count(tally->profile, TABLE_THREADS); id++) {
        if (!lives->by_thread[id].recorded_ns)
            continue;
        struct sum *sum =
            sum_at(tally, grouping_context(&tally->grouping, &(struct sample_row){.thread = id}));
        const struct profile_part *part = profile_part_of(tally->profile, TABLE_THREADS, id);
        sum->lifetime_ns += lives->by_thread[id].recorded_ns;
        sum->has_waits |= store_reader_statistic(part->reader, STATISTIC_THREADING) != 0;
    }
}

/* CPU time is that of every other view. What it leaves of the time on a CPU went to interrupts or a
 * hypervisor, which for the thread is ready time. */
static void balance(struct sum *sum)
{
    uint64_t off_ns = sum->lifetime_ns - MIN(sum->cpu_ns, sum->lifetime_ns);
    sum->wait_ns = MIN(sum->wait_ns, off_ns);
    sum->ready_ns = off_ns - sum->wait_ns;
}

static int compare_sums(const void *left, const void *right)
{
    const struct sum *a = left, *b = right;
    return a->cpu_ns != b->cpu_ns ? COMPARE(b->cpu_ns, a->cpu_ns) : COMPARE(a->context, b->context);
}

static void add_row(const struct tally *tally, const struct sum *sum, struct report *report)
{
    uint32_t values[GROUPING_KEY_LIMIT];
    grouping_values(&tally->grouping, sum->context, 0, values);
    struct cell *cells =
        grouping_add_row(&tally->grouping, values, 0, report)->cells + tally->grouping.asked_count;
    bool has_waits = sum->lifetime_ns ? sum->has_waits : wait_rows_exist(tally->profile);
    const struct cell none = {0};
    *cells++ = cell_duration(sum->cpu_ns);
    *cells++ = has_waits ? cell_duration(sum->wait_ns) : none;
    *cells++ = has_waits ? cell_duration(sum->ready_ns) : none;
    *cells++ = sum->lifetime_ns ? cell_duration(sum->lifetime_ns) : none;
    *cells++ = has_waits ? cell_integer(sum->count) : none;
}

static struct error *tally_up(struct tally *tally, const struct query *query, struct report *report)
{
    struct lives lives;
    TRY(grouping_start(tally->profile, query, NULL, report, &tally->grouping));
    TRY(lives_find(tally->profile, query, report, &lives));
    for (size_t i = 0; i < tally->grouping.count; i++) {
        const struct key_use *use = &tally->grouping.uses[i];
        if (use->key->of_frame)
            return error_new(ERROR_USAGE,
                             "a thread has no %s; try 'hotspur report hotspots --time wall "
                             "--group-by %s,reason'",
                             use->name, use->name);
        lives.are_whole &= lives_share_key(use->key);
    }
    CLEANUP(selection_release) struct selection selection = {0};
    TRY(selection_make(tally->profile, query, &tally->grouping, report, &selection));
    VEC_EACH(bundle, &selection.bundles)
        sum_at(tally, bundle->context)->cpu_ns += bundle->time_ns;
    TRY(wait_rows_select(tally->profile, query, report, add_wait, tally));
    if (lives.are_whole)
        add_lives(tally, &lives);
    return NULL;
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(tally_release) struct tally tally = {.profile = profile};
    TRY(tally_up(&tally, query, report));
    wait_rows_warn(profile, report);
    grouping_add_columns(&tally.grouping, columns, report);
    VEC_SORT(&tally.sums, compare_sums);
    VEC_EACH(sum, &tally.sums) {
        if (sum->lifetime_ns && sum->has_waits)
            balance(sum);
        if (sum->context)
            add_row(&tally, sum, report);
    }
    if (query->sort) {
        struct report_order order;
        TRY(report_parse_order(report, query->sort, &order));
        report_sort(report, order);
    }
    if (query->is_for_reading && !query->has_limit && report->rows.count > READABLE_ROW_COUNT) {
        report_note(report, "%zu more rows are left out; --limit all shows them.",
                    report->rows.count - READABLE_ROW_COUNT);
        report->rows.count = READABLE_ROW_COUNT;
    }
    return NULL;
}

const struct view threads_view = {
    .name = "threads",
    .summary = "Each thread's running, ready and blocked time",
    .default_keys = "thread,process",
    .columns = columns,
    .sorts_itself = true,
    .counts_cpu_time = true,
    .run = run,
};
