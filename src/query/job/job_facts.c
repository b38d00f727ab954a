#include "query/job/job_facts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number_ranges.h"
#include "base/ranks.h"
#include "base/units.h"
#include "profile/job_clock.h"

enum {
    LISTED_RANGE_LIMIT = 12,
};

struct rank {
    uint32_t number;
    const struct profile_part *part;
};

static int compare_ranks(const void *left, const void *right)
{
    const struct rank *a = left, *b = right;
    int order = strcmp(profile_part_job(a->part), profile_part_job(b->part));
    return order ? order : COMPARE(a->number, b->number);
}

static uint64_t statistic(const struct rank *rank, enum statistic name)
{
    return store_reader_statistic(rank->part->reader, name);
}

/* `one` and `many` follow "Rank 3" and "Ranks 3-5". */
static void warn(struct job_facts *facts, const struct number_ranges *ranks, const char *one,
                 const char *many, const char *remedy)
{
    if (!ranks->list.count)
        return;
    CLEANUP(text_release) struct text list = {0};
    number_ranges_append(ranks, LISTED_RANGE_LIMIT, &list);
    bool is_one = ranks->list.count == 1 && ranks->list.items->first == ranks->list.items->last;
    VEC_PUSH(&facts->warnings,
             arena_printf(&facts->arena, "%s %s %s; %s.", is_one ? "Rank" : "Ranks",
                          text_string(&list), is_one ? one : many, remedy));
}

static void find_missing(const struct rank *first, const struct rank *end,
                         struct number_ranges *out)
{
    CLEANUP(number_ranges_release) struct number_ranges chosen = {0};
    bool is_chosen = number_ranges_parse(
        &chosen, store_reader_property(first->part->reader, PROPERTY_CHOSEN_RANKS));
    uint64_t count = MIN(MAX(statistic(first, STATISTIC_RANK_COUNT), end[-1].number), RANKS_LIMIT);
    for (uint32_t number = 0; number < count; number++) {
        while (first < end && first->number < number)
            first++;
        if ((first == end || first->number != number) &&
            (!is_chosen || number_ranges_hold(&chosen, number)))
            number_ranges_add(out, number);
    }
}

static void check_job(struct job_facts *facts, const struct rank *first, const struct rank *end)
{
    CLEANUP(number_ranges_release)
    struct number_ranges missing = {0}, cut = {0}, failed = {0}, repeated = {0};
    find_missing(first, end, &missing);
    for (const struct rank *rank = first; rank < end; rank++) {
        if (!statistic(rank, STATISTIC_FINISHED))
            number_ranges_add(&cut, rank->number);
        if (statistic(rank, STATISTIC_EXIT_STATUS))
            number_ranges_add(&failed, rank->number);
        if (rank > first && rank[-1].number == rank->number)
            number_ranges_add(&repeated, rank->number);
    }
    facts->lacks_ranks |= missing.list.count > 0;
    warn(facts, &missing, "is missing", "are missing",
         "the rest is reported, and the job's output may say why");
    warn(facts, &cut, "was killed or is still running", "were killed or are still running",
         "what was recorded until then is reported");
    warn(facts, &failed, "failed or died of a signal", "failed or died of a signal",
         "the job may have ended early");
    warn(facts, &repeated, "counts more than once", "count more than once",
         "keep a merged file apart from its parts");
}

