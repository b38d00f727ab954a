/* kernel_tasks.c: short tasks that alternate between the kernel and user code. */
#include <fcntl.h>
#include <hotspur/annotate.h>
#include <unistd.h>

#include "workload.h"

int main(void)
{
    static char buffer[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    for (int round = 0; round < 100; round++) {
        {
            HOTSPUR_ZONE("read");
            for (double until = thread_seconds() + 0.004; thread_seconds() < until;) {
                if (read(zeros, buffer, sizeof buffer) < 0)
                    return 1;
            }
        }
        HOTSPUR_ZONE("compute");
        BURN(0.004);
    }
    return 0;
}
