#include "capture/counters/sampler_linux.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/units.h"
#include "capture/counters/attributes_linux.h"
#include "capture/counters/catalog.h"

#define REPORT_EVERY_NS NS_PER_S

enum {
    /* What a fixed period may give in a burst. */
    BURST_HZ = 8000
};

struct error *counter_sampler_plan(struct counter_sampler *sampler,
                                   const struct collector_options *options, bool counts_losses)
{
    TRY(catalog_plan(options, true, &sampler->plan));
    sampler->counts_losses = counts_losses;
    uint32_t event_count = 0;
    for (size_t i = 0; i < sampler->plan.counters.count; i++) {
        const struct counter *counter = &sampler->plan.counters.items[i];
        sampler->states[i].event = counter->role == COUNTER_HELPER ? 0 : ++event_count;
        sampler->counts_switches |= counter->source != COUNTER_OF_PERF;
        sampler->reading_count =
            MAX(sampler->reading_count, counter_plan_group_size(&sampler->plan, i));
    }
    return NULL;
}

void counter_sampler_release(struct counter_sampler *sampler)
{
    counter_plan_release(&sampler->plan);
    vec_release(&sampler->groups);
    id_map_release(&sampler->counters_by_identifier);
    interner_release(&sampler->readers);
    vec_release(&sampler->readings);
    id_map_release(&sampler->cpus_by_tid);
}

uint32_t counter_sampler_rate_hz(const struct counter_sampler *sampler)
{
    uint32_t adjusted_hz = 0, burst_hz = 0;
    VEC_EACH(counter, &sampler->plan.counters) {
        if (!counter_is_sampled(counter))
            continue;
        adjusted_hz += counter->frequency_hz;
        burst_hz = counter->period ? BURST_HZ : burst_hz;
    }
    return MAX(adjusted_hz + burst_hz, sampler->plan.counters.count > 0);
}

static bool runs_on(const struct counter *counter, uint32_t cpu)
{
    return !counter->pmu || pmu_covers(counter->pmu, cpu);
}

struct opening {
    struct perf_stream *stream;
    uint32_t tid, stack_copy_bytes;
    bool starts_at_exec;
};

static int open_group(struct counter_sampler *sampler, const struct opening *opening, size_t first,
                      size_t count)
{
    const struct counter *counters = sampler->plan.counters.items;
    for (size_t i = first; i < first + count; i++) {
        if (!runs_on(&counters[i], opening->stream->cpu))
            return 0;
    }
    int leader = -1;
    for (size_t i = first; i < first + count; i++) {
        struct perf_event_attr event = counter_attributes(&counters[i], opening->stack_copy_bytes);
        event.read_format |= sampler->counts_losses ? PERF_READ_LOST : 0;
        event.enable_on_exec = opening->starts_at_exec && i == first;
        sampler->states[i].layout = perf_records_layout(&event);
        int descriptor = perf_stream_add_member(opening->stream, &event, opening->tid, leader);
        uint64_t identifier = 0;
        if (descriptor < 0 || ioctl(descriptor, PERF_EVENT_IOC_ID, &identifier) != 0)
            return errno;
        id_map_put(&sampler->counters_by_identifier, identifier, (uint32_t)i + 1);
        leader = i == first ? descriptor : leader;
    }
    VEC_PUSH(&sampler->groups, (struct open_group){leader, opening->stream->cpu, first, count});
    return 0;
}

/* An event of one CPU counts as enabled also while its thread runs on another. A software event
 * never waits for a counter, so its running time is the measure for the others. */
