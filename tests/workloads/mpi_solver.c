/* Rank N computes N + 1 times as long as rank 0, and all then wait for the slowest. */
#include "workload.h"

#include <mpi.h>

KEEP static void compute(int rank)
{
    BURN(0.2 * (rank + 1));
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double start = thread_seconds();
    compute(rank);
    double computed = thread_seconds();
    MPI_Barrier(MPI_COMM_WORLD);
    printf("compute-%d %f\nbarrier-%d %f\n", rank, computed - start, rank,
           thread_seconds() - computed);
    return MPI_Finalize();
}
