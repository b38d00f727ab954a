#include "store/sample_sums.h"

#include <stdlib.h>

#include "base/id_map.h"
#include "base/interner.h"
#include "base/long_work.h"
#include "base/memory.h"
#include "store/sample_rules.h"

enum {
    LEAST_SAMPLE_COUNT = 1 << 18, /* Fewer are read in about a millisecond. */
    LEAST_SAMPLES_PER_SUM = 16,
    SUM_LIMIT = 1 << 19, /* For the recorder's memory. */
};

uint64_t sample_sums_basis(const struct store_reader *reader)
{
    uint64_t hash = id_map_pair(store_reader_count(reader, TABLE_RESTACKS),
                                store_reader_count(reader, TABLE_SKIDS));
    size_t count = 0;
    const struct store_block *blocks = store_reader_blocks(reader, TABLE_SAMPLES, &count);
    for (size_t i = 0; i < count; i++)
        hash = sample_sums_mix(hash, blocks[i].payload_checksum);
    const struct symbol_row *symbols = store_reader_rows(reader, TABLE_SYMBOLS);
    const struct wait_site_row *sites = store_reader_rows(reader, TABLE_WAIT_SITES);
    for (size_t id = 1; id <= store_reader_count(reader, TABLE_ADDRESSES); id++)
        hash = sample_sums_mix(hash, (uint64_t)symbols[id].skid * 2 +
                                         (sites[id].flags & WAIT_SITE_SYSTEM_CALL ? 1 : 0));
    return hash;
}

uint64_t sample_sums_whole_count(const struct store_reader *reader)
{
    size_t count = 0;
    const struct store_block *blocks = store_reader_blocks(reader, TABLE_SAMPLES, &count);
    uint64_t sample_count = 0;
    for (size_t i = 0; i < count; i++)
        sample_count += blocks[i].row_count;
    return sample_count;
}

/* All that tells the sums of one stack apart. It is interned as bytes. */
struct variant {
    uint32_t event, flags, skid, system_call;
};

struct summing {
    const struct stack_row *stacks;
    const struct address_row *addresses;
    const struct symbol_row *symbols;
    const struct skid_row *skids;
    const struct wait_site_row *sites;
    const struct event_row *events;
    const struct thread_row *threads;
    uint64_t basis;

    struct store_scratch scratch;
    struct system_call *latest_calls; /* By thread. */
    struct interner variants;
    struct variant latest_variant;
    uint32_t latest_variant_id;
    struct id_map ids; /* By variant and stack. */
    VEC(struct sample_sum_row) sums;
};

static struct summing summing_for(const struct store_reader *reader)
{
    size_t thread_count = store_reader_count(reader, TABLE_THREADS);
    return (struct summing){
        .stacks = store_reader_rows(reader, TABLE_STACKS),
        .addresses = store_reader_rows(reader, TABLE_ADDRESSES),
        .symbols = store_reader_rows(reader, TABLE_SYMBOLS),
        .skids = store_reader_rows(reader, TABLE_SKIDS),
        .sites = store_reader_rows(reader, TABLE_WAIT_SITES),
        .events = store_reader_rows(reader, TABLE_EVENTS),
        .threads = store_reader_rows(reader, TABLE_THREADS),
        .basis = sample_sums_basis(reader),
        .latest_calls = memory_alloc(thread_count + 1, sizeof(struct system_call)),
    };
}

static void summing_release(struct summing *summing)
{
    store_scratch_release(&summing->scratch);
    free(summing->latest_calls);
    interner_release(&summing->variants);
    id_map_release(&summing->ids);
    vec_release(&summing->sums);
}

