/* busy.c: spends its time in the function NAME. An argument is a shell command to run halfway. */
#include "../workload.h"

#ifndef NAME
#define NAME first_build
#endif

KEEP void NAME(void)
{
    BURN(0.06);
}

KEEP int run(const char *command)
{
    NAME();
    int status = command ? system(command) : 0;
    NAME();
    return status;
}

int main(int argc, char **argv)
{
    return run(argc > 1 ? argv[1] : NULL) != 0;
}
