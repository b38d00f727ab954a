/* nested.c: inlined calls, two deep, in hot and in cold code. */
#include <stdlib.h>

#include "inner.h"

int other_unit(int count);

INLINE void middle(void)
{
    MARK(2);
    innermost(); /* from middle */
}

__attribute__((cold)) OUTLINE void complain(void)
{
    MARK(5);
}

OUTLINE int host(int count)
{
    MARK(3);
    for (int i = 0; i < count; i++)
        middle(); /* from host */
    if (count == 77) {
        complain();
        MARK(4);
        abort();
    }
    return count;
}

int main(int argc, char **argv)
{
    (void)argv;
    return host(argc) + other_unit(argc) == 0;
}
