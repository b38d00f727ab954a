/* A library with a copy of Intel's stub of its own. */
#include "itt.h"

__attribute__((visibility("default"))) void library_task(void)
{
    TASK("in library");
    TASK("shared name");
}
