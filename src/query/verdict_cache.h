/* verdict_cache.h: remembers what was last decided for a list of numbers, in bounded memory.
 * Filters and groupings learn as they go, so one thread at a time may ask them. With a cache each,
 * threads seldom need to. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

enum {
    VERDICT_CACHE_BITS = 14
};

#define VERDICT_UNKNOWN UINT32_MAX

struct verdict_cache {
    size_t width;      /* The count of numbers in each list. */
    uint64_t *entries; /* Each is the complement of a verdict, and then its list. */
};

static inline struct verdict_cache verdict_cache_for(size_t width)
{
    return (struct verdict_cache){
        width, memory_alloc((size_t)1 << VERDICT_CACHE_BITS, (width + 1) * sizeof(uint64_t))};
}

static inline void verdict_cache_release(struct verdict_cache *cache)
{
    memory_cleanup(&cache->entries);
    cache->entries = NULL;
}

static inline uint64_t *verdict_cache_entry(const struct verdict_cache *cache, const uint64_t *list)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = 0;
    for (size_t i = 0; i < cache->width; i++)
        hash = (hash + list[i]) * golden_ratio;
    return cache->entries + (hash >> (64 - VERDICT_CACHE_BITS)) * (cache->width + 1);
}

static inline uint32_t verdict_cache_get(const struct verdict_cache *cache, const uint64_t *list)
{
    const uint64_t *entry = verdict_cache_entry(cache, list);
    uint64_t differences = 0;
    for (size_t i = 0; i < cache->width; i++)
        differences |= entry[i + 1] ^ list[i];
    return differences ? VERDICT_UNKNOWN : ~(uint32_t)entry[0];
}

static inline void verdict_cache_put(struct verdict_cache *cache, const uint64_t *list,
                                     uint32_t verdict)
{
    uint64_t *entry = verdict_cache_entry(cache, list);
    entry[0] = ~verdict;
    for (size_t i = 0; i < cache->width; i++)
        entry[i + 1] = list[i];
}
