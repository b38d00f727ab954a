/* bisect.h: binary search by any test. */
#pragma once

#include <stddef.h>

/* The first `index` below `count` for which `is_before` is false, or else `count`. It must be true
 * up to some index and false from there on. */
#define BISECT(index, count, is_before)                      \
    ({                                                       \
        size_t low_ = 0, high_ = (count);                    \
        while (low_ < high_) {                               \
            const size_t(index) = low_ + (high_ - low_) / 2; \
            if (is_before)                                   \
                low_ = (index) + 1;                          \
            else                                             \
                high_ = (index);                             \
        }                                                    \
        low_;                                                \
    })
