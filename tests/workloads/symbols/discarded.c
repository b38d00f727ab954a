/* discarded.c: the linker drops this function, and its debug info then lies over the live code. */
#include "mark.h"

INLINE void dead_inline(void)
{
    __asm__ volatile(".fill 32768, 1, 0x90");
}

void dead_function(void)
{
    __asm__ volatile(".fill 64, 1, 0x90");
    dead_inline();
    __asm__ volatile(".fill 64, 1, 0x90");
    dead_inline();
}

__attribute__((constructor)) static void keeps_the_unit(void)
{
    MARK(7);
}
