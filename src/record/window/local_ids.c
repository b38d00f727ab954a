#include "record/window/local_ids.h"

#include "base/units.h"

/* A period lasts until both are reached, so a pause or an idle program forgets nothing. */
#define PERIOD_NS (3 * NS_PER_S)
#define PERIOD_ROW_COUNT (1U << 15)

static void set_release(struct task_stack_set *set)
{
    id_map_release(&set->positions);
    vec_release(&set->rows);
}

static void set_add(struct task_stack_set *set, uint32_t id, struct task_stack_row row)
{
    VEC_PUSH(&set->rows, row);
    id_map_put(&set->positions, id, (uint32_t)set->rows.count);
}

static const struct task_stack_row *set_find(const struct task_stack_set *set, uint32_t id)
{
    uint32_t position = id_map_get(&set->positions, id);
    return position ? &set->rows.items[position - 1] : NULL;
}

void local_ids_release(struct local_ids *ids)
{
    set_release(&ids->newer);
    set_release(&ids->older);
    id_map_release(&ids->given);
    vec_release(&ids->ancestors);
}

static bool has_local_ids(enum table table)
{
    return table == TABLE_TASK_STACKS || table == TABLE_DATA_ACCESSES;
}

bool local_ids_concern(enum table table)
{
    return has_local_ids(table) || table == TABLE_SAMPLES || table == TABLE_WAITS;
}

/* NULL if it is forgotten. */
static const struct task_stack_row *use_task_stack(struct local_ids *ids, uint32_t id)
{
    const struct task_stack_row *old = set_find(&ids->older, id);
    if (old && !id_map_get(&ids->newer.positions, id))
        set_add(&ids->newer, id, *old);
    return set_find(&ids->newer, id);
}

static uint32_t give_task_stack(struct local_ids *ids, uint32_t id, struct store_batch *batch)
{
    for (const struct task_stack_row *row;
         id && !id_map_get(&ids->given, id) && (row = use_task_stack(ids, id)); id = row->parent)
        VEC_PUSH(&ids->ancestors, id);
    uint32_t local_id = id_map_get(&ids->given, id);
    while (ids->ancestors.count) {
        id = ids->ancestors.items[--ids->ancestors.count];
        struct task_stack_row row = *set_find(&ids->newer, id);
        row.parent = local_id;
        store_batch_add(batch, TABLE_TASK_STACKS, &row);
        local_id = id_map_intern(&ids->given, id);
    }
    return local_id;
}

static void take_task_stacks(struct local_ids *ids, struct store_batch *batch, uint64_t now_ns)
{
    if (ids->newer.rows.count >= PERIOD_ROW_COUNT && now_ns - ids->newer_since_ns >= PERIOD_NS) {
        set_release(&ids->older);
        ids->older = ids->newer;
        ids->newer = (struct task_stack_set){0};
        ids->newer_since_ns = now_ns;
    }
    size_t count = 0;
    const struct task_stack_row *rows = store_batch_rows(batch, TABLE_TASK_STACKS, &count);
    for (size_t i = 0; i < count; i++)
        set_add(&ids->newer, ++ids->task_stack_count, rows[i]);
    store_batch_drop(batch, TABLE_TASK_STACKS);
    id_map_clear(&ids->given);
}

void local_ids_apply(struct local_ids *ids, struct store_batch *batch, uint64_t now_ns)
{
    take_task_stacks(ids, batch, now_ns);
    size_t count = 0;
    struct sample_row *samples = (void *)store_batch_rows(batch, TABLE_SAMPLES, &count);
    for (size_t i = 0; i < count; i++) {
        samples[i].task_stack = give_task_stack(ids, samples[i].task_stack, batch);
        samples[i].data_access -= samples[i].data_access ? ids->access_count : 0;
    }
    struct wait_row *waits = (void *)store_batch_rows(batch, TABLE_WAITS, &count);
    for (size_t i = 0; i < count; i++)
        waits[i].task_stack = give_task_stack(ids, waits[i].task_stack, batch);
    store_batch_rows(batch, TABLE_DATA_ACCESSES, &count);
    ids->access_count += (uint32_t)count;
}

void local_ids_shift(enum table table, void *rows, size_t count,
                     const uint32_t earlier_counts[TABLE_COUNT])
{
    uint32_t bases[TABLE_COUNT] = {0};
    for (enum table target = 0; target < TABLE_COUNT; target++)
        bases[target] = has_local_ids(target) ? earlier_counts[target] : 0;
    schema_shift_ids(table, EVERY_COLUMN, bases, rows, count);
}
