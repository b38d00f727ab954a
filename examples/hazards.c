/* hazards.c: four memory hazards, each in a function NAME_slow beside a NAME_fast that does the
 * same work without it. It prints what each pair took on this CPU. Usage: hotspur record --analysis
 * memory-access hazards [SECONDS] */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __clang__
#define KERNEL __attribute__((noinline)) static void
#else
#define KERNEL __attribute__((noipa)) static void
#endif

enum {
    COUNT = 1024, /* Floats in a page. */
    CALL_COUNT = 100
};

typedef float floats __attribute__((vector_size(16), aligned(4)));

static volatile union pixel {
    uint8_t channels[4];
    uint32_t whole;
} pixel;
static _Alignas(4096) float rows[4 * COUNT];
static volatile floats total;
static _Alignas(64) volatile long counters[2];
static volatile struct {
    _Alignas(64) long value;
} padded_counters[2];

/* Writes one byte and reads four, so the load waits until the store has reached the cache. */
KERNEL pack_slow(int thread)
{
    uint32_t value = thread;
    for (int i = 0; i < COUNT; i++) {
        pixel.channels[0] = (uint8_t)(value + i);
        value = pixel.whole;
    }
}

KERNEL pack_fast(int thread)
{
    uint32_t value = thread;
    for (int i = 0; i < COUNT; i++) {
        pixel.whole = (value & ~0xffU) | (uint8_t)(value + i);
        value = pixel.whole;
    }
}

/* Each load is a multiple of 4096 bytes from the store before it. */
KERNEL scale_slow(int thread)
{
    for (int i = 0; i < COUNT; i += 4) {
        floats value = *(volatile floats *)&rows[i];
        *(volatile floats *)&rows[2 * COUNT + 4 + i] = value * (float)thread;
    }
}

KERNEL scale_fast(int thread)
{
    for (int i = 0; i < COUNT; i += 4) {
        floats value = *(volatile floats *)&rows[i];
        *(volatile floats *)&rows[2 * COUNT + COUNT / 2 + i] = value * (float)thread;
    }
}

/* Each load lies in two cache lines. */
KERNEL sum_slow(int thread)
{
    floats sum = {(float)thread};
    for (int i = 0; i < 2 * COUNT; i += 16)
        sum += *(volatile floats *)&rows[i + 14];
    total = sum;
}

KERNEL sum_fast(int thread)
{
    floats sum = {(float)thread};
    for (int i = 0; i < 2 * COUNT; i += 16)
        sum += *(volatile floats *)&rows[i + 12];
    total = sum;
}

/* Each thread has a counter of its own, but both are in one cache line. */
KERNEL count_slow(int thread)
{
    for (int i = 0; i < COUNT; i++)
        __atomic_fetch_add(&counters[thread], 1, __ATOMIC_RELAXED);
}

KERNEL count_fast(int thread)
{
    for (int i = 0; i < COUNT; i++)
        __atomic_fetch_add(&padded_counters[thread].value, 1, __ATOMIC_RELAXED);
}

struct job {
    void (*kernel)(int thread);
    int thread;
    double seconds, ns_per_call;
};

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void *work(void *context)
{
    struct job *job = context;
    double start = cpu_seconds(), calls = 0;
    for (; cpu_seconds() < start + job->seconds; calls += CALL_COUNT) {
        for (int i = 0; i < CALL_COUNT; i++)
            job->kernel(job->thread);
    }
    job->ns_per_call = (cpu_seconds() - start) * 1e9 / calls;
    return NULL;
}

static double measure(void (*kernel)(int thread), int thread_count, double seconds)
{
    struct job jobs[] = {{kernel, 0, seconds, 0}, {kernel, 1, seconds, 0}};
    pthread_t second;
    int has_second = thread_count > 1 && pthread_create(&second, NULL, work, &jobs[1]) == 0;
    work(&jobs[0]);
    if (has_second)
        pthread_join(second, NULL);
    return jobs[0].ns_per_call;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*slow)(int thread), (*fast)(int thread);
        int thread_count;
    } pairs[] = {{"pack", pack_slow, pack_fast, 1},
                 {"scale", scale_slow, scale_fast, 1},
                 {"sum", sum_slow, sum_fast, 1},
                 {"count", count_slow, count_fast, 2}};
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 0.2;
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        double slow_ns = measure(pairs[i].slow, pairs[i].thread_count, seconds);
        double fast_ns = measure(pairs[i].fast, pairs[i].thread_count, seconds);
        printf("%s_slow takes %.1f times as long as %s_fast\n", pairs[i].name, slow_ns / fast_ns,
               pairs[i].name);
    }
    return 0;
}
