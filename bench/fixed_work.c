/* A fixed amount of work in three functions. Usage: fixed_work STEPS_OF_THE_HOTTEST */
#include "../tests/workloads/workload.h"

KEEP static void hottest(unsigned long step_count)
{
    SPIN(step_count);
}

KEEP static void second(void)
{
    SPIN(3000000);
}

KEEP static void third(void)
{
    SPIN(1000000);
}

int main(int argc, char **argv)
{
    for (int i = 0; argc > 1 && i < 50; i++) {
        hottest(strtoul(argv[1], NULL, 10));
        second();
        third();
    }
}
