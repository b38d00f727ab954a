/* Multiplies matrices with oneDNN, which compiles its kernels at run time. */
#include <dnnl.h>

#include "workload.h"

enum {
    SIZE = 512
};

static float a[SIZE * SIZE], b[SIZE * SIZE], c[SIZE * SIZE];

KEEP static void multiply(double seconds)
{
    for (double until = thread_seconds() + seconds; thread_seconds() < until;)
        dnnl_sgemm('N', 'N', SIZE, SIZE, SIZE, 1, a, SIZE, b, SIZE, 0, c, SIZE);
}

int main(void)
{
    multiply(0.8);
    return 0;
}
