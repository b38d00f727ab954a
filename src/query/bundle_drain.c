/* The places are divided into shares, one for each thread. A share has a run of bundles for each
 * context. The runs are counted first, so that each bundle is written where it belongs. */
#include "query/bundle_drain.h"

#include <stdlib.h>

#include "base/key_sort.h"
#include "base/memory.h"
#include "base/os_thread.h"

enum {
    TABLE_LIMIT = BLOCK_PASS_WORKER_LIMIT,
    PLACES_WORTH_A_THREAD = 16384,
    AHEAD_COUNT = 24,
};

struct run {
    size_t first, end;
};

struct drain {
    struct bundle_table *tables;
    const struct sample_walk *walk;
    const struct stack_order *order;
    const struct event_row *events;
    bool has_one_part;
    uint64_t *words; /* Or NULL. */
    size_t context_count, share_count, share_place_count;
    struct run *runs; /* By share, and then by context. */
    struct bundle *bundles;
};

static void drain_release(struct drain *drain)
{
    for (size_t i = 0; i < TABLE_LIMIT; i++)
        bundle_table_release(&drain->tables[i]);
    free(drain->words);
    free(drain->runs);
}

static void close_table(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct drain *drain = context;
    struct bundle_table table = drain->tables[index];
    bundle_table_close(&table, drain->order->places);
    drain->tables[index] = table;
}

static void close_tables(struct drain *drain)
{
    drain->words = bundle_tables_take_words(drain->tables, TABLE_LIMIT, drain->walk->highest_stack);
    size_t used_count = TABLE_LIMIT;
    while (used_count > 1 && !drain->tables[used_count - 1].capacity)
        used_count--;
    os_thread_for_each(used_count, close_table, drain);
}

static void count_run_lengths(struct drain *drain)
{
    const uint32_t share_place_count = (uint32_t)drain->share_place_count;
    for (size_t stack = 0; drain->words && stack <= drain->walk->highest_stack; stack++) {
        uint64_t word = drain->words[stack];
        size_t share = drain->order->places[stack] / share_place_count;
        drain->runs[share * drain->context_count + (word >> WORD_CONTEXT_SHIFT)].end += word != 0;
    }
    for (const struct bundle_table *table = drain->tables; table < drain->tables + TABLE_LIMIT;
         table++) {
        VEC_EACH(tally, &table->tallies) {
            const struct traits *rare = bundle_table_traits(table, tally->kind);
            size_t share = (uint32_t)tally->stack / share_place_count;
            drain->runs[share * drain->context_count + (rare ? rare->context : tally->kind)].end++;
        }
    }
}

/* Leaves the runs empty, each with room after it. Gives the room of all. */
static size_t lay_out_runs(struct drain *drain)
{
    const struct grouping *grouping = drain->walk->grouping;
    size_t place_count = (size_t)drain->walk->highest_stack + 1, end = 0;
    drain->context_count = grouping ? grouping->contexts.pairs.count + 1 : 1;
    drain->share_count =
        MIN(1 + place_count / MAX(drain->context_count, (size_t)PLACES_WORTH_A_THREAD),
            (size_t)os_thread_cpu_count());
    drain->share_place_count = (place_count + drain->share_count - 1) / drain->share_count;
    drain->runs = memory_alloc(drain->share_count * drain->context_count, sizeof(struct run));
    count_run_lengths(drain);
    for (size_t context = 0; context < drain->context_count; context++) {
        for (size_t share = 0; share < drain->share_count; share++) {
            struct run *run = &drain->runs[share * drain->context_count + context];
            size_t length = run->end;
            *run = (struct run){end, end};
            end += length;
        }
    }
    return end;
}

/* `rare` is NULL for a usual kind. */
static inline void put(const struct drain *drain, struct run *runs, uint32_t place,
                       struct tally tally, const struct traits *rare)
{
    const struct sample_walk *walk = drain->walk;
    uint32_t stack = drain->order->rows[place].stack;
    struct traits traits = {tally.kind, .event = 1, .table = TABLE_SAMPLES};
    if (rare)
        traits = *rare;
    else if (!drain->has_one_part)
        traits.event = bundle_usual_event(profile_part_of(walk->profile, TABLE_STACKS, stack));
    const struct sample_row row = {
        .weight = tally.weight, .event = traits.event, .stack = stack, .flags = traits.flags};
    drain->bundles[runs[traits.context].end++] = (struct bundle){
        .stack = stack,
        .place = place,
        .skid = sample_walk_skid(walk, &row, traits.drawn_skid),
        .context = traits.context,
        .event = row.event,
        .table = traits.table,
        .time_class = (uint8_t)sample_walk_class(walk, stack, traits.kernel_class),
        .is_stitched = row.flags & SAMPLE_STITCHED,
        .weight = row.weight,
        .time_ns = sample_cpu_ns(drain->events, &row),
        .sample_count = row.flags & (SAMPLE_TIME_ONLY | SAMPLE_COUNT_ONLY) ? 0 : tally.count,
    };
}

