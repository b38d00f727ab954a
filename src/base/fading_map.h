/* fading_map.h: a map for keys that come in runs, whose reads are all announced before it is
 * filled. It holds a page of keys only from its first value to its last read, so a join of two long
 * tables needs memory only for the distance between them. Value 0 means "absent".
 * A zeroed map is empty. Threads: no locking, but each may read a copy of the struct. */
#pragma once

#include "base/id_map.h"
#include "base/vec.h"

enum {
    FADING_MAP_PAGE_KEY_COUNT = 2048
};

struct fading_page {
    uint32_t *values;
    uint64_t last_read;
};

struct fading_map {
    struct id_map numbers; /* Each counts from 1. */
    VEC(struct fading_page) pages;
    VEC(uint32_t) filled; /* The pages that have values. */
    VEC(uint32_t *) spare_values;
    uint64_t latest_page_key;
    struct fading_page *latest_page;
};

/* NULL unless a key near this one is to be read. */
static inline struct fading_page *fading_map_page(struct fading_map *map, uint64_t key)
{
    if (map->latest_page_key != key / FADING_MAP_PAGE_KEY_COUNT) {
        map->latest_page_key = key / FADING_MAP_PAGE_KEY_COUNT;
        uint32_t number = id_map_get(&map->numbers, map->latest_page_key);
        map->latest_page = number ? &map->pages.items[number - 1] : NULL;
    }
    return map->latest_page;
}

/* The slow parts of the next two. */
struct fading_page *fading_map_add_page(struct fading_map *map, uint64_t key);
void fading_map_fill_page(struct fading_map *map, struct fading_page *page);

/* The key will be read no later than at `moment`, on any scale that the caller likes. */
static inline void fading_map_announce(struct fading_map *map, uint64_t key, uint64_t moment)
{
    struct fading_page *page = fading_map_page(map, key);
    page = page ? page : fading_map_add_page(map, key);
    if (moment > page->last_read)
        page->last_read = moment;
}

static inline void fading_map_put(struct fading_map *map, uint64_t key, uint32_t value)
{
    struct fading_page *page = fading_map_page(map, key);
    if (!page)
        return;
    if (!page->values)
        fading_map_fill_page(map, page);
    page->values[key % FADING_MAP_PAGE_KEY_COUNT] = value;
}

static inline uint32_t fading_map_get(struct fading_map *map, uint64_t key)
{
    const struct fading_page *page = fading_map_page(map, key);
    return page && page->values ? page->values[key % FADING_MAP_PAGE_KEY_COUNT] : 0;
}

/* Says that all reads up to and at `moment` are done. */
void fading_map_pass(struct fading_map *map, uint64_t moment);
void fading_map_release(struct fading_map *map);
