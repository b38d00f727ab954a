#include "base/id_map.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"

/* Packed, because these tables are the largest that the recorder keeps. */
struct __attribute__((packed)) id_map_entry {
    uint64_t key;
    uint32_t id;
};

/* The key's entry, or the free one where it belongs. */
static struct id_map_entry *probe(const struct id_map *map, uint64_t key)
{
    size_t mask = map->capacity - 1, slot = hash_u64(key) & mask;
    while (map->entries[slot].id && map->entries[slot].key != key)
        slot = (slot + 1) & mask;
    return &map->entries[slot];
}

static void grow(struct id_map *map)
{
    struct id_map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = memory_alloc_touched(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].id)
            *probe(map, old.entries[i].key) = old.entries[i];
    }
    free(old.entries);
}

/* The key's entry, which is counted already if it is new. */
static struct id_map_entry *claim(struct id_map *map, uint64_t key)
{
    if (map->count * 3 >= map->capacity * 2)
        grow(map);
    struct id_map_entry *entry = probe(map, key);
    if (!entry->id) {
        entry->key = key;
        map->count++;
    }
    return entry;
}

uint32_t id_map_get(const struct id_map *map, uint64_t key)
{
    return map->count ? probe(map, key)->id : 0;
}

void id_map_put(struct id_map *map, uint64_t key, uint32_t id)
{
    claim(map, key)->id = id;
}

uint32_t id_map_intern(struct id_map *map, uint64_t key)
{
    struct id_map_entry *entry = claim(map, key);
    if (!entry->id)
        entry->id = (uint32_t)map->count;
    return entry->id;
}

void id_map_remove(struct id_map *map, uint64_t key)
{
    if (!id_map_get(map, key))
        return;
    struct id_map_entry *entry = probe(map, key);
    entry->id = 0;
    map->count--;
    /* The gap would hide the rest of its run from probes, so those entries are placed again. */
    size_t mask = map->capacity - 1;
    for (size_t slot = ((size_t)(entry - map->entries) + 1) & mask; map->entries[slot].id;
         slot = (slot + 1) & mask) {
        struct id_map_entry moved = map->entries[slot];
        map->entries[slot].id = 0;
        *probe(map, moved.key) = moved;
    }
}

void id_map_clear(struct id_map *map)
{
    const size_t entries_worth_keeping_per_key = 8;
    if (map->count * entries_worth_keeping_per_key <= map->capacity)
        id_map_release(map);
    else
        memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}

void id_map_release(struct id_map *map)
{
    free(map->entries);
    *map = (struct id_map){0};
}
