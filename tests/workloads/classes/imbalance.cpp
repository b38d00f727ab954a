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

int main()
{
#ifdef _OPENMP
    while (clock_seconds(CLOCK_PROCESS_CPUTIME_ID) < 0.8) {
#pragma omp parallel num_threads(2)
        work(omp_get_thread_num());
    }
#else
    tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 2);
    tbb::task_arena(2).execute([] {
        while (clock_seconds(CLOCK_PROCESS_CPUTIME_ID) < 0.8)
            tbb::parallel_for(0, 2, work);
    });
#endif
}
