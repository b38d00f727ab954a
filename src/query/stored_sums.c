#include "query/stored_sums.h"

#include "query/summary/digest.h"

struct error *stored_sums_add(const char *path, struct store_writer *writer)
{
    TRY(sample_sums_add(path, writer));
    return digest_add(path, writer);
}

/* A stack mode changes which samples are moved. */
static bool can_answer(const struct sample_walk *walk)
{
    const struct query *query = walk->query;
    return walk->uses.count == 0 && !query->from_ns && !query->has_to && !walk->forgets_stacks &&
           query->stack_mode == STACK_MODE_ALL && measure_time(query) == QUERY_TIME_CPU;
}

static void add_sum(const struct sample_walk *walk, const struct sample_sum_row *sum,
                    struct bundle_table *table)
{
    const struct traits traits = {
        .drawn_skid = walk->corrects ? sum->skid : 0,
        .event = sum->event,
        .table = TABLE_SAMPLES,
        .kernel_class = (uint8_t)time_classes_of_stack(&walk->classes, sum->system_call),
        .flags = (uint16_t)sum->flags,
    };
    bundle_table_add_sum(table, traits,
                         (struct tally){sum->stack, sum->weight, .count = sum->count});
}

bool stored_sums_fold(const struct sample_walk *walk, struct bundle_table *table)
{
    if (!can_answer(walk) || profile_block_count(walk->profile, TABLE_SAMPLE_SUMS) == 0)
        return false;
    size_t part_count = 0;
    const struct profile_part *parts = profile_parts(walk->profile, &part_count), *part = NULL;
    uint64_t basis = 0, missing_count = 0;
    for (size_t i = 0; i < part_count; i++)
        missing_count += sample_sums_whole_count(parts[i].reader);

    CLEANUP(profile_scan_release)
    struct profile_scan scan = {walk->profile, TABLE_SAMPLE_SUMS, .to_ns = UINT64_MAX};
    while (profile_scan_next(&scan)) {
        if (part != scan.part)
            basis = sample_sums_basis((part = scan.part)->reader);
        const struct sample_sum_row *sums = scan.rows;
        for (const struct sample_sum_row *sum = sums; sum < sums + scan.row_count; sum++) {
            if (sum->basis != basis)
                continue;
            add_sum(walk, sum, table);
            missing_count -= sum->count;
        }
    }
    if (missing_count) {
        bundle_table_release(table);
        *table = (struct bundle_table){0};
    }
    return !missing_count;
}
