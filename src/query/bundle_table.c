#include "query/bundle_table.h"

#include <stdlib.h>

#include "base/key_sort.h"
#include "base/memory.h"
#include "base/units.h"

/* Slots are small, those of one kind lie in order of stack, and those of a batch are asked for
 * before the first is used. */
enum {
    BATCH_COUNT = 32,
    AHEAD_COUNT = 96,
    LEAST_CAPACITY = 4 * BATCH_COUNT,
    LINE_SLOT_COUNT = 4,
    WEIGHT_BITS = 40,
    KEPT_FLAGS = 0xff,
    TRAITS_WIDTH = sizeof(struct traits) / sizeof(uint64_t),
    WORKERS_ALWAYS_WITH_WORDS = 2,
};
_Static_assert(TABLE_COUNT <= UINT8_MAX, "a table's number must fit a byte");

/* The top bits of both sums. While they are clear, neither can overflow. */
#define SLOT_FULL_BITS (UINT64_C(1) << 63 | UINT64_C(1) << (WEIGHT_BITS - 1))
#define WORD_FULL_BITS \
    (UINT64_C(1) << (WORD_CONTEXT_SHIFT - 1) | UINT64_C(1) << (WORD_COUNT_SHIFT - 1))
#define WORD_CONTEXT_BITS (UINT64_MAX << WORD_CONTEXT_SHIFT)
#define ALL_WORDS_LIMIT_BYTES (256 * MIB)
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* A zeroed one is free. */
struct slot {
    uint64_t key;  /* A kind and a stack. */
    uint64_t sums; /* The count of rows above their weight. */
};

struct batch {
    struct slot slots[BATCH_COUNT];
    size_t count;
};

static uint32_t rare_kind(struct bundle_table *table, struct traits traits)
{
    traits.flags &= KEPT_FLAGS;
    uint64_t numbers[TRAITS_WIDTH];
    memcpy(numbers, &traits, sizeof numbers);
    if (!table->latest_rare_ids.entries)
        table->latest_rare_ids = verdict_cache_for(TRAITS_WIDTH);
    const struct verdict_cache cache = {TRAITS_WIDTH, table->latest_rare_ids.entries};
    uint32_t id = verdict_cache_get(&cache, numbers);
    if (id == VERDICT_UNKNOWN) {
        id = interner_add(&table->rare_ids, &traits, sizeof traits);
        verdict_cache_put(&table->latest_rare_ids, numbers, id);
    }
    if (id > table->rare_traits.count)
        VEC_PUSH(&table->rare_traits, traits);
    return KIND_IS_RARE | id;
}

static struct traits traits_of(const struct sample_run *run, size_t i)
{
    const struct sample_mark *mark = &run->marks[i];
    return (struct traits){mark->context,
                           mark->drawn_skid,
                           run->rows[i].event,
                           (uint8_t)run->table,
                           (uint8_t)mark->kernel_class,
                           (uint16_t)run->rows[i].flags};
}

static struct tally tally_of(struct slot slot)
{
    return (struct tally){(uint32_t)slot.key, slot.sums & ((UINT64_C(1) << WEIGHT_BITS) - 1),
                          (uint32_t)(slot.sums >> WEIGHT_BITS), (uint32_t)(slot.key >> 32)};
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

static void grow(struct bundle_table *table)
{
    size_t capacity = MAX(table->capacity * 2, (size_t)LEAST_CAPACITY);
    struct slot *memory = memory_alloc_touched(capacity + LINE_SLOT_COUNT, sizeof *memory);
    struct slot *slots = memory + (0 - (uintptr_t)memory / sizeof *memory) % LINE_SLOT_COUNT;
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].sums)
            *probe(slots, capacity, table->slots[i].key) = table->slots[i];
    }
    free(table->memory);
    table->memory = memory;
    table->slots = slots;
    table->capacity = capacity;
}

static void add_batch(struct bundle_table *table, struct batch *batch)
{
    struct slot *slots = table->slots;
    size_t capacity = table->capacity, new_count = 0;
    for (const struct slot *added = batch->slots; added < batch->slots + batch->count; added++) {
        struct slot *slot = probe(slots, capacity, added->key);
        new_count += !slot->sums;
        if (slot->sums & SLOT_FULL_BITS) {
            VEC_PUSH(&table->tallies, tally_of(*slot));
            slot->sums = 0;
        }
        slot->key = added->key;
        slot->sums += added->sums;
    }
    batch->count = 0;
    table->count += new_count;
    if ((table->count + BATCH_COUNT) * 5 > capacity * 4)
        grow(table);
}

static inline void add_to_slots(struct bundle_table *table, struct batch *batch, struct tally tally)
{
    if (tally.weight >> (WEIGHT_BITS - 1)) {
        VEC_PUSH(&table->tallies, tally);
        return;
    }
    uint64_t key = id_map_pair(tally.kind, (uint32_t)tally.stack);
    __builtin_prefetch(&table->slots[home_of(key, table->capacity)], true);
    batch->slots[batch->count++] =
        (struct slot){key, (uint64_t)tally.count << WEIGHT_BITS | tally.weight};
    if (batch->count == BATCH_COUNT)
        add_batch(table, batch);
}

