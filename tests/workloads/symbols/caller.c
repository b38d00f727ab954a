/* caller.c: calls into library.c and libc through stubs. An argument makes it call hidden_hot. */
#include <stdlib.h>
#include <string.h>

#include "mark.h"

int trivial(int value);
void exported_entry(long count);

OUTLINE int call_often(void)
{
    int sum = 0;
    for (int i = 0; i < 100000000; i++)
        sum |= trivial(i);
    return sum;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        exported_entry(atol(argv[1]));
    else
        call_often();
    return strlen(argv[0]) == 0;
}
