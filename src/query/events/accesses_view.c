/* accesses_view.c: the memory accesses that precise samples caught: where, from which level, and
 * how slow. */
#include <inttypes.h>

#include "query/events/count_columns.h"
#include "query/events/flat_groups.h"
#include "query/listing.h"
#include "query/view.h"

enum {
    READING_LIMIT = 40
};

static const struct column columns[] = {
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"samples", "Samples", STYLE_NUMBER, COLUMN_BESIDE_SHARES, "Accesses that were sampled"},
    {"total_latency", "Latency", STYLE_NUMBER,
     COLUMN_BESIDE_SHARES | COLUMN_OPTIONAL | COLUMN_KEPT_LONGER,
     "The sum of their latencies, in cycles. Empty where the CPU gave none"},
    {"mean_latency", "Mean", STYLE_NUMBER, COLUMN_BESIDE_SHARES | COLUMN_OPTIONAL | COLUMN_RATIO,
     "Their mean"},
    {"max_latency", "Max", STYLE_NUMBER, COLUMN_BESIDE_SHARES | COLUMN_OPTIONAL, "The longest"},
    {0},
};

struct access_sum {
    uint64_t sample_count, timed_count, total_cycles, most_cycles;
};

struct sheet {
    struct flat_groups flat;
    VEC(struct access_sum) sums;
    bool has_latency;
};

static void sheet_release(struct sheet *sheet)
{
    flat_groups_release(&sheet->flat);
    vec_release(&sheet->sums);
}

static void sum_up(struct sheet *sheet)
{
    const struct flat_groups *flat = &sheet->flat;
    size_t key = 0;
    while (flat->grouping.uses[key].key != &latency_key)
        key++;
    VEC_EXTEND(&sheet->sums, flat->groups.count);
    for (size_t i = 0; i < flat->selection.bundles.count; i++) {
        const struct bundle *bundle = &flat->selection.bundles.items[i];
        uint32_t values[GROUPING_KEY_LIMIT];
        grouping_values(&flat->grouping, bundle->context, 0, values);
        struct cell latency = key_use_cell(&flat->grouping.uses[key], values[key]);
        if (latency.type == CELL_EMPTY)
            continue;
        struct access_sum *sum = &sheet->sums.items[flat->group_of[i]];
        uint64_t cycles = (uint64_t)latency.integer;
        sum->sample_count += bundle->sample_count;
        sum->timed_count += cycles ? bundle->sample_count : 0;
        sum->total_cycles += cycles * bundle->sample_count;
        sum->most_cycles = MAX(sum->most_cycles, cycles);
        sheet->has_latency |= cycles > 0;
    }
}

static uint64_t add_rows(const struct sheet *sheet, struct listing *listing)
{
    const struct grouping *grouping = &sheet->flat.grouping;
    uint64_t sample_count = 0;
    for (size_t i = 0; i < sheet->sums.count; i++) {
        const struct access_sum *sum = &sheet->sums.items[i];
        const struct flat_group *group = &sheet->flat.groups.items[i];
        if (!sum->sample_count)
            continue;
        sample_count += sum->sample_count;
        for (size_t key = 0; key < grouping->count; key++)
            listing->cells[grouping->columns[key]] =
                key_use_cell(&grouping->uses[key], group->values[key]);
        unsigned flags = grouping_fill_forms(grouping, group->forms, listing->cells);
        struct cell *cell = listing->cells + grouping->asked_count;
        *cell++ = cell_integer((int64_t)sum->sample_count);
        if (sum->timed_count) {
            *cell++ = cell_integer((int64_t)sum->total_cycles);
            *cell++ = ratio_cell((double)sum->total_cycles / (double)sum->timed_count);
            *cell = cell_integer((int64_t)sum->most_cycles);
        }
        struct report_row *row = listing_add(listing);
        if (row)
            row->flags = flags;
    }
    listing_finish(listing);
    return sample_count;
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(sheet_release) struct sheet sheet = {0};
    TRY(flat_groups_make(profile, query, NULL, "latency", report, &sheet.flat));
    sum_up(&sheet);
    flat_groups_drop_inner_key(&sheet.flat);
    grouping_add_columns(&sheet.flat.grouping, columns, report);
    struct listing listing;
    TRY(listing_start(query, sheet.has_latency ? "total_latency" : "samples", READING_LIMIT, report,
                      &listing));
    uint64_t sample_count = add_rows(&sheet, &listing);
    flat_groups_set_title(&sheet.flat, report, "%" PRIu64 " sampled access%s", sample_count,
                          sample_count == 1 ? "" : "es");
    if (profile_count(profile, TABLE_DATA_ACCESSES) == 0)
        report_warn(report, "No sample has a data address. Record with -e mem-loads on Intel, "
                            "-e ibs_op// on AMD, or -e page-faults anywhere; --analysis "
                            "memory-access needs no counters.");
    return NULL;
}

const struct view accesses_view = {
    .name = "accesses",
    .summary = "The data address, cache level and latency of precise memory samples",
    .default_keys = "function,address,data_address,level",
    .columns = columns,
    .sorts_itself = true,
    .counts_cpu_time = true,
    .run = run,
};
