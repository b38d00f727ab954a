/* Three stages, each a task. Usage: pipeline [SLOWDOWN], which stretches the second. */
#include "workload.h"

#include <hotspur/annotate.h>

/* Keeps to its time within microseconds, however fast the machine is. */
#define WORK(seconds)                                                              \
    for (double until_ = thread_seconds() + (seconds); thread_seconds() < until_;) \
    SPIN(50000)

KEEP static void parse(void)
{
    HOTSPUR_FUNCTION();
    WORK(0.01);
}

KEEP static void solve(double slowdown)
{
    HOTSPUR_FUNCTION();
    WORK(0.04 * slowdown);
}

KEEP static void emit(void)
{
    HOTSPUR_FUNCTION();
    WORK(0.005);
}

int main(int argc, char **argv)
{
    for (int i = 0; i < 8; i++) {
        parse();
        solve(argc > 1 ? strtod(argv[1], NULL) : 1);
        emit();
        HOTSPUR_FRAME("frames");
    }
}
