/* dense_map.h: an id_map for keys that come in runs, such as those that a counter gave out. It
 * takes about 4 bytes a key, and neighbours share cache lines. Id 0 means "absent".
 * A zeroed map is empty. Threads: no locking, also for reading. */
#pragma once

#include "base/id_map.h"
#include "base/vec.h"

struct dense_map {
    struct id_map pages; /* Each counts from 1. */
    VEC(uint32_t) ids;
    uint64_t latest_page_key;
    uint32_t latest_page;
};

uint32_t dense_map_get(struct dense_map *map, uint64_t key);
/* The place of the key's id, valid until the next call of this. */
uint32_t *dense_map_place(struct dense_map *map, uint64_t key);
void dense_map_release(struct dense_map *map);
