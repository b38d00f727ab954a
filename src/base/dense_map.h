/* dense_map.h: an id_map for keys that come in runs, such as those that a counter gave out. It
 * takes about 4 bytes a key, and neighbours share cache lines. Id 0 means "absent".
 * A zeroed map is empty. Threads: no locking, also for reading, but each may read a copy of the
 * struct. */
#pragma once

#include "base/id_map.h"
#include "base/vec.h"

/* Scattered keys waste larger pages, and with smaller ones, finding the page takes most of the
 * time. */
enum {
    DENSE_MAP_PAGE_KEY_COUNT = 256
};

struct dense_map {
    struct id_map pages; /* Each counts from 1. */
    VEC(uint32_t) ids;
    uint64_t latest_page_key;
    uint32_t latest_page;
};

/* The place of the key's id, or NULL if no key near it has one. Valid until the map grows. */
static inline uint32_t *dense_map_find(struct dense_map *map, uint64_t key)
{
    if (map->latest_page_key != key / DENSE_MAP_PAGE_KEY_COUNT) {
        map->latest_page_key = key / DENSE_MAP_PAGE_KEY_COUNT;
        map->latest_page = id_map_get(&map->pages, map->latest_page_key);
    }
    if (!map->latest_page)
        return NULL;
    return &map->ids.items[(size_t)(map->latest_page - 1) * DENSE_MAP_PAGE_KEY_COUNT +
                           key % DENSE_MAP_PAGE_KEY_COUNT];
}

static inline uint32_t dense_map_get(struct dense_map *map, uint64_t key)
{
    const uint32_t *place = dense_map_find(map, key);
    return place ? *place : 0;
}

/* The slow part of the next. */
uint32_t *dense_map_add_page(struct dense_map *map, uint64_t key);

/* The place of the key's id, valid until the next call of this. */
static inline uint32_t *dense_map_place(struct dense_map *map, uint64_t key)
{
    uint32_t *place = dense_map_find(map, key);
    return place ? place : dense_map_add_page(map, key);
}

/* Empties it, and keeps its memory. */
void dense_map_clear(struct dense_map *map);
void dense_map_release(struct dense_map *map);
