/* ranks_view.c: how unevenly the ranks of a job spend their time in each function. */
#include "query/job/job_facts.h"
#include "query/job/mpi_time.h"
#include "query/small_rows.h"
#include "query/view.h"

static const struct column columns[] = {
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"min_s", "Least", STYLE_SHARE, 0, "Self time on the rank with the least; 0 if one has none"},
    {"mean_s", "Mean", STYLE_SHARE, COLUMN_BAR, "The mean over all ranks"},
    {"max_s", "Most", STYLE_SHARE, 0, "On the rank with the most"},
    {"max_rank", "On rank", STYLE_NUMBER, COLUMN_RISING, "That rank"},
    {"imbalance_s", "Imbalance", STYLE_NUMBER, 0, "max_s - mean_s: what even shares would save"},
    {"mpi_s", "In MPI", STYLE_NUMBER, COLUMN_OPTIONAL | COLUMN_BLANK_ZERO,
     "The part of mean_s inside MPI calls, each of which is one row with all that it calls"},
    {0},
};

struct spread {
    uint32_t values[GROUPING_KEY_LIMIT];
    unsigned forms;
    uint64_t sum_ns, mpi_ns, min_ns, max_ns;
    uint32_t rank_count, max_rank;
};

struct share {
    uint32_t spread, rank;
    uint64_t time_ns;
};

struct tally {
    struct grouping grouping; /* Its last key is the rank. */
    struct interner spread_ids;
    struct id_map share_ids;
    VEC(struct spread) spreads;
    VEC(struct share) shares;
};

static void tally_release(struct tally *tally)
{
    grouping_release(&tally->grouping);
    interner_release(&tally->spread_ids);
    id_map_release(&tally->share_ids);
    vec_release(&tally->spreads);
    vec_release(&tally->shares);
}

static struct frame frame_of(const struct selection *selection, const struct mpi_time *mpi,
                             const struct bundle *bundle)
{
    const struct query *query = selection->query;
    uint32_t entry = query->stack_mode == STACK_MODE_ALL ? mpi_time_entry(mpi, bundle) : 0;
    if (entry)
        return frame_at(selection->profile, (struct site){.address = entry}, false);
    return frame_at(selection->profile, bundle_site(selection->profile, bundle),
                    !query->folds_inlines);
}

static void add_bundles(struct tally *tally, const struct selection *selection)
{
    struct mpi_time mpi = mpi_time_in(selection);
    size_t key_count = tally->grouping.count - 1;
    VEC_EACH(bundle, &selection->bundles) {
        struct frame frame = frame_of(selection, &mpi, bundle);
        uint32_t values[GROUPING_KEY_LIMIT];
        grouping_values(&tally->grouping, bundle->context, grouping_label(&tally->grouping, &frame),
                        values);
        uint32_t id = interner_add(&tally->spread_ids, values, key_count * sizeof *values);
        VEC_EXTEND(&tally->spreads, id);
        struct spread *spread = &tally->spreads.items[id - 1];
        memcpy(spread->values, values, key_count * sizeof *values);
        spread->forms |= frame.host ? FRAME_INLINED : FRAME_CALLED;
        spread->mpi_ns += mpi_time_holds(&mpi, bundle) ? bundle->time_ns : 0;

        uint32_t share = id_map_intern(&tally->share_ids, id_map_pair(id, values[key_count]));
        if (share > tally->shares.count)
            VEC_PUSH(&tally->shares, (struct share){id, values[key_count], 0});
        tally->shares.items[share - 1].time_ns += bundle->time_ns;
    }
}

static void add_shares(struct tally *tally)
{
    VEC_EACH(share, &tally->shares) {
        struct spread *spread = &tally->spreads.items[share->spread - 1];
        spread->sum_ns += share->time_ns;
        spread->min_ns =
            spread->rank_count++ ? MIN(spread->min_ns, share->time_ns) : share->time_ns;
        if (share->time_ns >= spread->max_ns) {
            spread->max_ns = share->time_ns;
            spread->max_rank = share->rank;
        }
    }
}

