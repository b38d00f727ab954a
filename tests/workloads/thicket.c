/* thicket.c: calls down a new random path each time, so that nearly every sample has a stack of its
 * own. At the ends are zones and inlined code. Usage: thicket ZONES SECONDS
 * It runs until it has had both that many zones and that much CPU time. */
#include <hotspur/annotate.h>

#include "workload.h"

enum {
    DEPTH = 256,
    ZONES_PER_PATH = 16
};

__attribute__((always_inline)) static inline void polish(void)
{
    SPIN(300);
}

KEEP static void work(void)
{
    for (int i = 0; i < ZONES_PER_PATH / 2; i++) {
        HOTSPUR_ZONE("outer");
        SPIN(100);
        {
            HOTSPUR_ZONE("inner");
            polish();
        }
    }
}

KEEP static void descend(unsigned long path, int depth)
{
    path = path * 6364136223846793005 + 1442695040888963407;
    if (depth == 0) {
        work();
    } else if (path >> 63) {
        descend(path, depth - 1);
        __asm__ volatile("nop"); /* Keeps the two calls apart. */
    } else {
        descend(path, depth - 1);
    }
    BARRIER();
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    unsigned long least_count = strtoul(argv[1], NULL, 10) / ZONES_PER_PATH;
    double seconds = strtod(argv[2], NULL);
    for (unsigned long path = 0; path < least_count || path % 256 || thread_seconds() < seconds;
         path++)
        descend(path, DEPTH);
    return 0;
}
