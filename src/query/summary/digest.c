#include "query/summary/digest.h"

#include "analysis/built_in_rules.h"
#include "base/os_memory.h"
#include "query/events/event_list.h"
#include "query/summary/state.h"
#include "query/view.h"

enum {
    /* With less of all three, a summary takes a few tens of ms, as would the digest. */
    LEAST_SAMPLE_COUNT = 1 << 18,
    LEAST_STACK_COUNT = 1 << 17,
    LEAST_BYTES = 16 << 20,
    TOP_LIMIT = 100,
};

static uint64_t add_text(uint64_t basis, const char *text)
{
    struct bytes bytes = {(const uint8_t *)text, text ? strlen(text) : 0};
    return sample_sums_mix(basis, text ? block_checksum(bytes) : 0);
}

/* Stands for the first blocks of a result, and for how this release counts their samples. */
static uint64_t basis_of(const struct store_layout *layout, size_t block_count)
{
    uint64_t basis = add_text(0, HOTSPUR_VERSION);
    for (const struct code_rule *rule = built_in_rules; rule->kind != RULE_NONE; rule++)
        basis =
            add_text(add_text(sample_sums_mix(basis, rule->kind), rule->module), rule->function);
    for (size_t i = 0; i < block_count; i++) {
        const struct store_block *block = &layout->blocks.items[i];
        basis = sample_sums_mix(basis, id_map_pair(block->row_count, block->payload_checksum));
    }
    return basis;
}

static void write_totals(const struct summary *summary, struct store_batch *batch)
{
    const struct store_layout *layout = store_reader_layout(summary->first_part);
    const struct selection *selection = &summary->selection;
    store_batch_add(batch, TABLE_DIGEST,
                    &(struct digest_row){
                        .basis = basis_of(layout, layout->blocks.count),
                        .cpu_ns = selection->time_ns,
                        .sampled_ns = selection->sampled_ns,
                        .spin_ns = selection->class_ns[TIME_SPIN],
                        .overhead_ns = selection->class_ns[TIME_OVERHEAD],
                        .kernel_ns = selection->doubts.kernel_ns,
                        .unsampled_ns = selection->doubts.unsampled_ns,
                        .mpi_ns = summary->mpi_ns,
                        .jit_ns = summary->jit_ns,
                        .python_ns = summary->python_ns,
                        .count = selection->sample_count,
                        .stitched_count = selection->doubts.stitched_count,
                        .broken_count = selection->doubts.broken_count,
                        .cut_count = selection->doubts.cut_count,
                        .narrow_count = selection->doubts.narrow_count,
                        .broken_modules = selection->doubts.broken_modules,
                    });
    for (size_t address = 0; address <= profile_count(summary->profile, TABLE_ADDRESSES);
         address++) {
        const struct address_sum *sum = &selection->by_address[address];
        if (sum->has_bundles)
            store_batch_add(
                batch, TABLE_DIGEST_ADDRESSES,
                &(struct digest_address_row){(uint32_t)address, sum->time_ns, sum->sample_count});
    }
}

static struct error *write_top(const struct summary *summary, enum top_list list,
                               struct store_batch *batch)
{
    CLEANUP(report_cleanup) struct report *table = NULL;
    TRY(summary_find_top(summary, list, TOP_LIMIT, &table));
    VEC_EACH(row, &table->rows) {
        struct flat_sum sum = hotspots_sum_in(table, row);
        bool has_owner = row->cells[1].type == CELL_TEXT;
        store_batch_add(batch, TABLE_DIGEST_TOPS,
                        &(struct digest_top_row){
                            list, row->cells[0].text, has_owner ? row->cells[1].text : NULL,
                            has_owner, sum.forms, sum.self_ns, sum.total_ns, sum.sample_count,
                            sum.class_ns[TIME_SPIN], sum.class_ns[TIME_OVERHEAD]});
    }
    return NULL;
}

struct error *digest_add(const char *path, struct store_writer *writer)
{
    if (store_writer_row_count(writer, TABLE_SAMPLES) < LEAST_SAMPLE_COUNT &&
        store_writer_row_count(writer, TABLE_STACKS) < LEAST_STACK_COUNT &&
        store_writer_final_size_bytes(writer) < LEAST_BYTES)
        return NULL;
    os_memory_keep_little(); /* With many stacks, this is the recorder's peak. */
    CLEANUP(profile_cleanup) struct profile *profile = NULL;
    TRY(profile_open(&path, 1, &profile));
    if (event_list_has_counts(profile))
        return NULL;
    const struct query query = {.view = &summary_view, .saves_memory = true};
    CLEANUP(report_cleanup) struct report *report = report_create();
    CLEANUP(summary_release) struct summary summary = {0};
    TRY(summary_start(profile, &query, report, &summary));
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    write_totals(&summary, batch);
    for (enum top_list list = 0; list < TOP_LIST_COUNT; list++) {
        if (summary_has_top(&summary, list))
            TRY(write_top(&summary, list, batch));
    }
    return store_reader_has_met_damage(summary.first_part) ? NULL
                                                           : store_writer_commit(writer, batch);
}

