/* schedule.c: a switch says when a blocked thread ran again, but not when it was woken. The
 * scheduler's total of ready time, less what the switches show, is the sum of those delays. */
#include "record/waits/state.h"

enum {
    SHARING_ROUND_LIMIT = 8
};

/* How much of its end may have followed the wake-up, and is not yet known to. */
static uint64_t room_ns(const struct absence *wait)
{
    uint64_t from_ns = MAX(wait->start_ns, wait->seen_ns) + wait->ready_ns;
    return wait->is_blocked && wait->end_ns > from_ns ? wait->end_ns - from_ns : 0;
}

/* Gives the waits since the last totals equal parts, as far as they have room. Gives what they
 * took, which they count as ready time or lose. */
static uint64_t share_out(struct waiting_thread *thread, int64_t total_ns, bool is_ready)
{
    struct absence *waits = thread->closed.items;
    uint64_t taken_ns = 0;
    for (int round = 0; round < SHARING_ROUND_LIMIT && (int64_t)taken_ns < total_ns; round++) {
        size_t count = 0;
        for (size_t i = thread->balance.settled_count; i < thread->closed.count; i++)
            count += room_ns(&waits[i]) > 0;
        uint64_t share_ns = count ? ((uint64_t)total_ns - taken_ns) / count : 0;
        if (!share_ns)
            break;
        for (size_t i = thread->balance.settled_count; i < thread->closed.count; i++) {
            uint64_t part_ns = MIN(share_ns, room_ns(&waits[i]));
            waits[i].ready_ns += is_ready ? part_ns : 0;
            waits[i].end_ns -= is_ready ? 0 : part_ns;
            taken_ns += part_ns;
        }
    }
    return taken_ns;
}

static size_t unsettled_wake_count(const struct waiting_thread *thread)
{
    size_t count = 0;
    for (size_t i = thread->balance.settled_count; i < thread->closed.count; i++)
        count += thread->closed.items[i].is_blocked;
    return count;
}

static void settle_with_switches(struct waiting_thread *thread, uint64_t time_ns)
{
    struct schedule_balance *balance = &thread->balance;
    uint64_t delay_ns = share_out(thread, balance->ready_ns, true);
    balance->ready_ns -= (int64_t)delay_ns;
    balance->wake_delay_ns += delay_ns;
    balance->wake_count += unsettled_wake_count(thread);

    /* The scheduler counts the switch itself as CPU time, and so do we. */
    uint64_t running_ns = thread->state == THREAD_RUNNING && time_ns > thread->changed_ns
                              ? time_ns - thread->changed_ns
                              : 0;
    balance->cpu_ns -= (int64_t)share_out(thread, balance->cpu_ns - (int64_t)running_ns, false);
    balance->settled_count = thread->closed.count;
}

/* Looks take a ready thread for a running one, so the time lies somewhere in between. */
static void settle_without_switches(struct waits *waits, struct waiting_thread *thread,
                                    uint64_t time_ns)
{
    struct schedule_balance *balance = &thread->balance;
    uint64_t start_ns = MAX(balance->read_ns, thread->thread->row.start_ns);
    if (balance->ready_ns <= 0 || time_ns <= start_ns)
        return;
    struct wait_row row = {.start_ns = start_ns,
                           .duration_ns = time_ns - start_ns,
                           .ready_ns = MIN((uint64_t)balance->ready_ns, time_ns - start_ns),
                           .thread = thread->thread->row.id,
                           .stack = thread->sample_stack,
                           .flags = WAIT_MERGED};
    if (!row.stack)
        row.stack = stack_walker_pseudo_stack(waits->walker, ADDRESS_UNSEEN_WAIT);
    balance->ready_ns -= (int64_t)row.ready_ns;
    if (!pauses_touch(waits->pauses, start_ns))
        store_batch_add(waits->batch, TABLE_WAITS, &row);
}

void schedule_apply(struct waits *waits, struct waiting_thread *thread,
                    const struct capture_event *schedule_event)
{
    struct schedule_balance *balance = &thread->balance;
    struct capture_schedule totals = schedule_event->schedule;
    uint64_t time_ns = schedule_event->time_ns;
    size_t thread_count = waits->processes->by_tid.entries.count;
    if (totals.cpu_count && thread_count >= waits->most_thread_count) {
        waits->most_thread_count = thread_count;
        waits->cpu_count = totals.cpu_count;
    }
    if (balance->has_totals || thread->is_newborn) {
        balance->ready_ns += (int64_t)(totals.ready_ns - balance->totals.ready_ns);
        balance->cpu_ns += (int64_t)(totals.cpu_ns - balance->totals.cpu_ns);
    } else { /* The first totals reach back to before the recording. */
        balance->ready_ns = balance->cpu_ns = 0;
    }
    if (waits->has_switches)
        settle_with_switches(thread, time_ns);
    else
        settle_without_switches(waits, thread, time_ns);
    balance->has_totals = true;
    balance->totals = totals;
    balance->read_ns = time_ns;
}

uint64_t schedule_usual_delay_ns(const struct waiting_thread *thread)
{
    const struct schedule_balance *balance = &thread->balance;
    return balance->wake_count ? balance->wake_delay_ns / balance->wake_count : 0;
}

void schedule_finish(struct waiting_thread *thread)
{
    share_out(thread, (int64_t)(schedule_usual_delay_ns(thread) * unsettled_wake_count(thread)),
              true);
}
