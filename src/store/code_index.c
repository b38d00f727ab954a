/* code_index.c: see code_index.h. */
#include "store/code_index.h"

void code_index_add_lines(struct code_index *index, const struct code_line_row *rows, size_t count)
{
    for (size_t id = 1; id <= count; id++)
        if (rows[id].location)
            id_map_put(&index->locations, id_map_pair(rows[id].code, rows[id].position),
                       rows[id].location);
}

void code_index_add_names(struct code_index *index, const struct code_name_row *rows, size_t count)
{
    for (size_t id = 1; id <= count; id++) {
        const uint64_t key[] = {rows[id].module, rows[id].offset};
        size_t place = interner_add(&index->places, key, sizeof key);
        VEC_EXTEND(&index->targets, place + 1);
        struct code_name_row *target = &index->targets.items[place];
        target->name = *rows[id].name ? rows[id].name : target->name;
        target->never_returns |= rows[id].never_returns;
    }
}

void code_index_release(struct code_index *index)
{
    id_map_release(&index->locations);
    interner_release(&index->places);
    vec_release(&index->targets);
}

uint32_t code_index_location(const struct code_index *index, uint32_t code, uint32_t position)
{
    return id_map_get(&index->locations, id_map_pair(code, position));
}

static struct code_name_row target_at(const struct code_index *index, uint32_t module,
                                      uint64_t offset)
{
    const uint64_t key[] = {module, offset};
    uint32_t place = interner_find(&index->places, key, sizeof key);
    return place ? index->targets.items[place] : (struct code_name_row){0};
}

const char *code_index_name(const struct code_index *index, uint32_t module, uint64_t offset)
{
    return target_at(index, module, offset).name;
}

bool code_index_never_returns(const struct code_index *index, uint32_t module, uint64_t offset)
{
    return target_at(index, module, offset).never_returns;
}
