/* Runs five parallel regions, which the OpenMP runtime reports as frames. */
#include "../workload.h"

int main(void)
{
    for (int i = 0; i < 5; i++) {
#pragma omp parallel num_threads(2)
        BURN(0.01);
    }
    return 0;
}
