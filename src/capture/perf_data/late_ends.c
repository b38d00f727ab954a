#include "capture/perf_data/late_ends.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/units.h"

#define DELAY_NS NS_PER_S
enum {
    WAITING_LIMIT = 1 << 16
};

void late_ends_release(struct late_ends *ends)
{
    vec_release(&ends->all);
    id_map_release(&ends->serial_by_tid);
}

static void give_out(struct late_ends *ends, struct late_end *end, const struct capture_sink *sink)
{
    if (end->is_void)
        return;
    end->is_void = true;
    id_map_remove(&ends->serial_by_tid, end->tid);
    capture_emit(sink, &(struct capture_event){.kind = CAPTURE_THREAD_END,
                                               .pid = end->pid,
                                               .tid = end->tid,
                                               .time_ns = end->time_ns});
}

void late_ends_advance(struct late_ends *ends, uint64_t time_ns, const struct capture_sink *sink)
{
    for (; ends->done_count < ends->all.count; ends->done_count++) {
        struct late_end *end = &ends->all.items[ends->done_count];
        bool is_due = time_ns == UINT64_MAX || time_ns - MIN(time_ns, end->time_ns) >= DELAY_NS;
        if (!is_due && ends->all.count - ends->done_count < WAITING_LIMIT)
            break;
        give_out(ends, end, sink);
    }
    if (ends->done_count < WAITING_LIMIT)
        return;
    ends->all.count -= ends->done_count;
    memmove(ends->all.items, ends->all.items + ends->done_count,
            ends->all.count * sizeof *ends->all.items);
    ends->dropped_count += (uint32_t)ends->done_count;
    ends->done_count = 0;
}

void late_ends_pass(struct late_ends *ends, const struct capture_event *event,
                    const struct capture_sink *sink)
{
    late_ends_advance(ends, event->time_ns, sink);
    uint32_t serial = id_map_get(&ends->serial_by_tid, event->tid);
    if (serial) {
        struct late_end *end = &ends->all.items[serial - 1 - ends->dropped_count];
        if (event->kind == CAPTURE_THREAD_START || event->kind == CAPTURE_EXEC)
            give_out(ends, end, sink);
        else
            end->time_ns = MAX(end->time_ns, event->time_ns);
    }

    if (event->kind != CAPTURE_THREAD_END) {
        capture_emit(sink, event);
    } else if (!serial) {
        VEC_PUSH(&ends->all, (struct late_end){event->pid, event->tid, event->time_ns, false});
        id_map_put(&ends->serial_by_tid, event->tid,
                   ends->dropped_count + (uint32_t)ends->all.count);
    }
}
