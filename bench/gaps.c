/* gaps.c: reads the clock for two seconds, and prints the share of them in which it did not run:
 * of the whole, and of the median slice, which leaves out a busy machine's rare long pauses. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A reading takes about 30 ns, and the shortest interrupt well over this. */
#define SHORTEST_GAP_NS 500
/* Long enough to hold a recorder's every kind of pause but its commits. */
#define SLICE_NS 50000000
#define SLICE_COUNT 40

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void)
{
    double shares[SLICE_COUNT];
    int64_t start_ns = now_ns(), last_ns = start_ns, all_taken_ns = 0;
    for (int slice = 0; slice < SLICE_COUNT; slice++) {
        int64_t slice_start_ns = last_ns, taken_ns = 0;
        while (last_ns - slice_start_ns < SLICE_NS) {
            int64_t gap_ns = now_ns() - last_ns;
            taken_ns += gap_ns >= SHORTEST_GAP_NS ? gap_ns : 0;
            last_ns += gap_ns;
        }
        shares[slice] = (double)taken_ns / (double)(last_ns - slice_start_ns);
        all_taken_ns += taken_ns;
    }
    qsort(shares, SLICE_COUNT, sizeof *shares, by_size);
    printf("taken %f\nusually_taken %f\n", (double)all_taken_ns / (double)(last_ns - start_ns),
           shares[SLICE_COUNT / 2]);
    return 0;
}
