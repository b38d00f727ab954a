/* split.c: spends its CPU time 5:3:2 in three functions, and prints what each really took.
 * Usage: split [SECONDS] */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    STEP_COUNT = 400000
};

static volatile unsigned long long sink;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A macro, so that the time stays in the function that uses it. */
#define SCRAMBLE(rounds)                                 \
    unsigned long long state = sink | 1;                 \
    for (int i = 0; i < (rounds)*STEP_COUNT; i++) {      \
        state = (state ^ (state >> 29)) * 0x9e3779b9ULL; \
    }                                                    \
    sink = state

__attribute__((noinline)) void physics(void)
{
    SCRAMBLE(5);
}

__attribute__((noinline)) void render(void)
{
    SCRAMBLE(3);
}

__attribute__((noinline)) void audio(void)
{
    SCRAMBLE(2);
}

int main(int argc, char **argv)
{
    struct {
        const char *name;
        void (*run)(void);
        double seconds;
    } parts[] = {{"physics", physics, 0}, {"render", render, 0}, {"audio", audio, 0}};
    double limit = argc > 1 ? strtod(argv[1], NULL) : 2;

    while (cpu_seconds() < limit) {
        for (int i = 0; i < 3; i++) {
            double start = cpu_seconds();
            parts[i].run();
            parts[i].seconds += cpu_seconds() - start;
        }
    }
    for (int i = 0; i < 3; i++)
        printf("%s %.6f\n", parts[i].name, parts[i].seconds);
    return 0;
}
