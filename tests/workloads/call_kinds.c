/* call_kinds.c: main calls in every way that hides its callee, and makes one call never. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "workload.h"

static volatile unsigned sink;

static inline __attribute__((always_inline)) void count_to(unsigned end)
{
    for (unsigned i = 0; i < end; i++)
        sink = sink * 3 + i;
}

KEEP static void direct(void)
{
    count_to(200);
}

KEEP static void pointed_to(void)
{
    count_to(201);
}

int main(int argc, char **argv)
{
    void (*volatile pointer)(void) = pointed_to;
    while (clock() < CLOCKS_PER_SEC / 4) {
        for (int i = 0; i < 1000; i++) {
            count_to(202);
            direct();
            pointer();
            sink = (unsigned)strtod("1234567.890123456789e-2", NULL);
            if (argc > 1)
                puts(argv[1]);
        }
    }
    return 0;
}