static void describe_clocks(struct job_facts *facts, const struct rank *ranks, size_t count)
{
    CLEANUP(interner_release) struct interner hosts = {0};
    uint64_t worst_ns = 0, latest_start_ns = 0;
    const char *unsynchronised = NULL;
    for (const struct rank *rank = ranks; rank < ranks + count; rank++) {
        const char *host = store_reader_property(rank->part->reader, PROPERTY_HOST);
        interner_add_string(&hosts, host);
        unsynchronised = statistic(rank, STATISTIC_CLOCK_ERROR_NS) ? unsynchronised : host;
        worst_ns = MAX(worst_ns, statistic(rank, STATISTIC_CLOCK_ERROR_NS));
        latest_start_ns = MAX(latest_start_ns,
                              profile_part_time(rank->part, statistic(rank, STATISTIC_START_NS)));
    }
    facts->host_count = interner_count(&hosts);
    if (facts->host_count > 1 && unsynchronised)
        facts->alignment = arena_printf(
            &facts->arena,
            "Hosts are aligned by their wall clocks, to an unknown error: that of %s is not "
            "synchronised; run NTP or PTP there. By those clocks the ranks started within %.3f s.",
            unsynchronised, units_seconds(latest_start_ns));
    else if (facts->host_count > 1)
        facts->alignment = arena_printf(
            &facts->arena,
            "Hosts are aligned by their wall clocks, to within %.3f ms by their own bound.",
            2 * units_seconds(worst_ns) * 1000);
}

static void *make(const struct profile *profile)
{
    struct job_facts *facts = MEMORY_NEW(struct job_facts);
    CLEANUP(vec_release) VEC(struct rank) ranks = {0};
    CLEANUP(id_map_release) struct id_map numbers = {0};
    size_t count = 0, job_count = 0;
    const struct profile_part *parts = profile_parts(profile, &count);
    for (const struct profile_part *part = parts; part < parts + count; part++) {
        if (*profile_part_job(part))
            id_map_intern(&numbers,
                          VEC_PUSH(&ranks, (struct rank){profile_part_rank(part), part})->number);
    }
    facts->rank_count = numbers.count;
    VEC_SORT(&ranks, compare_ranks);
    for (size_t first = 0, end = 1; end <= ranks.count; end++) {
        if (end < ranks.count && strcmp(profile_part_job(ranks.items[first].part),
                                        profile_part_job(ranks.items[end].part)) == 0)
            continue;
        check_job(facts, ranks.items + first, ranks.items + end);
        first = end;
        job_count++;
    }
    if (job_count > 1)
        VEC_PUSH(
            &facts->warnings,
            arena_printf(&facts->arena,
                         "These are the parts of %zu jobs, whose ranks are added up by number; "
                         "'hotspur diff' compares jobs.",
                         job_count));
    describe_clocks(facts, ranks.items, ranks.count);
    return facts;
}

static void destroy(void *value)
{
    struct job_facts *facts = value;
    vec_release(&facts->warnings);
    arena_release(&facts->arena);
    free(facts);
}

const struct job_facts *job_facts_of(const struct profile *profile)
{
    return profile_derived(profile, make, destroy);
}

void job_facts_add_rows(const struct selection *selection, uint64_t mpi_ns, struct report *report)
{
    const struct job_facts *facts = job_facts_of(selection->profile);
    if (facts->rank_count) {
        report_add_pair(report, "ranks", cell_integer(facts->rank_count));
        report_add_pair(report, "hosts", cell_integer(facts->host_count));
    }
    if (facts->rank_count || mpi_ns)
        report_add_pair(report, "mpi_s", cell_duration(mpi_ns));
    if (facts->alignment)
        report_add_pair(report, "alignment", cell_text(facts->alignment));
}

void job_facts_tell(const struct selection *selection, uint64_t mpi_ns, struct report *report)
{
    const struct job_facts *facts = job_facts_of(selection->profile);
    if (mpi_ns)
        report_add_fact(report, "In MPI calls", "%.3f s (%.1f%%)", units_seconds(mpi_ns),
                        report_percent(mpi_ns, selection->time_ns));
    if (facts->rank_count)
        report_add_fact(report, "Job", "%zu rank%s on %zu host%s", facts->rank_count,
                        facts->rank_count == 1 ? "" : "s", facts->host_count,
                        facts->host_count == 1 ? "" : "s");
    if (facts->alignment)
        report_add_fact(report, "Clocks", "%s", facts->alignment);
}
