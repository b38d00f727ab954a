/* log_buckets.h: numbered buckets that widen with their values. A bucket holds the values that
 * agree in their highest bit and in `precision_bits` more. */
#pragma once

#include <stdint.h>

#include "base/cleanup.h"

static inline size_t log_bucket_of(uint64_t value, unsigned precision_bits)
{
    unsigned shift = 63 - __builtin_clzll(value >> precision_bits | 1);
    return ((size_t)shift << precision_bits) + (value >> shift);
}

static inline uint64_t log_bucket_width(size_t bucket, unsigned precision_bits)
{
    return UINT64_C(1) << (MAX(bucket >> precision_bits, 1) - 1) % 64;
}

static inline uint64_t log_bucket_start(size_t bucket, unsigned precision_bits)
{
    uint64_t width = log_bucket_width(bucket, precision_bits);
    return (bucket - ((size_t)__builtin_ctzll(width) << precision_bits)) * width;
}
