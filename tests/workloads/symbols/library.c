/* library.c: a cold exported function, then a hot static one, and a trivial one. */
#include "mark.h"

int exported_cold(int value)
{
    return value * 3;
}

static OUTLINE void hidden_hot(long count)
{
    while (count--)
        MARK(1);
}

void exported_entry(long count)
{
    hidden_hot(count);
    MARK(2);
}

int trivial(int value)
{
    return value;
}