static int open_yardstick(struct counter_sampler *sampler, const struct opening *opening)
{
    const struct counter idle = {.type = PERF_TYPE_SOFTWARE,
                                 .config = {PERF_COUNT_SW_DUMMY},
                                 .role = COUNTER_HELPER,
                                 .skips_kernel = true};
    struct perf_event_attr event = counter_attributes(&idle, 0);
    event.enable_on_exec = opening->starts_at_exec;
    opening->stream->layout = perf_records_layout(&event); /* How every record here starts. */
    int descriptor = perf_stream_add(opening->stream, &event, opening->tid);
    if (descriptor < 0)
        return errno;
    VEC_PUSH(&sampler->groups, (struct open_group){descriptor, .cpu = opening->stream->cpu});
    return 0;
}

int counter_sampler_follow(struct counter_sampler *sampler, struct perf_stream *stream,
                           uint32_t tid, uint32_t stack_copy_bytes, bool starts_at_exec)
{
    const struct opening opening = {stream, tid, stack_copy_bytes, starts_at_exec};
    int failure = open_yardstick(sampler, &opening);
    for (size_t first = 0; first < sampler->plan.counters.count && !failure;) {
        size_t count = counter_plan_group_size(&sampler->plan, first);
        failure = open_group(sampler, &opening, first, count);
        first += count;
    }
    return failure;
}

void counter_sampler_declare(struct counter_sampler *sampler, const struct capture_sink *sink)
{
    if (sampler->has_declared)
        return;
    sampler->has_declared = true;
    VEC_EACH(counter, &sampler->plan.counters) {
        struct capture_event event = {
            .kind = CAPTURE_DECLARATION,
            .declaration = {counter->name, counter->period, false, counter_is_precise(counter)}};
        if (counter->role != COUNTER_HELPER)
            capture_emit(sink, &event);
    }
    VEC_EACH(note, &sampler->plan.notes)
        capture_emit(sink, &(struct capture_event){.kind = CAPTURE_NOTE, .name = *note});
}

/* Each thread has counters of its own for each CPU. One that falls is that of a new thread. */
static void take_readings(struct counter_sampler *sampler, const struct perf_record *record,
                          size_t sampled, struct perf_decoder *decoder)
{
    size_t first = sampled;
    while (sampler->plan.counters.items[first].follows)
        first--;
    const uint64_t reader[] = {record->tid, record->id};
    size_t row = interner_add(&sampler->readers, reader, sizeof reader);
    VEC_EXTEND(&sampler->readings, row * sampler->reading_count);
    uint64_t *last = sampler->readings.items + (row - 1) * sampler->reading_count;
    size_t count = MIN(decoder->readings.count, counter_plan_group_size(&sampler->plan, first));
    decoder->sample.others = sampler->others;
    for (size_t i = 0; i < count; i++) {
        struct counter_state *state = &sampler->states[first + i];
        uint64_t value = decoder->readings.items[i].value;
        uint64_t step = value - (value >= last[i] ? last[i] : 0);
        last[i] = value;
        if (first + i == sampled || !state->event)
            continue;
        state->sampled_count += step;
        sampler->others[decoder->sample.other_count++] = (struct capture_count){state->event, step};
    }
}

enum perf_outcome counter_sampler_decode(struct counter_sampler *sampler,
                                         const struct perf_stream *stream,
                                         struct perf_decoder *decoder, struct capture_event *out)
{
    uint32_t number = id_map_get(&sampler->counters_by_identifier, stream->next_record.id);
    if (stream->next_record.kind != PERF_KIND_SAMPLE)
        return perf_decode(decoder, &stream->layout, &stream->next_record, out);
    if (!number)
        return PERF_DECODED_UNKNOWN;
    const struct counter *counter = &sampler->plan.counters.items[number - 1];
    struct counter_state *state = &sampler->states[number - 1];
    struct perf_record record;
    perf_record_open(&state->layout, stream->next, &record);
    enum perf_outcome outcome = perf_decode(decoder, &state->layout, &record, out);
    decoder->sample.event = state->event;
    if (counter->period)
        decoder->sample.period = counter->period;
    state->sampled_count += decoder->sample.period;
    if (counter->role == COUNTER_SAMPLES_GROUP)
        take_readings(sampler, &record, number - 1, decoder);
    return outcome;
}