/* Puts the tallies of that place, and gives the next place that has any. */
static uint64_t put_tallies(const struct drain *drain, struct run *runs, uint32_t place,
                            size_t cursors[TABLE_LIMIT])
{
    uint64_t next_place = UINT64_MAX;
    for (size_t i = 0; i < TABLE_LIMIT; i++) {
        const struct bundle_table *table = &drain->tables[i];
        for (; cursors[i] < table->tallies.count; cursors[i]++) {
            const struct tally *tally = &table->tallies.items[cursors[i]];
            if (tally->stack != place) {
                next_place = MIN(next_place, tally->stack);
                break;
            }
            put(drain, runs, place, *tally, bundle_table_traits(table, tally->kind));
        }
    }
    return next_place;
}

/* For bundles of one context and stack. */
static int compare_variants(const void *left, const void *right)
{
    const struct bundle *a = left, *b = right;
    if (a->skid != b->skid || a->event != b->event)
        return COMPARE(id_map_pair(a->skid, a->event), id_map_pair(b->skid, b->event));
    if (a->table != b->table || a->time_class != b->time_class)
        return COMPARE(id_map_pair(a->table, a->time_class), id_map_pair(b->table, b->time_class));
    return COMPARE(a->is_stitched, b->is_stitched);
}

static void join(struct bundle *bundle, const struct bundle *other)
{
    bundle->weight += other->weight;
    bundle->time_ns += other->time_ns;
    bundle->sample_count += other->sample_count;
}

/* Orders the bundles of each stack, and joins equals. */
static void join_variants(struct bundle *bundles, struct run *run)
{
    size_t kept_end = run->first;
    for (size_t first = run->first, end = first; first < run->end; first = end) {
        bool are_alike = true;
        while (++end < run->end && bundles[end].place == bundles[first].place)
            are_alike &= compare_variants(&bundles[first], &bundles[end]) == 0;
        if (!are_alike)
            vec_sort(bundles + first, end - first, sizeof *bundles, compare_variants);
        if (kept_end++ != first)
            bundles[kept_end - 1] = bundles[first];
        for (size_t i = first + 1; i < end; i++) {
            if (are_alike || compare_variants(&bundles[kept_end - 1], &bundles[i]) == 0)
                join(&bundles[kept_end - 1], &bundles[i]);
            else
                bundles[kept_end++] = bundles[i];
        }
    }
    run->end = kept_end;
}

static void fill_share(void *context, size_t share, unsigned worker)
{
    (void)worker;
    const struct drain *drain = context;
    const struct placed_stack *rows = drain->order->rows;
    struct run *shared_runs = drain->runs + share * drain->context_count;
    /* The neighbours of those in memory belong to other threads. */
    CLEANUP(memory_cleanup) struct run *runs = memory_alloc(drain->context_count, sizeof *runs);
    memcpy(runs, shared_runs, drain->context_count * sizeof *runs);

    size_t first = share * drain->share_place_count, cursors[TABLE_LIMIT];
    size_t end = MIN(first + drain->share_place_count, (size_t)drain->walk->highest_stack + 1);
    for (size_t i = 0; i < TABLE_LIMIT; i++)
        cursors[i] = VEC_COUNT_BELOW(&drain->tables[i].tallies, first);
    for (uint64_t place = first, tallied_place = first; place < end; place++) {
        if (place == tallied_place)
            tallied_place = put_tallies(drain, runs, (uint32_t)place, cursors);
        if (!drain->words)
            continue;
        uint32_t stack = rows[place].stack, soon = rows[MIN(place + AHEAD_COUNT, end - 1)].stack;
        __builtin_prefetch(&drain->words[soon]);
        __builtin_prefetch(&drain->walk->classes.stacks[soon]);
        if (drain->words[stack])
            put(drain, runs, (uint32_t)place, bundle_word_tally(drain->words[stack], stack), NULL);
    }
    for (size_t i = 0; i < drain->context_count; i++) {
        join_variants(drain->bundles, &runs[i]);
        shared_runs[i] = runs[i];
    }
}

/* Gives the count of bundles. */
static size_t close_gaps(const struct drain *drain)
{
    size_t count = 0;
    for (size_t context = 0; context < drain->context_count; context++) {
        for (size_t share = 0; share < drain->share_count; share++) {
            struct run run = drain->runs[share * drain->context_count + context];
            if (run.first != count)
                memmove(drain->bundles + count, drain->bundles + run.first,
                        (run.end - run.first) * sizeof(struct bundle));
            count += run.end - run.first;
        }
    }
    return count;
}

void bundle_drain(struct bundle_table tables[BLOCK_PASS_WORKER_LIMIT],
                  const struct sample_walk *walk, struct selection *out)
{
    size_t part_count = 0;
    profile_parts(walk->profile, &part_count);
    CLEANUP(drain_release)
    struct drain drain = {tables, walk, out->order, profile_rows(walk->profile, TABLE_EVENTS),
                          .has_one_part = part_count == 1};
    close_tables(&drain);
    size_t room_count = lay_out_runs(&drain);
    VEC_RESERVE(&out->bundles, room_count);
    drain.bundles = out->bundles.items;
    os_thread_for_each(drain.share_count, fill_share, &drain);
    out->bundles.count = close_gaps(&drain);
}
