// Gives oneTBB's own annotations something to describe.
#include <tbb/parallel_for.h>

#include "../workload.h"

KEEP static void chunk_work()
{
    BURN(0.005);
}

int main()
{
    tbb::parallel_for(0, 40, [](int) { chunk_work(); });
    return 0;
}
