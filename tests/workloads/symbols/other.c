/* other.c: a second unit, so that the first is not alone in any section. */
#include "mark.h"

INLINE void other_helper(void)
{
    MARK(6);
}

int other_unit(int count)
{
    for (int i = 0; i < count; i++)
        other_helper(); /* from other_unit */
    return count;
}
