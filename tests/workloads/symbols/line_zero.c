/* line_zero.c: an instruction that belongs to no line, as after clang merges two. */
#include "mark.h"

int main(void)
{
    MARK(1);
    __asm__ volatile(".loc 1 0 0\n cmpl $0x7a7a0002, %%eax" ::: "cc", "memory");
    return 0;
}
