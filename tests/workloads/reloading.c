/* Loads and unloads a library, so that the start-up and exit helpers in it get samples. */
#include <dlfcn.h>

#include "workload.h"

int main(int argc, char **argv)
{
    while (argc > 1 && thread_seconds() < 0.5)
        dlclose(dlopen(argv[1], RTLD_NOW));
    return 0;
}
