/* allocating.c: spends its time in libc. */
#include "../workload.h"

int main(void)
{
    while (thread_seconds() < 0.2) {
        for (int i = 0; i < 10000; i++) {
            void *volatile block = malloc(2000 + i % 100);
            free(block);
        }
    }
    return 0;
}
