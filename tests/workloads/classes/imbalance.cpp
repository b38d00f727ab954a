// imbalance.cpp: one thread of a runtime works, and the other waits for it, in many short rounds.
#ifdef _OPENMP
#include <omp.h>
#else
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#endif

#include "../workload.h"

KEEP static void work(int index)
{
    SPIN(index == 0 ? 100000 : 1000);
}

// On a busy machine, threads that yield get hardly any CPU time.
static bool goes_on()
{
    static const double start_s = wall_seconds();
    double cpu_s = clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
    return cpu_s < 0.8 && wall_seconds() < start_s + 2;
}

int main()
{
#ifdef _OPENMP
    while (goes_on()) {
#pragma omp parallel num_threads(2)
        work(omp_get_thread_num());
    }
#else
    tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 2);
    tbb::task_arena(2).execute([] {
        while (goes_on())
            tbb::parallel_for(0, 2, work);
    });
#endif
}
