#include "profile/block_pass.h"

#include <stdatomic.h>

#include "base/long_work.h"
#include "base/os_thread.h"

enum {
    ROWS_WORTH_A_THREAD = 16384
};

struct pass {
    struct profile_scan *scan;
    const struct block_steps *steps;
    column_set time_columns;
    VEC(size_t) numbers; /* Of the blocks in the range, in the order of their turns. */
    atomic_size_t next_taken, next_turn;
    size_t first_damaged; /* Among `numbers`. */
    struct os_monitor *monitor;
};

static column_set find_time_columns(enum table table)
{
    const struct schema_table *schema = &schema_tables[table];
    column_set set = 0;
    for (size_t i = 0; i < schema->column_count; i++) {
        if (schema->columns[i].type == COLUMN_TYPE_TIME)
            set |= COLUMN_AT(schema->columns[i].offset_bytes);
    }
    return set;
}

/* Gives the count of their rows. */
static uint64_t list_blocks(struct pass *pass)
{
    uint64_t row_count = 0;
    size_t count = profile_block_count(pass->scan->profile, pass->scan->table);
    for (size_t i = 0; i < count; i++) {
        size_t number = pass->steps->goes_back ? count - 1 - i : i;
        const bool *is_wanted = pass->steps->is_wanted;
        if ((!is_wanted || is_wanted[number]) && profile_scan_peek(pass->scan, number)) {
            VEC_PUSH(&pass->numbers, number);
            row_count += pass->scan->block->row_count;
        }
    }
    return row_count;
}

/* The earliest damage is the one that is told, whichever thread meets it. */
static void hand_in_damage(struct pass *pass, size_t turn, struct profile_scan *own)
{
    CLEANUP(error_cleanup) struct error *damage = TAKE(own->first_damage);
    os_monitor_lock(pass->monitor);
    pass->scan->damaged_row_count += own->block->row_count;
    if (turn < pass->first_damaged) {
        pass->first_damaged = turn;
        error_destroy(pass->scan->first_damage);
        pass->scan->first_damage = TAKE(damage);
    }
    os_monitor_unlock(pass->monitor);
}

static bool read_block(struct pass *pass, size_t turn, struct profile_scan *own,
                       struct pass_block *block)
{
    block->number = pass->numbers.items[turn];
    if (!profile_scan_peek(own, block->number))
        return false;
    block->is_inside = profile_scan_is_inside(own);
    own->columns = pass->scan->columns;
    if (!block->is_inside && own->columns != EVERY_COLUMN)
        own->columns |= pass->time_columns;
    bool is_read = profile_scan_block(own, block->number);
    if (own->first_damage)
        hand_in_damage(pass, turn, own);
    return is_read;
}

/* `block` is NULL for one that could not be read. */
static void take_turn(struct pass *pass, size_t turn, const struct pass_block *block)
{
    os_monitor_lock(pass->monitor);
    while (pass->next_turn != turn)
        os_monitor_wait(pass->monitor);
    os_monitor_unlock(pass->monitor);
    if (block)
        pass->steps->in_turn(pass->steps->context, block);
    os_monitor_lock(pass->monitor);
    pass->next_turn++;
    os_monitor_wake_all(pass->monitor);
    os_monitor_unlock(pass->monitor);
}

/* Blocks are taken in the order of their turns, so the one whose turn it is always has a thread. */
static void work(void *context, size_t worker, unsigned thread)
{
    (void)thread;
    struct pass *pass = context;
    const struct block_steps *steps = pass->steps;
    CLEANUP(profile_scan_release)
    struct profile_scan own = {pass->scan->profile, pass->scan->table, pass->scan->from_ns,
                               .to_ns = pass->scan->to_ns};
    struct pass_block block = {&own, .worker = (unsigned)worker};
    for (size_t turn = pass->next_taken++; turn < pass->numbers.count; turn = pass->next_taken++) {
        if (!steps->is_quiet)
            long_work_tell("reading", schema_tables[own.table].name, turn, pass->numbers.count);
        bool is_read = read_block(pass, turn, &own, &block);
        if (is_read && steps->before)
            steps->before(steps->context, &block);
        if (steps->in_turn)
            take_turn(pass, turn, is_read ? &block : NULL);
        if (is_read && steps->after)
            steps->after(steps->context, &block);
    }
}

void block_pass_run(struct profile_scan *scan, const struct block_steps *steps)
{
    struct pass pass = {scan, steps, find_time_columns(scan->table),
                        .first_damaged = scan->first_damage ? 0 : SIZE_MAX,
                        .monitor = os_monitor_create()};
    uint64_t worker_count = 1 + list_blocks(&pass) / ROWS_WORTH_A_THREAD;
    worker_count = MIN(worker_count, MIN(os_thread_cpu_count(), BLOCK_PASS_WORKER_LIMIT));
    os_thread_for_each((size_t)worker_count, work, &pass);
    vec_release(&pass.numbers);
    os_monitor_destroy(pass.monitor);
}
