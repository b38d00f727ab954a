/* bundle_table.h: sums samples by stack and kind, on their way into bundles. A zeroed table is
 * empty. Threads: give each its own table. */
#pragma once

#include "query/sample_walk.h"
#include "query/verdict_cache.h"

/* All that tells rows of one stack apart. It has no padding, because it is interned as bytes. */
struct traits {
    uint32_t context, drawn_skid, event;
    uint8_t table, kernel_class;
    uint16_t flags;
};

/* A usual sample has no trait but its context, and the first event of its result. Its kind is its
 * context. That of any other row is this bit and the id of its traits. */
#define KIND_IS_RARE (UINT32_C(1) << 31)

struct tally {
    uint64_t stack; /* Or its place, once the table is closed. */
    uint64_t weight;
    uint32_t count, kind;
};

/* Nearly all the time of a fold is cache misses. So each stack has one word, for the usual samples
 * of the first context that it is met in: that context, their count and their weight. The other
 * rows go to a hash table. */
enum {
    WORD_COUNT_SHIFT = 36,
    WORD_CONTEXT_SHIFT = 48,
};

struct bundle_table {
    uint64_t *words;             /* By stack, or NULL. */
    struct slot *memory, *slots; /* The second is aligned to a cache line. */
    size_t count, capacity;
    struct interner rare_ids;
    struct verdict_cache latest_rare_ids;
    VEC(struct traits) rare_traits;
    VEC(struct tally) tallies; /* What has left the words and the slots. */
};

/* `worker` is the table's place among those of one fold. */
void bundle_table_add(struct bundle_table *shared, unsigned worker, const struct sample_run *run);
/* For rows that are summed already. The tally's kind is not read. */
void bundle_table_add_sum(struct bundle_table *table, struct traits traits, struct tally tally);
/* Leaves all words of a fold in one array, which the caller frees. NULL if there are none. */
uint64_t *bundle_tables_take_words(struct bundle_table *tables, size_t table_count,
                                   uint32_t highest_stack);
/* After that, leaves all else in `tallies`, in order of their places. */
void bundle_table_close(struct bundle_table *table, const uint32_t *places);
void bundle_table_release(struct bundle_table *table);

static inline struct tally bundle_word_tally(uint64_t word, uint32_t stack)
{
    return (struct tally){stack, word & ((UINT64_C(1) << WORD_COUNT_SHIFT) - 1),
                          (word >> WORD_COUNT_SHIFT) %
                              (1 << (WORD_CONTEXT_SHIFT - WORD_COUNT_SHIFT)),
                          word >> WORD_CONTEXT_SHIFT};
}

static inline uint32_t bundle_usual_event(const struct profile_part *part)
{
    return part->id_bases[TABLE_EVENTS] + 1;
}

/* NULL for a usual kind. */
static inline const struct traits *bundle_table_traits(const struct bundle_table *table,
                                                       uint32_t kind)
{
    return kind & KIND_IS_RARE ? &table->rare_traits.items[(kind ^ KIND_IS_RARE) - 1] : NULL;
}
