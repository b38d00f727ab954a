/* id_map.h: a hash map from 64-bit keys to 32-bit ids, where id 0 means "absent".
 * A zeroed map is empty. Threads: no locking. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct id_map {
    struct id_map_entry *entries;
    size_t count, capacity;
};

static inline uint64_t id_map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

uint32_t id_map_get(const struct id_map *map, uint64_t key);
/* Adds or replaces. `id` must not be 0. */
void id_map_put(struct id_map *map, uint64_t key, uint32_t id);
/* The key's id. A new key gets the next one, counting from 1, which then equals map->count. */
uint32_t id_map_intern(struct id_map *map, uint64_t key);
void id_map_remove(struct id_map *map, uint64_t key);
/* Empties it, in a time that follows its count. */
void id_map_clear(struct id_map *map);
void id_map_release(struct id_map *map);
