/* units.h: conversions between units. */
#pragma once

#include <stdint.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)

static inline double units_seconds(uint64_t duration_ns)
{
    return (double)duration_ns / (double)NS_PER_S;
}
