#include "query/bundle_table.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    FIRST_CAPACITY_BITS = 10,
    /* With many stacks, nearly all the time is cache misses. So the places for this many samples
     * are asked for before the first is used. */
    BATCH_COUNT = 64,
    TAG_FIELD_BITS = 8,
    TAG_BITS = 3 * TAG_FIELD_BITS,
    TAG_FIELD_MASK = (1 << TAG_FIELD_BITS) - 1,
    TAG_MASK = (1 << TAG_BITS) - 1,
};

/* Rows that differ in nothing but time and weight. Two fill a cache line, and a zeroed one is free.
 */
struct tally {
    uint64_t place;   /* The context and the stack. */
    uint64_t variant; /* The event and the drawn skid. */
    uint64_t weight;
    uint64_t tagged_count; /* The count of rows, above their table, kernel class and flags. */
};

static struct tally tally_of(const struct sample_run *run, size_t i)
{
    const struct sample_row *row = &run->rows[i];
    const struct sample_mark *mark = &run->marks[i];
    return (struct tally){id_map_pair(mark->context, row->stack),
                          id_map_pair(row->event, mark->drawn_skid), row->weight,
                          1 << TAG_BITS | run->table << 2 * TAG_FIELD_BITS |
                              mark->kernel_class << TAG_FIELD_BITS | (row->flags & TAG_FIELD_MASK)};
}

static size_t slot_of(const struct tally *tally, unsigned capacity_bits)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (tally->place + tally->variant * golden_ratio) * golden_ratio >> (64 - capacity_bits);
}

static inline void add_tally(struct bundle_table *table, size_t slot, const struct tally *added)
{
    for (;; slot = (slot + 1) & (((size_t)1 << table->capacity_bits) - 1)) {
        struct tally *tally = &table->tallies[slot];
        if (!tally->tagged_count) {
            *tally = *added;
            table->count++;
            return;
        }
        if (!((tally->place ^ added->place) | (tally->variant ^ added->variant) |
              ((tally->tagged_count ^ added->tagged_count) & TAG_MASK))) {
            tally->weight += added->weight;
            tally->tagged_count += added->tagged_count & ~(uint64_t)TAG_MASK;
            return;
        }
    }
}

static size_t capacity_of(const struct bundle_table *table)
{
    return table->tallies ? (size_t)1 << table->capacity_bits : 0;
}

static void grow(struct bundle_table *table)
{
    struct bundle_table old = *table;
    *table =
        (struct bundle_table){.capacity_bits = MAX(old.capacity_bits + 1, FIRST_CAPACITY_BITS)};
    /* Writing the zeros here faults each page in once; reading fresh pages first does it twice. */
    table->tallies = memory_resize(NULL, (size_t)1 << table->capacity_bits, sizeof(struct tally));
    memset(table->tallies, 0, capacity_of(table) * sizeof(struct tally));
    for (size_t i = 0; i < capacity_of(&old); i++) {
        if (old.tallies[i].tagged_count)
            add_tally(table, slot_of(&old.tallies[i], table->capacity_bits), &old.tallies[i]);
    }
    free(old.tallies);
}

void bundle_table_add(struct bundle_table *shared, const struct sample_run *run)
{
    struct bundle_table table = *shared; /* Its neighbours in memory belong to other threads. */
    for (size_t first = 0; first < run->count; first += BATCH_COUNT) {
        if ((table.count + BATCH_COUNT) * 2 > capacity_of(&table))
            grow(&table);
        struct tally batch[BATCH_COUNT];
        size_t slots[BATCH_COUNT], count = 0;
        for (size_t i = first; i < MIN(first + BATCH_COUNT, run->count); i++) {
            batch[count] = tally_of(run, i);
            slots[count] = slot_of(&batch[count], table.capacity_bits);
            __builtin_prefetch(&table.tallies[slots[count]], true);
            count += run->marks[i].context != SAMPLE_DROPPED;
        }
        for (size_t i = 0; i < count; i++)
            add_tally(&table, slots[i], &batch[i]);
    }
    *shared = table;
}

/* Counting sorts, which keep the order of equals: by stack out of the tables, then by context. */
static struct tally *sort_by_half(const struct tally *const *lists, const size_t *counts,
                                  size_t list_count, unsigned shift, size_t highest_id)
{
    CLEANUP(memory_cleanup) size_t *starts = memory_alloc(highest_id + 2, sizeof *starts);
    for (size_t k = 0; k < list_count; k++) {
        for (size_t i = 0; i < counts[k]; i++)
            starts[(size_t)(uint32_t)(lists[k][i].place >> shift) + 1]++;
    }
    for (size_t id = 1; id <= highest_id + 1; id++)
        starts[id] += starts[id - 1];
    struct tally *sorted = memory_resize(NULL, starts[highest_id + 1], sizeof *sorted);
    for (size_t k = 0; k < list_count; k++) {
        for (size_t i = 0; i < counts[k]; i++)
            sorted[starts[(uint32_t)(lists[k][i].place >> shift)]++] = lists[k][i];
    }
    return sorted;
}

