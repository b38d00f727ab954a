#include "query/waits/wait_rows.h"

#include "base/memory.h"
#include "query/sample_tests.h"
#include "query/trust.h"

static uint64_t overlap_ns(uint64_t start_ns, uint64_t length_ns, uint64_t from_ns, uint64_t to_ns)
{
    uint64_t end_ns = MIN(start_ns + length_ns, to_ns);
    return end_ns - MIN(end_ns, MAX(start_ns, from_ns));
}

bool wait_rows_cut_to_range(const struct profile_scan *scan, struct wait_row *row)
{
    uint64_t start_ns = profile_part_time(scan->part, row->start_ns);
    uint64_t whole_ns = MIN(row->duration_ns, INT64_MAX - MIN(start_ns, (uint64_t)INT64_MAX));
    row->wait_ns = MIN(row->wait_ns, whole_ns);
    row->ready_ns = MIN(row->ready_ns, whole_ns - row->wait_ns);
    row->start_ns = MAX(start_ns, scan->from_ns);
    row->duration_ns = overlap_ns(start_ns, whole_ns, scan->from_ns, scan->to_ns);
    if (row->duration_ns == whole_ns)
        return whole_ns > 0;
    if (row->flags & WAIT_MERGED) {
        double share = (double)row->duration_ns / (double)whole_ns;
        row->wait_ns = (uint64_t)(share * (double)row->wait_ns);
        row->ready_ns = (uint64_t)(share * (double)row->ready_ns);
        row->count = (uint32_t)(share * row->count + 0.5);
    } else {
        row->ready_ns =
            overlap_ns(start_ns + row->wait_ns, row->ready_ns, scan->from_ns, scan->to_ns);
        row->wait_ns = overlap_ns(start_ns, row->wait_ns, scan->from_ns, scan->to_ns);
    }
    return row->duration_ns > 0;
}

static struct sample_row as_sample(const struct wait_row *row, bool is_ready)
{
    uint32_t state = is_ready ? WAIT_SAMPLE_READY : 1 + MIN(row->reason, (uint32_t)REASON_OTHER);
    return (struct sample_row){
        .time_ns = row->start_ns + (is_ready && !(row->flags & WAIT_MERGED) ? row->wait_ns : 0),
        .weight = is_ready ? row->ready_ns : row->wait_ns,
        .thread = row->thread,
        .cpu = is_ready ? 0 : row->object,
        .stack = row->stack,
        .fiber = row->fiber,
        .task_stack = row->task_stack,
        .flags = SAMPLE_TIME_ONLY | state << WAIT_SAMPLE_SHIFT,
    };
}

struct sample_row wait_rows_as_sample(const struct wait_row *row)
{
    return as_sample(row, !wait_rows_is_wait(row));
}

static size_t as_samples(const struct profile_scan *scan, bool is_ready, struct sample_row *out)
{
    size_t count = 0;
    for (size_t i = 0; i < scan->row_count; i++) {
        struct wait_row row = ((const struct wait_row *)scan->rows)[i];
        if (!wait_rows_cut_to_range(scan, &row))
            continue;
        out[count] = as_sample(&row, is_ready);
        out[count].time_ns += scan->part->start_ns;
        count += out[count].weight > 0;
    }
    return count;
}

static size_t blocked_as_samples(const struct query *query, const struct profile_scan *scan,
                                 struct sample_row *out)
{
    (void)query;
    return as_samples(scan, false, out);
}

static size_t ready_as_samples(const struct query *query, const struct profile_scan *scan,
                               struct sample_row *out)
{
    (void)query;
    return as_samples(scan, true, out);
}

const struct row_source wait_rows_blocked = {TABLE_WAITS, blocked_as_samples};
const struct row_source wait_rows_ready = {TABLE_WAITS, ready_as_samples};

bool wait_rows_exist(const struct profile *profile)
{
    return profile_statistic(profile, STATISTIC_THREADING) != THREADING_NONE;
}

void wait_rows_warn(const struct profile *profile, struct report *report)
{
    size_t count = 0;
    const struct profile_part *parts = profile_parts(profile, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t threading = store_reader_statistic(parts[i].reader, STATISTIC_THREADING);
        if (threading == THREADING_NONE)
            report_warn(report,
                        "%s has no waits or ready time; record with --analysis threading to get "
                        "them.",
                        wait_rows_exist(profile) ? "Part of this result" : "This result");
        else if (threading == THREADING_SAMPLED)
            report_warn(report, "This collector samples the states of threads, so wait times are "
                                "estimates, and short waits are not counted one by one.");
        else if (store_reader_statistic(parts[i].reader, STATISTIC_LOST_RECORDS))
            report_warn(report, "Context switches were lost, so some waits are missing or too "
                                "long; leave the recorder a core, or raise 'ulimit -l'.");
    }
}

void wait_rows_scan(const struct profile *profile, const struct query *query, struct report *report,
                    wait_visitor *visit, void *context)
{
    CLEANUP(memory_cleanup)
    bool *has_waited = memory_alloc(profile_count(profile, TABLE_THREADS) + 1ULL, sizeof(bool));
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {profile, TABLE_WAITS, query->from_ns, .to_ns = query_end_ns(query)};
    while (profile_scan_next(&scan)) {
        for (size_t i = 0; i < scan.row_count; i++) {
            struct wait_row row = ((const struct wait_row *)scan.rows)[i];
            if (!wait_rows_cut_to_range(&scan, &row))
                continue;
            if (row.wait_ns && !has_waited[row.thread])
                row.count = MAX(row.count, 1);
            has_waited[row.thread] |= row.wait_ns > 0;
            visit(context, &row);
        }
    }
    trust_warn_of_damage(&scan, report);
}

struct selector {
    struct sample_tests tests;
    uint8_t *verdicts; /* By stack: 1, plus whether its frames pass. */
    wait_visitor *visit;
    void *context;
};

static void selector_release(struct selector *selector)
{
    sample_tests_release(&selector->tests);
    memory_cleanup(&selector->verdicts);
}

static void visit_if_kept(void *context, const struct wait_row *row)
{
    struct selector *selector = context;
    struct sample_row sample = wait_rows_as_sample(row);
    if (!sample_tests_keep(&selector->tests, &sample))
        return;
    uint8_t *verdict = &selector->verdicts[row->stack];
    if (!*verdict)
        *verdict = 1 + sample_tests_keep_frames(&selector->tests, row->stack, 0);
    if (*verdict > 1)
        selector->visit(selector->context, row);
}

struct error *wait_rows_select(const struct profile *profile, const struct query *query,
                               struct report *report, wait_visitor *visit, void *context)
{
    CLEANUP(selector_release) struct selector selector = {.visit = visit, .context = context};
    TRY(sample_tests_start(profile, query, report, &selector.tests));
    selector.verdicts = memory_alloc(profile_count(profile, TABLE_STACKS) + 1ULL, 1);
    wait_rows_scan(profile, query, report, visit_if_kept, &selector);
    VEC_EACH(filter, &selector.tests.filters)
        filter_warn_if_unmatched(filter, "wait", report);
    return NULL;
}
