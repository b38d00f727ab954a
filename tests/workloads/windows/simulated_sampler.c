/* Runs the collector's sampler on one simulated thread whose cycles are counted exactly, as Windows
 * counts them and Wine does not. This file stands in for the clocks and the suspension. */
#include "base/os_clock.h"
#include "base/units.h"
#include "capture/windows/sampler_windows.h"

enum {
    COMPUTE = 1,
    COPY, /* In a read that is at work. */
    READ, /* In the same call, blocked. */
    SLEEP,
    PREEMPTED,
    PLACE_COUNT,
    STEP_NS = 1000,
    STOP_COSTS_NS = 5000,
};

static const char *const names[PLACE_COUNT] = {"", "compute", "copy", "read", "sleep", "preempted"};
static const struct {
    int place;
    uint64_t duration_us;
} cycle[] = {{COMPUTE, 3137}, {READ, 4211},   {COPY, 1523},
             {SLEEP, 9341},   {COMPUTE, 419}, {PREEMPTED, 2753}};

static uint64_t now_ns = 1, cpu_ns, true_ns[PLACE_COUNT], stop_count;
static size_t phase;
static uint64_t phase_ns;
static int fixed_place; /* Instead of the cycle's. */

static int place(void)
{
    return fixed_place ? fixed_place : cycle[phase].place;
}

static void pass(uint64_t duration_ns)
{
    for (uint64_t end_ns = now_ns + duration_ns; now_ns < end_ns; now_ns += STEP_NS) {
        true_ns[place()] += STEP_NS;
        cpu_ns += place() <= COPY ? STEP_NS : 0;
        phase_ns += STEP_NS;
        if (phase_ns == cycle[phase].duration_us * NS_PER_US) {
            phase = (phase + 1) % COUNT_OF(cycle);
            phase_ns = 0;
        }
    }
}

uint64_t os_clock_monotonic_ns(void)
{
    return now_ns;
}

uint64_t cpu_clock_read(const struct cpu_clock *clock, HANDLE thread)
{
    (void)thread;
    pass(STEP_NS);
    return clock->lag_ns ? cpu_ns - cpu_ns % clock->lag_ns : cpu_ns;
}

uint64_t cpu_clock_to_ns(const struct cpu_clock *clock, uint64_t reading)
{
    (void)clock;
    return reading;
}

bool snapshot_take(struct guard *guard, struct watched_thread *thread, struct images *images,
                   struct snapshot *out)
{
    (void)guard;
    (void)thread;
    (void)images;
    stop_count++;
    cpu_ns += STOP_COSTS_NS;
    out->time_ns = now_ns;
    out->sample.registers[CAPTURE_INSTRUCTION_POINTER] = place() == PREEMPTED ? COMPUTE : place();
    return true;
}

struct system_call system_calls_find(const struct system_calls *calls, const struct images *images,
                                     const struct snapshot *snapshot)
{
    (void)calls;
    (void)images;
    uint64_t at = snapshot->sample.registers[CAPTURE_INSTRUCTION_POINTER];
    return (struct system_call){.blocking = at == COMPUTE ? BLOCKS_NEVER
                                            : at == SLEEP ? BLOCKS_ALWAYS
                                                          : BLOCKS_OFTEN};
}

static uint64_t weighed_ns[PLACE_COUNT], waited_ns[PLACE_COUNT], waiting_at, waiting_since_ns;

static void receive(void *context, const struct capture_event *event)
{
    (void)context;
    if (event->kind == CAPTURE_SAMPLE)
        weighed_ns[event->sample->registers[CAPTURE_INSTRUCTION_POINTER]] +=
            event->sample->weight_ns;
    if (event->kind == CAPTURE_WAIT)
        waiting_at = event->wait->sample->registers[CAPTURE_INSTRUCTION_POINTER];
    if (event->kind == CAPTURE_STATE) {
        waited_ns[waiting_at] += event->time_ns - waiting_since_ns;
        waiting_at = 0;
        waiting_since_ns = event->time_ns;
    }
}

/* Work and a blocked read take turns, under a clock like Wine's and a sampler that is late. */
static void read_with_lagging_clock(struct images *images)
{
    static struct sampler sampler = {.period_ns = NS_PER_MS, .clock.lag_ns = 10 * NS_PER_MS};
    struct sampled_thread thread = {0};
    sampler_adopt(&sampler, &thread, false);
    for (int tick = 0; tick < 2000; tick++) {
        fixed_place = tick % 20 < 4 ? COMPUTE : READ;
        pass(3 * NS_PER_MS);
        sampler_visit(&sampler, &thread, images);
    }
    weighed_ns[COMPUTE] = weighed_ns[READ] = 0;
    backlog_deliver(&sampler.backlog, &(struct capture_sink){receive, NULL});
    printf("lagging read share %f\n",
           (double)weighed_ns[READ] / (double)(weighed_ns[COMPUTE] + weighed_ns[READ]));
}

int main(void)
{
    static struct sampler sampler = {.period_ns = NS_PER_MS, .wants_waits = true};
    struct sampled_thread thread = {0};
    struct images images = {0};
    VEC_PUSH(&images.all, (struct image){.size_bytes = PLACE_COUNT});
    sampler_adopt(&sampler, &thread, true);
    for (int tick = 0; tick < 20000; tick++) {
        pass(NS_PER_MS);
        sampler_visit(&sampler, &thread, &images);
    }
    backlog_deliver(&sampler.backlog, &(struct capture_sink){receive, NULL});
    for (int i = COMPUTE; i < PLACE_COUNT; i++)
        printf("true %s %f\nweighed %s %f\nwaited %s %f\n", names[i], units_seconds(true_ns[i]),
               names[i], units_seconds(weighed_ns[i]), names[i], units_seconds(waited_ns[i]));

    cpu_ns += NS_PER_MS / 10; /* On its way there. */
    fixed_place = SLEEP;
    stop_count = 0;
    for (int tick = 0; tick < 10000; tick++) {
        pass(NS_PER_MS);
        sampler_visit(&sampler, &thread, &images);
    }
    printf("idle stops %u\n", (unsigned)stop_count);
    read_with_lagging_clock(&images);
    return 0;
}
