#include "record/jit/restack.h"

#include <stdlib.h>

#include "base/memory.h"

struct restacking {
    struct jit *jit;
    struct stack_table *table;
    const struct stack_row *stacks;
    struct id_map positions_by_address; /* In jit->mixed_sites, counting from 1. */
    bool *is_affected;                  /* By stack: it has a mixed site. */
    VEC(uint32_t) path;
};

static void restacking_release(struct restacking *work)
{
    id_map_release(&work->positions_by_address);
    free(work->is_affected);
    vec_release(&work->path);
}

/* A mixed site keeps the samples of its first code. The others get new sites. */
static void prepare_sites(struct restacking *work)
{
    for (size_t i = 0; i < work->jit->mixed_sites.count; i++) {
        struct jit_site *site = work->jit->mixed_sites.items[i];
        id_map_put(&work->positions_by_address, site->site.address_id, (uint32_t)i + 1);
        id_map_release(&site->space->positions_by_key);
        site->last_ns = site->first_ns;
        site->is_named = false;
    }
}

static void find_affected_stacks(struct restacking *work, uint32_t stack_count)
{
    work->is_affected = memory_alloc((size_t)stack_count + 1, sizeof(bool));
    for (uint32_t id = 1; id <= stack_count; id++)
        work->is_affected[id] = work->is_affected[work->stacks[id].parent] ||
                                id_map_get(&work->positions_by_address, work->stacks[id].address);
}

static uint32_t address_at(struct restacking *work, uint32_t address, uint64_t time_ns)
{
    uint32_t position = id_map_get(&work->positions_by_address, address);
    const struct jit_site *site = position ? work->jit->mixed_sites.items[position - 1] : NULL;
    if (!site || jit_site_match(site, time_ns).code == jit_site_match(site, site->first_ns).code)
        return address;
    struct jit_site *right =
        jit_space_site(site->space, site->site.offset, site->site.is_return, time_ns);
    return modules_address_id(work->jit->modules, &right->site);
}

static void restack_sample(struct restacking *work, const struct sample_row *sample)
{
    uint32_t id = sample->stack;
    work->path.count = 0;
    for (; work->is_affected[id]; id = work->stacks[id].parent)
        VEC_PUSH(&work->path, work->stacks[id].address);
    for (size_t i = work->path.count; i-- > 0;)
        id = stack_table_intern(work->table, id,
                                address_at(work, work->path.items[i], sample->time_ns));
    if (id != sample->stack)
        store_batch_add(work->table->batch, TABLE_RESTACKS,
                        &(struct restack_row){sample->time_ns, sample->stack, id});
}

struct error *jit_restack(struct jit *jit, struct stack_table *stacks,
                          const struct store_reader *result)
{
    CLEANUP(restacking_release)
    struct restacking work = {
        .jit = jit, .table = stacks, .stacks = store_reader_rows(result, TABLE_STACKS)};
    prepare_sites(&work);
    find_affected_stacks(&work, store_reader_count(result, TABLE_STACKS));

    CLEANUP(store_scratch_release) struct store_scratch scratch = {0};
    size_t block_count = 0;
    const struct store_block *blocks = store_reader_blocks(result, TABLE_SAMPLES, &block_count);
    for (size_t i = 0; i < block_count; i++) {
        const void *rows = NULL;
        TRY(store_reader_read_block(result, &blocks[i], &scratch, &rows));
        const struct sample_row *samples = rows;
        for (size_t k = 0; k < blocks[i].row_count; k++)
            restack_sample(&work, &samples[k]);
    }
    jit_review(jit);
    return NULL;
}
