/* A DLL that exports one function, named by -DRIPEN=NAME, and has one that it does not export. */
#include "scene.h"

#ifndef RIPEN
#define RIPEN ripen
#endif

static void hidden(void);

OWN_FRAME __declspec(dllexport) void RIPEN(double seconds)
{
    FOR_SECONDS(seconds)
    {
        BURN(3000000);
        hidden();
    }
}

OWN_FRAME static void hidden(void)
{
    BURN(3000000);
}
