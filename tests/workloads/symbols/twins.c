/* twins.c: two functions with the same code, of which one runs. */
#include "../workload.h"
#include "mark.h"

#define BODY \
    MARK(1); \
    SPIN(step_count)

KEEP void twin_idle(unsigned long step_count)
{
    BODY;
}

KEEP void twin_busy(unsigned long step_count)
{
    BODY;
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 9)
        twin_idle(1);
    twin_busy(100000000);
    return 0;
}
