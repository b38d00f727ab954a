#include "base/dense_map.h"

uint32_t *dense_map_add_page(struct dense_map *map, uint64_t key)
{
    map->latest_page_key = key / DENSE_MAP_PAGE_KEY_COUNT;
    map->latest_page = id_map_intern(&map->pages, map->latest_page_key);
    VEC_EXTEND(&map->ids, (size_t)map->latest_page * DENSE_MAP_PAGE_KEY_COUNT);
    return dense_map_find(map, key);
}

void dense_map_clear(struct dense_map *map)
{
    id_map_clear(&map->pages);
    map->ids.count = map->latest_page = 0;
}

void dense_map_release(struct dense_map *map)
{
    id_map_release(&map->pages);
    vec_release(&map->ids);
    *map = (struct dense_map){0};
}
