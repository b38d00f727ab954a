/* Functions that gcc gives another shape than they have in the source, with -flto. */
#include "../workload.h"

volatile int is_skipped, has_failed;

/* Too large to inline, but for its first test. The rest stays a function. */
void split_apart(void)
{
    if (__builtin_expect(is_skipped, 1))
        return;
    BURN(0.1);
    printf("split_apart %d\n", is_skipped);
    printf("split_apart %d\n", has_failed);
    printf("split_apart %d\n", is_skipped + has_failed);
}

/* Split likewise, and then its rest is inlined into its head. */
void rejoined(void)
{
    if (__builtin_expect(is_skipped, 1))
        return;
    BURN(0.1);
    printf("rejoined %d\n", is_skipped);
    printf("rejoined %d\n", has_failed);
    printf("rejoined %d\n", is_skipped + has_failed);
}

KEEP __attribute__((used)) void die(void)
{
    fputs("failed\n", stderr);
    exit(1);
}

/* Compilers put the call of die() before whatever block suits them. Here that is a hot one. */
KEEP static void checked(long count)
{
    __asm__ volatile("   jmp 2f\n"
                     "1: call die\n"
                     "2: test %0, %0\n"
                     "   js 1b\n"
                     "   dec %0\n"
                     "   jne 2b\n"
                     : "+r"(count));
}

KEEP static void parallel(void)
{
#pragma omp parallel num_threads(2)
    {
        BURN(0.1); /* in the region */
    }
    BARRIER();
}

int main(void)
{
    split_apart();
    if (has_failed)
        split_apart();
    rejoined();
    checked(100000000);
    parallel();
    return 0;
}