static bool chooses_ranks(const char *filter)
{
    const struct key *key = key_find(filter, strcspn(filter, "=!~<>"));
    return key == &rank_key || key == &host_key;
}

/* A rank that a filter on functions leaves empty still counts, but not one that is filtered out. */
static struct error *count_ranks(const struct profile *profile, const struct query *query,
                                 size_t *count_out)
{
    CLEANUP(query_release) struct query chosen = {.view = &hotspots_view, .group_by = "rank"};
    VEC_EACH(filter, &query->filters) {
        if (chooses_ranks(*filter))
            VEC_PUSH(&chosen.filters, *filter);
    }
    *count_out = job_facts_of(profile)->rank_count;
    if (!chosen.filters.count)
        return NULL;
    CLEANUP(report_cleanup) struct report *report = NULL;
    TRY(query_run(profile, &chosen, &report));
    *count_out = report->rows.count;
    return NULL;
}

static int compare_spreads(const void *left, const void *right)
{
    const struct spread *a = left, *b = right;
    return a->max_ns != b->max_ns ? COMPARE(b->max_ns, a->max_ns)
                                  : memcmp(a->values, b->values, sizeof a->values);
}

static void add_rows(struct tally *tally, size_t rank_count, const struct query *query,
                     struct report *report)
{
    struct grouping shown = tally->grouping;
    const struct key_use *ranks = &tally->grouping.uses[--shown.count];
    grouping_add_columns(&shown, columns, report);
    report->whole_ns /= rank_count;
    struct largest_rows largest = {0};
    VEC_EACH(spread, &tally->spreads)
        largest_rows_add(&largest, spread->max_ns);
    struct small_rows small = small_rows_for(query, report, &largest);
    VEC_SORT(&tally->spreads, compare_spreads);
    VEC_EACH(spread, &tally->spreads) {
        if (!spread->max_ns || small_rows_drop(&small, spread->max_ns))
            continue;
        uint64_t mean_ns = spread->sum_ns / rank_count;
        struct cell *cell = grouping_add_row(&shown, spread->values, spread->forms, report)->cells +
                            shown.asked_count;
        *cell++ = cell_duration(spread->rank_count < rank_count ? 0 : spread->min_ns);
        *cell++ = cell_duration(mean_ns);
        *cell++ = cell_duration(spread->max_ns);
        *cell++ = key_use_cell(ranks, spread->max_rank);
        *cell++ = cell_duration(spread->max_ns - MIN(mean_ns, spread->max_ns));
        *cell = cell_duration(spread->mpi_ns / rank_count);
    }
    small_rows_note(&small, report);
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(tally_release) struct tally tally = {0};
    TRY(grouping_start(profile, query, NULL, report, &tally.grouping));
    size_t key_count = tally.grouping.count, rank_count = 0;
    TRY(grouping_add_needed(&tally.grouping, "rank"));
    if (tally.grouping.count == key_count)
        return error_new(ERROR_USAGE, "the ranks view compares ranks, and so cannot group by them; "
                                      "try 'hotspur report hotspots --group-by rank'");
    CLEANUP(selection_release) struct selection selection = {0};
    TRY(selection_make(profile, query, &tally.grouping, report, &selection));
    TRY(count_ranks(profile, query, &rank_count));
    if (!job_facts_of(profile)->rank_count) {
        report_warn(report, "This result has no ranks; put the launcher first: 'mpirun -n 4 "
                            "hotspur record -o job.hsp -- ./app'.");
    } else {
        add_bundles(&tally, &selection);
        add_shares(&tally);
        report->title = arena_printf(&report->arena, "%s, on %zu rank%s", report->title, rank_count,
                                     rank_count == 1 ? "" : "s");
    }
    add_rows(&tally, MAX(rank_count, 1), query, report);
    return NULL;
}

const struct view ranks_view = {
    .name = "ranks",
    .summary = "How unevenly a job's ranks spend their time",
    .default_keys = "function",
    .columns = columns,
    .run = run,
};
