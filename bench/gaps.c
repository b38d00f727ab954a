/* gaps.c: reads the clock for two seconds, and prints the share of them in which it did not run. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

/* A reading takes about 30 ns, and the shortest interrupt well over this. */
#define SHORTEST_GAP_NS 500
#define DURATION_NS 2000000000

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int main(void)
{
    int64_t start_ns = now_ns(), last_ns = start_ns, taken_ns = 0;
    while (last_ns - start_ns < DURATION_NS) {
        int64_t gap_ns = now_ns() - last_ns;
        taken_ns += gap_ns >= SHORTEST_GAP_NS ? gap_ns : 0;
        last_ns += gap_ns;
    }
    printf("taken %f\n", (double)taken_ns / (double)(last_ns - start_ns));
    return 0;
}
