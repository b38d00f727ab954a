/* plugin.c: a library whose one busy function is named by -DNAME. With -DAT_LOAD it runs before
 * main(), under the dynamic loader. */
#include "workload.h"

#ifndef NAME
#define NAME plugin_work
#endif

KEEP static void NAME(double seconds)
{
    BURN(seconds);
}

void plugin_run(double seconds)
{
    NAME(seconds);
    BARRIER();
}

#ifdef AT_LOAD
__attribute__((constructor)) static void at_load(void)
{
    plugin_run(0.2);
}
#endif
