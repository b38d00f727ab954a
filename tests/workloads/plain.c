/* plain.c: works for a tenth of a second. */
#include "workload.h"

KEEP static void work(void)
{
    BURN(0.1);
}

int main(void)
{
    work();
    return 0;
}
