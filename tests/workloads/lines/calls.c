/* calls.c: calls whose cost by line is known. */
#include <string.h>

#include "inlined.h"

static double spent[3];

/* Ends by the clock, and notes what it took. */
KEEP static void work(int slot, double seconds)
{
    double start = thread_seconds();
    BURN(seconds); /* work burn */
    spent[slot] += thread_seconds() - start;
}

KEEP static void three(void)
{
    work(0, 0.10); /* first */
    work(1, 0.06); /* second */
    work(2, 0.04); /* third */
    printf("first %f\nsecond %f\nthird %f\n", spent[0], spent[1], spent[2]);
}

KEEP static void mixed(void)
{
    work(0, 0.1);           /* plain call */
    from_header(100000000); /* inlined call */
    BARRIER();
}

KEEP static void pong(int depth);

KEEP static void ping(int depth)
{
    if (depth == 0)
        work(0, 0.15); /* bottom */
    else
        pong(depth - 1); /* down */
    BARRIER();
}

KEEP static void pong(int depth)
{
    ping(depth);
    BARRIER();
}

KEEP static void recursion(void)
{
    ping(50);
}

KEEP __attribute__((noreturn)) static void leave(void)
{
    work(0, 0.1);
    exit(0);
}

KEEP static void ending(void)
{
    leave(); /* last call */
}

int main(int argc, char **argv)
{
    SCENARIO(three);
    SCENARIO(mixed);
    SCENARIO(recursion);
    SCENARIO(ending);
    return 0;
}
