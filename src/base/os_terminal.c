/* os_terminal.c: the user's say in what a terminal shows, which is the same on every system. */
#include "base/os_terminal.h"

#include <stdlib.h>

static unsigned dimension(const char *name, unsigned measured)
{
    const unsigned long largest = 10000;
    const char *value = getenv(name);
    unsigned long stated = value ? strtoul(value, NULL, 10) : 0;
    return stated > 0 && stated <= largest ? (unsigned)stated : measured;
}

struct os_terminal os_terminal_as_wished(struct os_terminal measured)
{
    const char *no_colour = getenv("NO_COLOR");
    measured.has_colour = measured.can_redraw && !(no_colour && *no_colour);
    measured.columns = dimension("COLUMNS", measured.columns);
    measured.rows = dimension("LINES", measured.rows);
    return measured;
}
