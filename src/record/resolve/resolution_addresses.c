/* resolution_addresses.c: sorts a result's addresses into modules, and counts their samples. */
#include "base/key_sort.h"
#include "base/memory.h"
#include "record/resolve/resolution_state.h"

/* A damaged block only makes the counts smaller, and reports say that it is damaged. */
static uint64_t count_by_stack(const struct store_reader *result, uint64_t *counts)
{
    CLEANUP(store_scratch_release) struct store_scratch scratch = {0};
    uint64_t sample_count = 0;
    size_t block_count = 0;
    const struct store_block *blocks = store_reader_blocks(result, TABLE_SAMPLES, &block_count);
    for (size_t i = 0; i < block_count; i++) {
        const void *rows = NULL;
        CLEANUP(error_cleanup)
        struct error *error = store_reader_read_block(result, &blocks[i], &scratch, &rows);
        const struct sample_row *samples = rows;
        for (size_t row = 0; !error && row < blocks[i].row_count; row++) {
            bool was_taken = !(samples[row].flags & (SAMPLE_TIME_ONLY | SAMPLE_COUNT_ONLY));
            counts[samples[row].stack] += was_taken;
            sample_count += was_taken;
        }
    }
    return sample_count;
}

/* Waits count as samples do, in proportion to their time, and all together as much as all samples.
 * So the functions that wait get their lines and sources too. */
static void count_waits_by_stack(const struct resolution *resolution, uint64_t *counts)
{
    const struct store_reader *result = resolution->result;
    uint32_t stack_count = store_reader_count(result, TABLE_STACKS);
    size_t block_count = 0;
    const struct store_block *blocks = store_reader_blocks(result, TABLE_WAITS, &block_count);
    if (!block_count)
        return;
    CLEANUP(store_scratch_release) struct store_scratch scratch = {0};
    CLEANUP(memory_cleanup) double *times = memory_alloc(stack_count + 1ULL, sizeof *times);
    double total = 0;
    for (size_t i = 0; i < block_count; i++) {
        const void *rows = NULL;
        CLEANUP(error_cleanup)
        struct error *error = store_reader_read_block(result, &blocks[i], &scratch, &rows);
        const struct wait_row *waits = rows;
        for (size_t row = 0; !error && row < blocks[i].row_count; row++) {
            times[waits[row].stack] += (double)waits[row].wait_ns;
            total += (double)waits[row].wait_ns;
        }
    }
    for (uint32_t id = 1; id <= stack_count; id++) {
        if (times[id] > 0)
            counts[id] += 1 + (uint64_t)(times[id] / total * (double)resolution->sample_count);
    }
}

static void count_by_address(struct resolution *resolution, struct resolution_address *addresses)
{
    const struct stack_row *stacks = store_reader_rows(resolution->result, TABLE_STACKS);
    uint32_t stack_count = store_reader_count(resolution->result, TABLE_STACKS);
    CLEANUP(memory_cleanup) uint64_t *counts = memory_alloc(stack_count + 1ULL, sizeof *counts);
    resolution->sample_count = count_by_stack(resolution->result, counts);
    for (uint32_t id = stack_count; id > 0; id--)
        addresses[stacks[id].address].self_count += counts[id];
    count_waits_by_stack(resolution, counts);
    for (uint32_t id = stack_count; id > 0; id--) { /* A parent has the smaller id. */
        addresses[stacks[id].address].total_count += counts[id];
        counts[stacks[id].parent] += counts[id];
    }
}

void resolution_load_module(struct resolution *resolution, struct module_symbols *module)
{
    const struct resolver *resolver = resolution->resolver;
    if (resolver->options.is_later)
        module_symbols_load_recorded(module, &resolver->options.search);
    else
        module_symbols_load_live(module, &resolver->options.search);
}

void resolution_gather_addresses(struct resolution *resolution)
{
    const struct address_row *rows = store_reader_rows(resolution->result, TABLE_ADDRESSES);
    uint32_t count = store_reader_count(resolution->result, TABLE_ADDRESSES);
    CLEANUP(memory_cleanup)
    struct resolution_address *addresses = memory_alloc(count + 1ULL, sizeof *addresses);
    count_by_address(resolution, addresses);
    for (uint32_t id = 1; id <= count; id++) {
        if (!rows[id].module)
            continue;
        struct module_pass *module = &resolution->modules.items[rows[id].module];
        if (!module->addresses.count)
            resolution_load_module(resolution, module->symbols);
        struct resolution_address *address = VEC_PUSH(&module->addresses, addresses[id]);
        address->vaddr = module_symbols_vaddr(module->symbols, &rows[id]);
        address->id = id;
        address->is_return = rows[id].kind == ADDRESS_RETURN;
        address->skid = resolution_old_symbol(resolution, id).skid;
        module->self_count += address->self_count;
    }
    VEC_EACH(module, &resolution->modules)
        VEC_SORT_BY_KEY(&module->addresses);
}
