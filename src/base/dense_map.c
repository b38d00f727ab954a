#include "base/dense_map.h"

/* Scattered keys waste larger pages, and with smaller ones, finding the page takes most of the
 * time. */
enum {
    PAGE_KEY_COUNT = 256
};

static uint32_t find_page(struct dense_map *map, uint64_t key)
{
    if (map->latest_page_key != key / PAGE_KEY_COUNT) {
        map->latest_page_key = key / PAGE_KEY_COUNT;
        map->latest_page = id_map_get(&map->pages, map->latest_page_key);
    }
    return map->latest_page;
}

static uint32_t *place_in(const struct dense_map *map, uint32_t page, uint64_t key)
{
    return &map->ids.items[(size_t)(page - 1) * PAGE_KEY_COUNT + key % PAGE_KEY_COUNT];
}

uint32_t dense_map_get(struct dense_map *map, uint64_t key)
{
    uint32_t page = find_page(map, key);
    return page ? *place_in(map, page, key) : 0;
}

uint32_t *dense_map_place(struct dense_map *map, uint64_t key)
{
    if (!find_page(map, key)) {
        map->latest_page = id_map_intern(&map->pages, map->latest_page_key);
        VEC_EXTEND(&map->ids, (size_t)map->latest_page * PAGE_KEY_COUNT);
    }
    return place_in(map, map->latest_page, key);
}

void dense_map_release(struct dense_map *map)
{
    id_map_release(&map->pages);
    vec_release(&map->ids);
    *map = (struct dense_map){0};
}
