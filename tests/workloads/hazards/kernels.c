/* kernels.c: hazards within one thread, each with a twin that has none. WIDTH is the size of the
 * wide access: 8 for scalar code, and 16, 32 or 64 for SSE, AVX2 and AVX-512.
 * A comment "@NAME" marks a line for the tests. It prints a checksum of all that it computed. */
#include <stdint.h>

#include "repeat.h"

#ifndef WIDTH
#define WIDTH 16
#endif
#ifndef CALL_COUNT
#define CALL_COUNT 500
#endif

#if WIDTH == 8
typedef uint64_t wide __attribute__((aligned(1), may_alias));
#define FIRST(value) (value)
#define REGISTER "+r"
#else
typedef uint64_t wide __attribute__((vector_size(WIDTH), aligned(1), may_alias));
#define FIRST(value) (value)[0]
#define REGISTER "+v"
#endif
typedef uint32_t narrow __attribute__((may_alias));

#define WIDE(address) (*(volatile wide *)(address))
#define NARROW(address) (*(volatile narrow *)(address))
/* A load that is not folded into the instruction of a later line. */
#define LOAD(address)                             \
    ({                                            \
        wide loaded_ = WIDE(address);             \
        __asm__ volatile("" : REGISTER(loaded_)); \
        loaded_;                                  \
    })

enum {
    PAGE = 4096,
    SPAN = 2 * PAGE
};

static char table[6 * PAGE] __attribute__((aligned(PAGE)));
static volatile double never = -1;

KEEP static uint64_t forward(char *data)
{
    wide sum = {0};
    for (uint32_t i = 0; i < SPAN; i += WIDTH) {
        NARROW(data + i + 4) = i; /* @forward-other */
        sum += WIDE(data + i);    /* @forward */
    }
    return FIRST(sum);
}

KEEP static uint64_t forward_twin(char *data)
{
    wide sum = {0};
    for (uint32_t i = 0; i < SPAN; i += WIDTH) {
        WIDE(data + i) = sum;
        sum += WIDE(data + i) + NARROW(data + i + 4) + 1;
    }
    return FIRST(sum);
}

/* The same accesses as in forward(), but the stores have long finished. */
KEEP static uint64_t distant_twin(char *data)
{
    wide sum = {0};
    for (uint32_t i = 0; i < SPAN; i += WIDTH)
        NARROW(data + i + 4) = i;
    for (uint32_t i = 0; i < SPAN; i += WIDTH)
        sum += WIDE(data + i);
    return FIRST(sum);
}

/* The load is as wide as the stores, and takes half of each of two. */
KEEP static uint64_t straddle(char *data)
{
    wide sum = {0};
    for (uint32_t i = 0; i < SPAN; i += 2 * WIDTH) {
        WIDE(data + i) = sum + 1;          /* @straddle-other */
        sum += WIDE(data + i + WIDTH / 2); /* @straddle */
    }
    return FIRST(sum);
}

/* The address comes from the blocked load itself, and a comparison of floats leads to it. */
KEEP static uint64_t dependent(char *data)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < 1000; i++) {
        char *at = data + (uint64_t)((double)(sum & 31) + 0.5) * WIDTH;
        if ((double)i > never) {
            NARROW(at) = i;        /* @dependent-other */
            wide value = LOAD(at); /* @dependent */
            sum += FIRST(value);
        }
    }
    return sum;
}

/* A burst meets each copy about once, and few copies have a sample. */
KEEP static uint64_t unrolled(char *data)
{
    wide sum = {0};
#pragma GCC unroll 128
    for (uint32_t i = 0; i < 1024; i++) {
        NARROW(data) = i;  /* @unrolled-other */
        sum += LOAD(data); /* @unrolled */
    }
    return FIRST(sum);
}

/* The narrow store never runs, which only a comparison of floats tells. */
KEEP static uint64_t unreached_twin(char *data)
{
    wide sum = {0};
    for (uint32_t i = 0; i < SPAN; i += WIDTH) {
        if (__builtin_expect((double)i < never, 0))
            NARROW(data + i) = i;
        sum += WIDE(data + i);
    }
    return FIRST(sum);
}

KEEP static uint64_t alias(char *data)
{
    for (uint32_t i = 0; i < SPAN; i += WIDTH) {
        wide value = LOAD(data + i);                   /* @alias */
        WIDE(data + i + 3 * PAGE + WIDTH) = value + 1; /* @alias-other */
    }
    return 0;
}

KEEP static uint64_t alias_twin(char *data)
{
    for (uint32_t i = 0; i < SPAN; i += WIDTH) {
        wide value = WIDE(data + i);
        WIDE(data + i + 3 * PAGE + PAGE / 4) = value + 1;
    }
    return 0;
}

KEEP static uint64_t split(char *data)
{
    wide sum = {0};
    for (uint32_t i = 0; i < SPAN; i += WIDTH)
        sum += WIDE(data + i + 4); /* @split */
    return FIRST(sum);
}

KEEP static uint64_t page_split(char *data)
{
    wide sum = {0};
    for (uint32_t i = 0; i < 1000; i++)
        WIDE(data + PAGE - 4) = sum += 1; /* @page_split */
    return FIRST(sum);
}

KEEP static uint64_t split_twin(char *data)
{
    wide sum = {0};
    for (uint32_t i = 0; i < SPAN; i += WIDTH)
        sum += WIDE(data + i);
    return FIRST(sum);
}

/* The checksum is of a fixed number of calls. More follow, until the kernel has had its time. */
static uint64_t run(uint64_t (*kernel)(char *), char *data, double seconds)
{
    uint64_t checksum = 0;
    memset(data, 1, sizeof table);
    for (int i = 0; i < CALL_COUNT; i++)
        checksum = checksum * 31 + kernel(data);
    REPEAT(seconds)
    {
        for (int i = 0; i < 200; i++)
            kernel(data);
    }
    return checksum;
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? atof(argv[1]) : 0;
    char local[sizeof table] __attribute__((aligned(PAGE)));
    char *heap = (char *)aligned_alloc(PAGE, sizeof table);
    uint64_t checksum = run(forward, local, seconds);
    checksum += run(forward_twin, local, seconds);
    checksum += run(distant_twin, heap, seconds);
    checksum += run(straddle, heap, seconds);
    checksum += run(dependent, table, seconds);
    checksum += run(unrolled, table, seconds);
    checksum += run(unreached_twin, table, seconds);
    checksum += run(alias, heap, seconds);
    checksum += run(alias_twin, heap, seconds);
    checksum += run(split, table, seconds);
    checksum += run(page_split, table, seconds);
    checksum += run(split_twin, table, seconds);
    printf("checksum %u\n", (unsigned)(checksum ^ checksum >> 32));
    free(heap);
}
