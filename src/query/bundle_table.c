#include "query/bundle_table.h"

#include <stdlib.h>

#include "base/key_sort.h"
#include "base/memory.h"

/* With many stacks, nearly all the time of a fold is cache misses. So slots are small, those of one
 * context lie in order of stack, and those of a batch are asked for before the first is used. */
enum {
    BATCH_COUNT = 32,
    LEAST_CAPACITY = 4 * BATCH_COUNT,
    LINE_SLOT_COUNT = 4,
    WEIGHT_BITS = 40,
    KEPT_FLAGS = 0xff,
};

#define RARE_BIT (UINT32_C(1) << 31)
/* The top bits of both sums. While they are clear, neither can overflow. */
#define FULL_BITS (UINT64_C(1) << 63 | UINT64_C(1) << (WEIGHT_BITS - 1))
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* All that tells rows of one stack apart. It has no padding, because it is interned as bytes. */
struct traits {
    uint32_t context, drawn_skid, event;
    uint8_t table, kernel_class;
    uint16_t flags;
};
_Static_assert(TABLE_COUNT <= UINT8_MAX, "a table's number must fit a byte");

/* A zeroed one is free. */
struct slot {
    /* A kind and a stack. The kind of a usual sample is its context, and that of any other row is
     * RARE_BIT and the id of its traits. */
    uint64_t key;
    uint64_t sums; /* The count of rows above their weight. */
};

struct tally {
    struct traits traits;
    uint32_t stack, count;
    uint64_t weight;
};

static uint32_t rare_kind(struct bundle_table *table, const struct sample_run *run, size_t i)
{
    const struct sample_mark *mark = &run->marks[i];
    const struct traits traits = {mark->context,
                                  mark->drawn_skid,
                                  run->rows[i].event,
                                  (uint8_t)run->table,
                                  (uint8_t)mark->kernel_class,
                                  run->rows[i].flags & KEPT_FLAGS};
    uint32_t id = interner_add(&table->rare_ids, &traits, sizeof traits);
    if (id > table->rare_traits.count)
        VEC_PUSH(&table->rare_traits, traits);
    return RARE_BIT | id;
}

static void add_tally(struct bundle_table *table, uint64_t key, uint32_t count, uint64_t weight)
{
    uint32_t kind = (uint32_t)(key >> 32);
    struct traits traits = {kind, .event = table->usual_event, .table = TABLE_SAMPLES};
    if (kind & RARE_BIT)
        traits = table->rare_traits.items[(kind ^ RARE_BIT) - 1];
    VEC_PUSH(&table->tallies, (struct tally){traits, (uint32_t)key, count, weight});
}

static void tally_slot(struct bundle_table *table, struct slot slot)
{
    add_tally(table, slot.key, (uint32_t)(slot.sums >> WEIGHT_BITS),
              slot.sums & ((UINT64_C(1) << WEIGHT_BITS) - 1));
}

static size_t home_of(uint64_t key, size_t capacity)
{
    return (size_t)(key + ((key >> 32) * GOLDEN_RATIO >> 32)) & (capacity - 1);
}

/* The key's slot, or the free one where it belongs. The rest of a cache line is tried before the
 * next. Neighbouring lines are often all full, so each key has a stride of its own. */
static inline struct slot *probe(struct slot *slots, size_t capacity, uint64_t key)
{
    for (size_t at = home_of(key, capacity);;) {
        for (size_t i = 0; i < LINE_SLOT_COUNT; i++) {
            if (slots[at ^ i].key == key || !slots[at ^ i].sums)
                return &slots[at ^ i];
        }
        at = (at + (size_t)(key * GOLDEN_RATIO >> 32 | 1) * LINE_SLOT_COUNT) & (capacity - 1);
    }
}

static void grow(struct bundle_table *table, size_t least_capacity)
{
    size_t capacity = MAX(table->capacity * 2, (size_t)LEAST_CAPACITY);
    while (capacity < least_capacity)
        capacity *= 2;
    /* Writing the zeros here faults each page in once; reading fresh pages first does it twice. */
    struct slot *memory = memory_resize(NULL, capacity + LINE_SLOT_COUNT, sizeof *memory);
    struct slot *slots = memory + (0 - (uintptr_t)memory / sizeof *memory) % LINE_SLOT_COUNT;
    memset(slots, 0, capacity * sizeof *slots);
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].sums)
            *probe(slots, capacity, table->slots[i].key) = table->slots[i];
    }
    free(table->memory);
    table->memory = memory;
    table->slots = slots;
    table->capacity = capacity;
}