/* Moves the tallies to the front, after which it is no longer a hash table. */
static void pack(struct bundle_table *table)
{
    size_t count = 0;
    for (size_t i = 0; i < capacity_of(table); i++) {
        table->tallies[count] = table->tallies[i];
        count += table->tallies[i].tagged_count != 0;
    }
}

static struct tally *take_sorted(struct bundle_table *tables, size_t table_count,
                                 const struct sample_walk *walk, size_t *count_out)
{
    const struct tally *lists[BLOCK_PASS_WORKER_LIMIT] = {0};
    size_t counts[BLOCK_PASS_WORKER_LIMIT] = {0};
    for (size_t k = 0; k < table_count; k++) {
        pack(&tables[k]);
        lists[k] = tables[k].tallies;
        *count_out += counts[k] = tables[k].count;
    }
    CLEANUP(memory_cleanup)
    struct tally *by_stack =
        sort_by_half(lists, counts, table_count, 0, profile_count(walk->profile, TABLE_STACKS));
    for (size_t k = 0; k < table_count; k++)
        free(TAKE(tables[k].tallies));
    size_t context_count = walk->grouping ? walk->grouping->contexts.pairs.count : 0;
    lists[0] = by_stack;
    return context_count < 2 ? TAKE(by_stack)
                             : sort_by_half(lists, count_out, 1, 32, context_count);
}

static struct bundle bundle_of(const struct tally *tally, const struct sample_walk *walk)
{
    uint64_t tag = tally->tagged_count, count = tag >> TAG_BITS;
    enum table table = tag >> 2 * TAG_FIELD_BITS & TAG_FIELD_MASK;
    const struct sample_row row = {.weight = tally->weight,
                                   .event = (uint32_t)(tally->variant >> 32),
                                   .stack = (uint32_t)tally->place,
                                   .flags = tag & TAG_FIELD_MASK};
    return (struct bundle){
        .stack = row.stack,
        .skid = sample_walk_skid(walk, &row, (uint32_t)tally->variant),
        .context = (uint32_t)(tally->place >> 32),
        .event = row.event,
        .table = table,
        .time_class = sample_walk_class(walk, row.stack, tag >> TAG_FIELD_BITS & TAG_FIELD_MASK),
        .weight = row.weight,
        .time_ns =
            measure_weigh(walk->query, profile_rows(walk->profile, TABLE_EVENTS), table, &row),
        .sample_count = row.flags & SAMPLE_TIME_ONLY ? 0 : count,
        .stitched_count = row.flags & SAMPLE_STITCHED ? count : 0,
    };
}

/* For bundles of one context and stack. */
static int compare_variants(const void *left, const void *right)
{
    const struct bundle *a = left, *b = right;
    if (a->skid != b->skid || a->event != b->event)
        return COMPARE(id_map_pair(a->skid, a->event), id_map_pair(b->skid, b->event));
    return COMPARE(id_map_pair(a->table, a->time_class), id_map_pair(b->table, b->time_class));
}

static void join(struct bundle *bundle, const struct bundle *other)
{
    bundle->weight += other->weight;
    bundle->time_ns += other->time_ns;
    bundle->sample_count += other->sample_count;
    bundle->stitched_count += other->stitched_count;
}

/* Orders the bundles of one context and stack, joins equals, and gives how many are left. */
static size_t join_variants(struct bundle *bundles, size_t count)
{
    size_t kept_count = 1;
    while (kept_count < count && compare_variants(&bundles[0], &bundles[count - 1]) == 0)
        join(&bundles[0], &bundles[--count]);
    if (count > 1)
        vec_sort(bundles, count, sizeof *bundles, compare_variants);
    for (size_t i = 1; i < count; i++) {
        if (compare_variants(&bundles[kept_count - 1], &bundles[i]) == 0)
            join(&bundles[kept_count - 1], &bundles[i]);
        else
            bundles[kept_count++] = bundles[i];
    }
    return kept_count;
}

void bundle_tables_drain(struct bundle_table *tables, size_t table_count,
                         const struct sample_walk *walk, struct selection *out)
{
    size_t count = 0;
    CLEANUP(memory_cleanup) struct tally *sorted = take_sorted(tables, table_count, walk, &count);
    VEC_RESERVE(&out->bundles, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct bundle *bundles = out->bundles.items + out->bundles.count;
        for (; end < count && sorted[end].place == sorted[first].place; end++)
            bundles[end - first] = bundle_of(&sorted[end], walk);
        out->bundles.count += join_variants(bundles, end - first);
    }
}
