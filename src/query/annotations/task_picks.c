#include "query/annotations/task_picks.h"

#include "base/key_sort.h"
#include "base/memory.h"
#include "query/trust.h"

struct reading {
    const task_picks *picks;
    task_pick_taker *take;
    void *context;
};

static void take_block(void *context, const struct pass_block *block)
{
    const struct reading *reading = context;
    const struct task_row *tasks = block->scan->rows;
    size_t end = VEC_COUNT_BELOW(reading->picks, task_place(block, block->scan->row_count));
    for (size_t i = VEC_COUNT_BELOW(reading->picks, task_place(block, 0)); i < end; i++) {
        const struct task_pick *pick = &reading->picks->items[i];
        reading->take(reading->context, block->scan, &tasks[(uint32_t)pick->place], pick->tag);
    }
}

void task_picks_read(const struct annotation_scan *scan, task_picks *picks, column_set columns,
                     task_pick_taker *take, void *context)
{
    const struct profile *profile = scan->blocks.profile;
    CLEANUP(memory_cleanup)
    bool *is_wanted = memory_alloc(profile_block_count(profile, TABLE_TASKS), sizeof(bool));
    VEC_SORT_BY_KEY(picks);
    VEC_EACH(pick, picks)
        is_wanted[pick->place >> 32] = true;
    CLEANUP(profile_scan_release)
    struct profile_scan blocks = {profile, TABLE_TASKS, .to_ns = UINT64_MAX, .columns = columns};
    struct reading reading = {picks, take, context};
    block_pass_run(
        &blocks,
        &(struct block_steps){.in_turn = take_block, .context = &reading, .is_wanted = is_wanted});
    trust_warn_of_damage(&blocks, scan->report);
}
