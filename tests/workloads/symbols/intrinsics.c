/* intrinsics.c: instructions that come from wrappers, and belong to the user's line. */
#include <immintrin.h>

#include "mark.h"

__attribute__((artificial)) INLINE void wrapper(void)
{
    MARK(1);
}

OUTLINE void kernel(float *values, int count)
{
    for (int i = 0; i < count; i += 8) {
        __m256 vector = _mm256_loadu_ps(values + i);
        vector = _mm256_sqrt_ps(vector);
        wrapper(); /* from kernel */
        _mm256_storeu_ps(values + i, vector);
    }
}

int main(void)
{
    return 0;
}