static struct variant variant_of(struct summing *summing, const struct sample_row *row)
{
    uint32_t address = summing->stacks[row->stack].address, skid = summing->symbols[address].skid;
    struct system_call *call = &summing->latest_calls[row->thread];
    if (row->stack && summing->sites[address].flags & WAIT_SITE_SYSTEM_CALL)
        *call = (struct system_call){row->time_ns, row->stack};
    bool draws = summing->skids[skid].next && sample_may_skid(summing->events, row);
    return (struct variant){row->event, row->flags,
                            draws ? sample_draw_skid(summing->skids, skid, row->time_ns,
                                                     summing->threads[row->thread].tid)
                                  : 0,
                            sample_system_call(call, row, summing->stacks, summing->addresses)};
}

static void add_sample(struct summing *summing, const struct sample_row *row)
{
    struct variant variant = variant_of(summing, row);
    if (!summing->latest_variant_id ||
        memcmp(&variant, &summing->latest_variant, sizeof variant) != 0) {
        summing->latest_variant = variant;
        summing->latest_variant_id = interner_add(&summing->variants, &variant, sizeof variant);
    }
    uint32_t id = id_map_intern(&summing->ids, id_map_pair(summing->latest_variant_id, row->stack));
    if (id > summing->sums.count)
        VEC_PUSH(&summing->sums, (struct sample_sum_row){.basis = summing->basis,
                                                         .stack = row->stack,
                                                         .event = variant.event,
                                                         .flags = variant.flags,
                                                         .skid = variant.skid,
                                                         .system_call = variant.system_call});
    summing->sums.items[id - 1].count++;
    summing->sums.items[id - 1].weight += row->weight;
}

/* False if there would be too many, or a block is damaged. */
static bool sum_samples(const struct store_reader *reader, size_t limit, struct summing *summing)
{
    summing->scratch.columns = COLUMN_OF(sample, time_ns) | COLUMN_OF(sample, weight) |
                               COLUMN_OF(sample, thread) | COLUMN_OF(sample, event) |
                               COLUMN_OF(sample, stack) | COLUMN_OF(sample, flags);
    size_t count = 0;
    const struct store_block *blocks = store_reader_blocks(reader, TABLE_SAMPLES, &count);
    for (size_t i = 0; i < count && summing->sums.count <= limit; i++) {
        long_work_tell("summing", "samples", i, count);
        const void *rows = NULL;
        CLEANUP(error_cleanup)
        struct error *damage =
            store_reader_read_block(reader, &blocks[i], &summing->scratch, &rows);
        if (damage)
            return false;
        for (size_t row = 0; row < blocks[i].row_count; row++)
            add_sample(summing, (const struct sample_row *)rows + row);
    }
    return summing->sums.count <= limit;
}

static bool has_sums(const struct store_reader *reader, struct summing *summing)
{
    size_t count = 0;
    const struct store_block *blocks = store_reader_blocks(reader, TABLE_SAMPLE_SUMS, &count);
    for (size_t i = 0; i < count; i++) {
        const void *rows = NULL;
        CLEANUP(error_cleanup)
        struct error *damage =
            store_reader_read_block(reader, &blocks[i], &summing->scratch, &rows);
        if (!damage && blocks[i].row_count &&
            ((const struct sample_sum_row *)rows)->basis == summing->basis)
            return true;
    }
    return false;
}

struct error *sample_sums_add(const char *path, struct store_writer *writer)
{
    uint64_t sample_count = store_writer_row_count(writer, TABLE_SAMPLES);
    if (sample_count < LEAST_SAMPLE_COUNT)
        return NULL;
    CLEANUP(store_reader_cleanup) struct store_reader *reader = NULL;
    TRY(store_reader_open(path, &reader));
    CLEANUP(summing_release) struct summing summing = summing_for(reader);
    size_t limit = (size_t)MIN(sample_count / LEAST_SAMPLES_PER_SUM, (uint64_t)SUM_LIMIT);
    if (has_sums(reader, &summing) || !sum_samples(reader, limit, &summing))
        return NULL;
    id_map_release(&summing.ids);
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    VEC_EACH(sum, &summing.sums)
        store_batch_add(batch, TABLE_SAMPLE_SUMS, sum);
    vec_release(&summing.sums);
    return store_writer_commit(writer, batch);
}