/* False if the word belongs to another context, or is full. */
static inline bool add_to_word(uint64_t *word, uint64_t added)
{
    uint64_t context = added & WORD_CONTEXT_BITS, old = *word ? *word : context;
    if ((old ^ context) & (WORD_CONTEXT_BITS | WORD_FULL_BITS))
        return false;
    *word = old + (added ^ context);
    return true;
}

/* Not 0 if the row has any trait but its context. */
static inline uint32_t rare_bits(const struct sample_row *row, const struct sample_mark *mark,
                                 uint32_t usual_event, uint32_t least_stack)
{
    return (row->stack < least_stack) | (row->event ^ usual_event) | row->flags | mark->drawn_skid |
           mark->kernel_class;
}

static void add_rows(struct bundle_table *table, const struct sample_run *run)
{
    struct batch batch = {0};
    uint64_t *words = table->words;
    const uint32_t usual_event = bundle_usual_event(run->part);
    /* Stack 0 belongs to every result, but only the first one's event can be told from it. */
    const uint32_t least_stack = run->table != TABLE_SAMPLES ? UINT32_MAX : usual_event != 1;
    const struct sample_row *row = run->rows, *end = row + run->count;
    const struct sample_row *prefetch_end =
        words ? end - MIN(run->count, (size_t)AHEAD_COUNT) : row;
    for (const struct sample_mark *mark = run->marks; row < end; row++, mark++) {
        if (row < prefetch_end)
            __builtin_prefetch(&words[row[AHEAD_COUNT].stack], true);
        struct tally tally = {row->stack, row->weight, 1, mark->context};
        uint32_t rare = rare_bits(row, mark, usual_event, least_stack);
        if (__builtin_expect(words && !(rare | tally.kind >> (64 - WORD_CONTEXT_SHIFT) |
                                        tally.weight >> (WORD_COUNT_SHIFT - 1)),
                             true)) {
            uint64_t *word = &words[tally.stack];
            uint64_t added = (uint64_t)tally.kind << WORD_CONTEXT_SHIFT |
                             UINT64_C(1) << WORD_COUNT_SHIFT | tally.weight;
            if (__builtin_expect(add_to_word(word, added), true))
                continue;
            if (*word & WORD_FULL_BITS) {
                tally = bundle_word_tally(*word, row->stack);
                *word = added;
            }
        } else if (tally.kind == SAMPLE_DROPPED) {
            continue;
        } else if (rare || tally.kind & KIND_IS_RARE) {
            tally.kind = rare_kind(table, traits_of(run, (size_t)(row - run->rows)));
        }
        add_to_slots(table, &batch, tally);
    }
    add_batch(table, &batch);
}

void bundle_table_add(struct bundle_table *shared, unsigned worker, const struct sample_run *run)
{
    struct bundle_table table = *shared; /* Its neighbours in memory belong to other threads. */
    if (table.capacity == 0) {
        size_t word_count = (size_t)run->highest_stack + 1;
        if (worker < MAX(ALL_WORDS_LIMIT_BYTES / sizeof(uint64_t) / word_count,
                         (size_t)WORKERS_ALWAYS_WITH_WORDS))
            table.words = memory_alloc_touched(word_count, sizeof(uint64_t));
        grow(&table);
    }
    add_rows(&table, run);
    *shared = table;
}

void bundle_table_add_sum(struct bundle_table *table, struct traits traits, struct tally tally)
{
    tally.kind = rare_kind(table, traits);
    VEC_PUSH(&table->tallies, tally);
}

uint64_t *bundle_tables_take_words(struct bundle_table *tables, size_t table_count,
                                   uint32_t highest_stack)
{
    uint64_t *all = NULL;
    for (struct bundle_table *table = tables; table < tables + table_count; table++) {
        CLEANUP(memory_cleanup) uint64_t *words = TAKE(table->words);
        if (!all)
            all = TAKE(words);
        for (size_t stack = 0; words && stack <= highest_stack; stack++) {
            /* A word of 0 adds nothing to one of context 0, and is no tally for another. */
            if ((words[stack] & WORD_FULL_BITS || !add_to_word(&all[stack], words[stack])) &&
                words[stack])
                VEC_PUSH(&table->tallies, bundle_word_tally(words[stack], (uint32_t)stack));
        }
    }
    return all;
}

void bundle_table_close(struct bundle_table *table, const uint32_t *places)
{
    VEC_RESERVE(&table->tallies, table->tallies.count + table->count);
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].sums)
            table->tallies.items[table->tallies.count++] = tally_of(table->slots[i]);
    }
    free(TAKE(table->memory));
    VEC_EACH(tally, &table->tallies)
        tally->stack = places[tally->stack];
    VEC_SORT_BY_KEY(&table->tallies);
}

void bundle_table_release(struct bundle_table *table)
{
    free(table->words);
    free(table->memory);
    interner_release(&table->rare_ids);
    verdict_cache_release(&table->latest_rare_ids);
    vec_release(&table->rare_traits);
    vec_release(&table->tallies);
}