/* Gives the count of slots in `out`, each with one row. */
static size_t prepare_batch(struct bundle_table *table, const struct sample_run *run, size_t first,
                            struct slot out[BATCH_COUNT])
{
    const struct slot *slots = table->slots;
    const size_t capacity = table->capacity, end = MIN(first + BATCH_COUNT, run->count);
    const uint32_t usual_event = table->usual_event, is_other = run->table != TABLE_SAMPLES;
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        const struct sample_row *row = &run->rows[i];
        const struct sample_mark *mark = &run->marks[i];
        if (mark->context == SAMPLE_DROPPED)
            continue;
        bool is_rare = is_other | (row->event ^ usual_event) | row->flags | mark->drawn_skid |
                       mark->kernel_class | (mark->context & RARE_BIT);
        uint64_t key = id_map_pair(is_rare ? rare_kind(table, run, i) : mark->context, row->stack);
        __builtin_prefetch(&slots[home_of(key, capacity)], true);
        if (row->weight >> (WEIGHT_BITS - 1))
            add_tally(table, key, 1, row->weight);
        else
            out[count++] = (struct slot){key, UINT64_C(1) << WEIGHT_BITS | row->weight};
    }
    return count;
}

static void add_batch(struct bundle_table *table, const struct slot *batch, size_t count)
{
    struct slot *slots = table->slots;
    size_t capacity = table->capacity, new_count = 0;
    for (const struct slot *added = batch; added < batch + count; added++) {
        struct slot *slot = probe(slots, capacity, added->key);
        new_count += !slot->sums;
        if (slot->sums & FULL_BITS) {
            tally_slot(table, *slot);
            slot->sums = 0;
        }
        slot->key = added->key;
        slot->sums += added->sums;
    }
    table->count += new_count;
}

void bundle_table_add(struct bundle_table *shared, const struct sample_run *run)
{
    if (run->count == 0)
        return;
    struct bundle_table table = *shared; /* Its neighbours in memory belong to other threads. */
    if (table.capacity == 0) {
        table.usual_event = run->rows[0].event;
        grow(&table, MIN(run->count * 8, profile_count(run->profile, TABLE_STACKS)));
    }
    for (size_t first = 0; first < run->count; first += BATCH_COUNT) {
        if ((table.count + BATCH_COUNT) * 5 > table.capacity * 4)
            grow(&table, 0);
        struct slot batch[BATCH_COUNT];
        add_batch(&table, batch, prepare_batch(&table, run, first, batch));
    }
    *shared = table;
}

/* Leaves only the tallies. */
static void close_table(struct bundle_table *table)
{
    VEC_RESERVE(&table->tallies, table->tallies.count + table->count);
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].sums)
            tally_slot(table, table->slots[i]);
    }
    free(table->memory);
    interner_release(&table->rare_ids);
    vec_release(&table->rare_traits);
}

struct ranked_tally {
    uint64_t place; /* The context, above as many bits as a stack needs. */
    const struct tally *tally;
};

static struct ranked_tally *rank_tallies(const struct bundle_table *tables, size_t table_count,
                                         uint32_t highest_stack, size_t *count_out)
{
    for (size_t k = 0; k < table_count; k++)
        *count_out += tables[k].tallies.count;
    struct ranked_tally *ranked = memory_resize(NULL, *count_out, sizeof *ranked), *next = ranked;
    int stack_bits = 32 - __builtin_clz(highest_stack | 1);
    for (size_t k = 0; k < table_count; k++) {
        VEC_EACH(tally, &tables[k].tallies)
            *next++ = (struct ranked_tally){
                (uint64_t)tally->traits.context << stack_bits | tally->stack, tally};
    }
    key_sort(ranked, *count_out, sizeof *ranked);
    return ranked;
}

static struct bundle bundle_of(const struct tally *tally, const struct sample_walk *walk)
{
    const struct traits *traits = &tally->traits;
    const struct event_row *events = profile_rows(walk->profile, TABLE_EVENTS);
    const struct sample_row row = {.weight = tally->weight,
                                   .event = traits->event,
                                   .stack = tally->stack,
                                   .flags = traits->flags};
    return (struct bundle){
        .stack = row.stack,
        .skid = sample_walk_skid(walk, &row, traits->drawn_skid),
        .context = traits->context,
        .event = row.event,
        .table = traits->table,
        .time_class = sample_walk_class(walk, row.stack, traits->kernel_class),
        .weight = row.weight,
        .time_ns = measure_weigh(walk->query, events, traits->table, &row),
        .sample_count = row.flags & (SAMPLE_TIME_ONLY | SAMPLE_COUNT_ONLY) ? 0 : tally->count,
        .stitched_count = row.flags & SAMPLE_STITCHED ? tally->count : 0,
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
    for (size_t k = 0; k < table_count; k++)
        close_table(&tables[k]);
    size_t count = 0;
    CLEANUP(memory_cleanup)
    struct ranked_tally *ranked =
        rank_tallies(tables, table_count, profile_count(walk->profile, TABLE_STACKS), &count);
    VEC_RESERVE(&out->bundles, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct bundle *bundles = out->bundles.items + out->bundles.count;
        for (; end < count && ranked[end].place == ranked[first].place; end++) {
            __builtin_prefetch(ranked[MIN(end + BATCH_COUNT, count - 1)].tally);
            bundles[end - first] = bundle_of(ranked[end].tally, walk);
        }
        out->bundles.count += join_variants(bundles, end - first);
    }
    for (size_t k = 0; k < table_count; k++)
        vec_release(&tables[k].tallies);
}
