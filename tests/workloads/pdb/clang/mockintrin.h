// mockintrin.h: by its path, one of a compiler's headers of intrinsics.
#pragma once

#include "../../symbols/mark.h"

INLINE int _mm_mock(int x)
{
    MARK(4);
    return x + 1;
}
