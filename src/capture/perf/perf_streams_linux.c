#include "capture/perf/perf_streams_linux.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/os_clock.h"

void perf_streams_release(struct perf_streams *streams)
{
    VEC_EACH(stream, &streams->all) {
        VEC_EACH(event, &stream->events)
            close(*event);
        vec_release(&stream->events);
        perf_ring_unmap(&stream->ring);
        close(stream->descriptor);
    }
    vec_release(&streams->all);
}

/* Sets *memory_refused_out instead of failing, where smaller rings may work. */
static struct error *map_rings(struct perf_streams *streams, const struct perf_plan *plan,
                               bool *memory_refused_out)
{
    *memory_refused_out = false;
    uint32_t per_cpu = plan->counter_rate_hz ? 3 : 2;
    for (uint32_t i = 0; i < per_cpu * plan->cpu_count && !*memory_refused_out; i++) {
        struct perf_stream stream = {.cpu = i / per_cpu,
                                     .has_samples = i % per_cpu > 0,
                                     .has_counters = i % per_cpu > 1,
                                     .previous_ns = os_clock_monotonic_ns()};
        uint64_t ring_bytes =
            stream.has_samples ? plan->sample_ring_bytes : plan->tracking_ring_bytes;
        struct perf_event_attr owner = perf_records_ring_event((uint32_t)(ring_bytes / 2));
        stream.descriptor = perf_access_open(&owner, 0, (int)stream.cpu);
        if (stream.descriptor < 0 && errno == ENODEV) /* The CPU is offline. */
            continue;
        if (stream.descriptor < 0)
            return perf_access_explain(errno);
        *memory_refused_out = !perf_ring_map(&stream.ring, stream.descriptor, ring_bytes);
        VEC_PUSH(&streams->all, stream);
    }
    return streams->all.count ? NULL : perf_access_explain(ENODEV); /* As gVisor answers. */
}

struct error *perf_streams_map(struct perf_streams *streams, struct perf_plan *plan,
                               uint32_t frequency_hz)
{
    for (bool memory_refused = true; memory_refused;) {
        perf_streams_release(streams);
        TRY(map_rings(streams, plan, &memory_refused));
        if (memory_refused && !perf_access_shrink(plan, frequency_hz))
            return error_new(ERROR_DENIED,
                             "perf_event cannot lock memory for its buffers; raise 'ulimit -l' or "
                             "kernel.perf_event_mlock_kb, or end other recordings");
    }
    return NULL;
}

int perf_stream_add(struct perf_stream *stream, const struct perf_event_attr *event, uint32_t tid)
{
    return perf_stream_add_member(stream, event, tid, -1);
}

int perf_stream_add_member(struct perf_stream *stream, const struct perf_event_attr *event,
                           uint32_t tid, int leader)
{
    int descriptor = perf_access_open_member(event, tid, (int)stream->cpu, leader);
    if (descriptor < 0)
        return -1;
    VEC_PUSH(&stream->events, descriptor);
    return ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, stream->descriptor) == 0 ? descriptor : -1;
}

static uint64_t read_lost_count(int event)
{
    struct {
        uint64_t value, lost_count;
    } totals;
    return read(event, &totals, sizeof totals) == sizeof totals ? totals.lost_count : 0;
}

uint64_t perf_stream_lost_count(const struct perf_stream *stream)
{
    uint64_t lost_count = stream->closed_lost_count;
    VEC_EACH(event, &stream->events)
        lost_count += read_lost_count(*event);
    return lost_count;
}

static void request_range(const struct perf_stream *stream, size_t first, size_t end,
                          unsigned long code)
{
    for (size_t i = first; i < end; i++)
        ioctl(stream->events.items[i], code, 0);
}

bool perf_stream_add_stand_in(struct perf_stream *stream, const struct perf_event_attr *event,
                              uint32_t tid)
{
    size_t count = stream->events.count;
    bool is_added = perf_stream_add(stream, event, tid) >= 0;
    stream->stand_in_count += stream->events.count - count;
    return is_added;
}

void perf_stream_start_stand_ins(const struct perf_stream *stream)
{
    size_t first = stream->events.count - stream->stand_in_count;
    request_range(stream, 0, first, PERF_EVENT_IOC_DISABLE);
    request_range(stream, first, stream->events.count, PERF_EVENT_IOC_ENABLE);
}

void perf_stream_end_stand_ins(struct perf_stream *stream)
{
    size_t first = stream->events.count - stream->stand_in_count;
    request_range(stream, first, stream->events.count, PERF_EVENT_IOC_DISABLE);
    request_range(stream, 0, first, PERF_EVENT_IOC_ENABLE);
    for (; stream->stand_in_count; stream->stand_in_count--) {
        int event = stream->events.items[--stream->events.count];
        stream->closed_lost_count += read_lost_count(event);
        close(event);
    }
}

static void request(const struct perf_streams *streams, bool of_samples, unsigned long code)
{
    VEC_EACH(stream, &streams->all) {
        if (stream->has_samples == of_samples)
            request_range(stream, 0, stream->events.count, code);
    }
}

/* No sample comes without the records that give it its meaning. */
void perf_streams_enable(struct perf_streams *streams)
{
    streams->enabled_ns = os_clock_monotonic_ns();
    request(streams, false, PERF_EVENT_IOC_ENABLE);
    request(streams, true, PERF_EVENT_IOC_ENABLE);
}

void perf_streams_disable(const struct perf_streams *streams)
{
    request(streams, true, PERF_EVENT_IOC_DISABLE);
    request(streams, false, PERF_EVENT_IOC_DISABLE);
}
