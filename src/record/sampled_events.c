#include "record/sampled_events.h"

void sampled_events_add_clock(struct sampled_events *events, uint64_t period_ns)
{
    sampled_events_declare(
        events, &(struct capture_declaration){"cpu-clock", period_ns, .counts_ns = true});
    events->clock_id = events->event_count;
}

void sampled_events_declare(struct sampled_events *events, const struct capture_declaration *event)
{
    struct event_row row = {event->name, event->period, event->is_precise ? EVENT_PRECISE : 0};
    if (event->counts_ns && !events->has_time) /* A second clock would count all time twice. */
        row.flags |= EVENT_WEIGHS_NS;
    events->has_time |= event->counts_ns;
    events->event_count++;
    store_batch_add(events->batch, TABLE_EVENTS, &row);
}

void sampled_events_add_totals(struct sampled_events *events, const struct capture_totals *totals)
{
    store_batch_add(events->batch, TABLE_EVENT_TOTALS,
                    &(struct event_total_row){events->clock_id + totals->event, totals->count,
                                              totals->lost_sample_count, totals->enabled_ns,
                                              totals->running_ns, totals->slot_count});
}

void sampled_events_add_count(struct sampled_events *events, uint32_t event, struct sample_row row)
{
    row.event = events->clock_id + event;
    store_batch_add(events->batch, TABLE_SAMPLES, &row);
}

static uint32_t add_access(struct sampled_events *events, const struct capture_access *access)
{
    const uint64_t no_operation = 1; /* PERF_MEM_OP_NA */
    if (!access->data_vaddr && (!access->source || access->source & no_operation))
        return 0;
    store_batch_add(
        events->batch, TABLE_DATA_ACCESSES,
        &(struct data_access_row){access->data_vaddr, access->source, access->latency_cycles});
    return ++events->access_count;
}

void sampled_events_add_sample(struct sampled_events *events, const struct capture_sample *sample,
                               struct sample_row row)
{
    row.event = events->clock_id + sample->event;
    row.data_access = add_access(events, &sample->access);
    store_batch_add(events->batch, TABLE_SAMPLES, &row);

    row.data_access = 0;
    for (size_t i = 0; i < sample->other_count; i++) {
        row.weight = sample->others[i].count;
        if (row.weight)
            sampled_events_add_count(events, sample->others[i].event, row);
    }
}
