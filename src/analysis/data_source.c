#include "analysis/data_source.h"

#include <stdbool.h>

enum {
    HIT_BIT = 6,
    MISS_BIT = 7,
    FIRST_LEVEL_BIT = 8,
    MODIFIED_BIT = 23, /* In another core's cache. */
    LEVEL_NUMBER_SHIFT = 33,
    LEVEL_NUMBER_COUNT = 16,
    REMOTE_BIT = 37,
};

/* Newer kernels number the level, and older ones have a bit for each. */
static const char *const numbered_levels[LEVEL_NUMBER_COUNT] = {
    NULL,       "L1",  "L2",  "L3",    "L4",  "L2 buffer", "memory cache", NULL,
    "uncached", "CXL", "I/O", "cache", "LFB", "RAM",       "PMEM"};
static const char *const flagged_levels[] = {
    "L1",         "LFB",          "L2",           "L3",  "RAM",     "remote RAM",
    "remote RAM", "remote cache", "remote cache", "I/O", "uncached"};

static bool has(uint64_t source, unsigned bit)
{
    return source >> bit & 1;
}

const char *data_source_level(uint64_t source, struct arena *arena)
{
    const char *level = numbered_levels[(source >> LEVEL_NUMBER_SHIFT) % LEVEL_NUMBER_COUNT];
    const char *distance = level && has(source, REMOTE_BIT) ? "remote " : "";
    for (unsigned i = 0; !level && i < COUNT_OF(flagged_levels); i++)
        level = has(source, FIRST_LEVEL_BIT + i) ? flagged_levels[i] : NULL;
    if (!level)
        return NULL;
    return arena_printf(arena, "%s%s%s%s", distance, level,
                        has(source, MISS_BIT) && !has(source, HIT_BIT) ? " miss" : "",
                        has(source, MODIFIED_BIT) ? " HITM" : "");
}
