#include "base/fading_map.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct fading_page *fading_map_add_page(struct fading_map *map, uint64_t key)
{
    map->latest_page_key = key / FADING_MAP_PAGE_KEY_COUNT;
    id_map_intern(&map->numbers, map->latest_page_key);
    return map->latest_page = VEC_PUSH(&map->pages, (struct fading_page){0});
}

void fading_map_fill_page(struct fading_map *map, struct fading_page *page)
{
    page->values = map->spare_values.count > 0
                       ? memset(map->spare_values.items[--map->spare_values.count], 0,
                                FADING_MAP_PAGE_KEY_COUNT * sizeof(uint32_t))
                       : memory_alloc(FADING_MAP_PAGE_KEY_COUNT, sizeof(uint32_t));
    VEC_PUSH(&map->filled, (uint32_t)(page - map->pages.items));
}

void fading_map_pass(struct fading_map *map, uint64_t moment)
{
    size_t kept_count = 0;
    VEC_EACH(position, &map->filled) {
        struct fading_page *page = &map->pages.items[*position];
        if (page->last_read > moment) {
            map->filled.items[kept_count++] = *position;
        } else {
            VEC_PUSH(&map->spare_values, page->values);
            page->values = NULL;
        }
    }
    map->filled.count = kept_count;
}

void fading_map_release(struct fading_map *map)
{
    fading_map_pass(map, UINT64_MAX);
    VEC_EACH(values, &map->spare_values)
        free(*values);
    id_map_release(&map->numbers);
    vec_release(&map->pages);
    vec_release(&map->filled);
    vec_release(&map->spare_values);
    *map = (struct fading_map){0};
}
