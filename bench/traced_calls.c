/* Times calls of an empty function, for a tracer that records each entry and exit.
 * Usage: traced_calls COUNT */
#include "../tests/workloads/workload.h"

KEEP static void task(void)
{
    BARRIER();
}

int main(int argc, char **argv)
{
    long count = argc > 1 ? atol(argv[1]) : 1;
    double start_s = wall_seconds();
    for (long i = 0; i < count; i++)
        task();
    printf("pair_ns %f\n", (wall_seconds() - start_s) * 1e9 / (double)count);
    return 0;
}