static void set_classes(uint64_t time_ns, uint64_t spin_ns, uint64_t overhead_ns,
                        uint64_t class_ns_out[TIME_CLASS_COUNT])
{
    class_ns_out[TIME_EFFECTIVE] = time_ns - spin_ns - overhead_ns;
    class_ns_out[TIME_SPIN] = spin_ns;
    class_ns_out[TIME_OVERHEAD] = overhead_ns;
}

static void read_totals(const struct digest_row *row, struct summary *summary)
{
    struct selection *selection = &summary->selection;
    selection->time_ns = row->cpu_ns;
    selection->sampled_ns = row->sampled_ns;
    selection->sample_count = row->count;
    set_classes(row->cpu_ns, row->spin_ns, row->overhead_ns, selection->class_ns);
    selection->doubts = (struct doubts){
        .broken_count = row->broken_count,
        .stitched_count = row->stitched_count,
        .cut_count = row->cut_count,
        .narrow_count = row->narrow_count,
        .kernel_ns = row->kernel_ns,
        .unsampled_ns = row->unsampled_ns,
        .broken_modules = arena_copy_string(&summary->report->arena, row->broken_modules),
    };
    summary->mpi_ns = row->mpi_ns;
    summary->jit_ns = row->jit_ns;
    summary->python_ns = row->python_ns;
}

static void read_top(const struct digest_top_row *row, struct summary *summary)
{
    if (row->list >= TOP_LIST_COUNT || summary->stored_tops[row->list].count == TOP_LIMIT)
        return;
    struct arena *arena = &summary->report->arena;
    struct named_hotspot hotspot = {
        {cell_text(arena_copy_string(arena, row->name))},
        .sum = {.forms = row->forms,
                .self_ns = row->self_ns,
                .total_ns = row->total_ns,
                .sample_count = row->count},
    };
    if (row->has_owner)
        hotspot.names[1] = cell_text(arena_copy_string(arena, row->owner));
    set_classes(row->self_ns, row->spin_ns, row->overhead_ns, hotspot.sum.class_ns);
    VEC_PUSH(&summary->stored_tops[row->list], hotspot);
}

/* False if the block is damaged, out of date or no part of a digest. */
static bool read_block(const struct store_block *block, uint64_t basis, struct summary *summary)
{
    enum table table = block->table;
    if (table != TABLE_DIGEST && table != TABLE_DIGEST_ADDRESSES && table != TABLE_DIGEST_TOPS)
        return false;
    CLEANUP(store_scratch_release) struct store_scratch scratch = {0};
    const void *rows = NULL;
    CLEANUP(error_cleanup)
    struct error *damage = store_reader_read_block(summary->first_part, block, &scratch, &rows);
    if (damage)
        return false;
    const struct digest_row *totals = rows;
    const struct digest_address_row *addresses = rows;
    const struct digest_top_row *tops = rows;
    if (table == TABLE_DIGEST) {
        if (block->row_count != 1 || totals->basis != basis)
            return false;
        read_totals(totals, summary);
    }
    for (size_t i = 0; table == TABLE_DIGEST_ADDRESSES && i < block->row_count; i++)
        summary->selection.by_address[addresses[i].address] =
            (struct address_sum){addresses[i].cpu_ns, addresses[i].count, true};
    for (size_t i = 0; table == TABLE_DIGEST_TOPS && i < block->row_count; i++)
        read_top(&tops[i], summary);
    return true;
}

static bool can_answer(const struct summary *summary)
{
    const struct query *query = summary->asked;
    return summary->part_count == 1 && query_is_plain(query) &&
           !(query->is_for_reading && query->has_limit && query->limit > TOP_LIMIT);
}

bool summary_read_digest(struct summary *summary)
{
    const struct store_layout *layout = store_reader_layout(summary->first_part);
    const struct store_block *blocks = layout->blocks.items;
    size_t end = layout->blocks.count - 1, first = end; /* Of the last commit. */
    while (first > 0 && !block_is(&blocks[first - 1], BLOCK_COMMIT))
        first--;
    if (!can_answer(summary) || blocks[first].table != TABLE_DIGEST)
        return false;
    struct summary filled = *summary;
    filled.selection = selection_of_nothing(summary->profile, &summary->query);
    uint64_t basis = basis_of(layout, first);
    for (size_t i = first; i < end; i++) {
        if (!read_block(&blocks[i], basis, &filled)) {
            summary_release(&filled);
            return false;
        }
    }
    *summary = filled;
    selection_tell(&summary->selection, summary->report);
    return true;
}
