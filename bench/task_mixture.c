/* Tasks with all that can go with them, as fast as they come: each has a value and a counter, a
 * marker comes with one in a hundred, and a frame with one in a thousand.
 * Usage: task_mixture COUNT */
#include <hotspur/annotate.h>

#include "../tests/workloads/workload.h"

KEEP static void job(long number)
{
    HOTSPUR_ZONE("job");
    HOTSPUR_VALUE("number", number);
    HOTSPUR_ZONE("part");
    HOTSPUR_COUNTER_ADD("parts", 1);
    if (number % 100 == 0)
        HOTSPUR_MARKER("hundred");
}

int main(int argc, char **argv)
{
    long count = argc > 1 ? atol(argv[1]) : 2;
    for (long number = 0; number < count; number += 2) {
        if (number % 1000 == 0)
            HOTSPUR_FRAME("display");
        job(number);
    }
    return 0;
}
