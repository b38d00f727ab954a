#include "store/counter_levels.h"

void counter_levels_release(struct counter_levels *levels)
{
    id_map_release(&levels->positions);
    vec_release(&levels->rows);
}

void counter_levels_note(struct counter_levels *levels, const struct counter_value_row *rows,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t position = id_map_intern(&levels->positions, rows[i].counter);
        VEC_EXTEND(&levels->rows, position);
        levels->rows.items[position - 1] = rows[i];
    }
}
