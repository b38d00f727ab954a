/* many_zones.c: as many empty zones as the argument says. */
#include <hotspur/annotate.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
        HOTSPUR_ZONE("tick");
    }
    return 0;
}