void counter_sampler_switch(struct counter_sampler *sampler, const struct capture_event *event,
                            uint32_t cpu, bool is_in, const struct capture_sink *sink)
{
    if (!sampler->counts_switches)
        return;
    uint32_t last_cpu = id_map_get(&sampler->cpus_by_tid, event->tid);
    id_map_put(&sampler->cpus_by_tid, event->tid, cpu + 1);
    if (is_in && (!last_cpu || last_cpu == cpu + 1))
        return;
    for (size_t i = 0; i < sampler->plan.counters.count; i++) {
        if (sampler->plan.counters.items[i].source !=
            (is_in ? COUNTER_OF_MIGRATIONS : COUNTER_OF_SWITCHES))
            continue;
        sampler->states[i].sampled_count++;
        capture_emit(sink, &(struct capture_event){CAPTURE_KERNEL_OCCURRENCE, event->pid,
                                                   event->tid, event->time_ns,
                                                   .occurrence = {sampler->states[i].event, cpu}});
    }
}

static void add_group_totals(const struct counter_sampler *sampler, const struct open_group *group,
                             struct capture_totals *totals)
{
    uint64_t words[2 + 2 * COUNTER_LIMIT] = {0};
    if (read(group->descriptor, words, sizeof words) <= 0)
        return;
    uint64_t running_ns = words[1];
    const uint64_t *next = words + 2;
    for (size_t i = group->first; i < group->first + group->count; i++) {
        totals[i].running_ns += running_ns;
        totals[i].count += *next++;
        totals[i].lost_sample_count += sampler->counts_losses ? *next++ : 0;
    }
    for (size_t i = 0; group->count == 0 && i < sampler->plan.counters.count; i++)
        totals[i].enabled_ns +=
            runs_on(&sampler->plan.counters.items[i], group->cpu) ? running_ns : 0;
}

uint64_t counter_sampler_lost_count(const struct counter_sampler *sampler, uint32_t cpu)
{
    struct capture_totals totals[COUNTER_LIMIT] = {0};
    VEC_EACH(group, &sampler->groups) {
        if (group->cpu == cpu)
            add_group_totals(sampler, group, totals);
    }
    uint64_t lost_count = 0;
    for (size_t i = 0; i < sampler->plan.counters.count; i++)
        lost_count += totals[i].lost_sample_count;
    return lost_count;
}

static void deliver_totals(struct counter_sampler *sampler, uint64_t now_ns, bool is_final,
                           const struct capture_sink *sink)
{
    struct capture_totals totals[COUNTER_LIMIT] = {0};
    VEC_EACH(group, &sampler->groups)
        add_group_totals(sampler, group, totals);
    for (size_t i = 0; i < sampler->plan.counters.count; i++) {
        const struct counter *counter = &sampler->plan.counters.items[i];
        const struct counter_state *state = &sampler->states[i];
        if (!state->event)
            continue;
        if (counter->source != COUNTER_OF_PERF)
            totals[i].count = state->sampled_count;
        totals[i].event = state->event;
        totals[i].slot_count = counter->slot_count;
        if (is_final && totals[i].count > state->sampled_count)
            totals[i].unsampled_count = totals[i].count - state->sampled_count;
        capture_emit(sink, &(struct capture_event){
                               .kind = CAPTURE_TOTALS, .time_ns = now_ns, .totals = totals[i]});
    }
    sampler->reported_ns = now_ns;
}

void counter_sampler_report(struct counter_sampler *sampler, uint64_t now_ns,
                            const struct capture_sink *sink)
{
    if (sampler->groups.count && now_ns - sampler->reported_ns >= REPORT_EVERY_NS)
        deliver_totals(sampler, now_ns, false, sink);
}

void counter_sampler_finish(struct counter_sampler *sampler, uint64_t now_ns,
                            const struct capture_sink *sink)
{
    deliver_totals(sampler, now_ns, true, sink);
}
