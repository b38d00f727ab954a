#include "query/key.h"

#include <inttypes.h>

#include "base/units.h"
#include "query/name_list.h"

#define AS_KEY_ADDRESS(name) &name##_key,
const struct key *const keys[] = {KEYS(AS_KEY_ADDRESS) NULL};

static bool goes_by(const struct key *key, const char *name)
{
    if (key->flags & KEY_PREFIX)
        return text_starts_with(name, key->column.id) && name[strlen(key->column.id)];
    return strcmp(name, key->column.id) == 0;
}

struct error *key_use_start(const struct profile *profile, const struct query *query,
                            const char *name, struct arena *arena, struct key_use *out)
{
    CLEANUP(name_list_release) struct name_list known = name_list_for(name);
    for (const struct key *const *key = keys; *key; key++) {
        if (goes_by(*key, name)) {
            *out = (struct key_use){
                .key = *key, .name = name, .profile = profile, .query = query, .arena = arena};
            return (*key)->prepare ? (*key)->prepare(out) : NULL;
        }
        name_list_add(&known, (*key)->column.id);
    }
    return name_list_error(&known, "key");
}

void key_use_release(struct key_use *use)
{
    id_map_release(&use->values_by_raw);
    interner_release(&use->values_by_text);
    vec_release(&use->cells);
}

const char *key_use_text(const struct key_use *use, struct cell cell)
{
    switch (cell.type) {
    case CELL_TEXT:
        return cell.text;
    case CELL_INTEGER:
        return arena_printf(use->arena, "%" PRId64, cell.integer);
    case CELL_DURATION:
        return arena_printf(use->arena, "%.9f", (double)cell.integer / (double)NS_PER_S);
    case CELL_REAL:
        return arena_printf(use->arena, "%.17g", cell.real);
    default:
        return "";
    }
}

uint32_t key_use_value(struct key_use *use, uint64_t raw)
{
    uint32_t value = id_map_get(&use->values_by_raw, raw);
    if (value)
        return value;
    struct cell cell = use->key->show(use, raw);
    value = interner_add_string(&use->values_by_text, key_use_text(use, cell));
    if (value > use->cells.count)
        VEC_PUSH(&use->cells, cell);
    id_map_put(&use->values_by_raw, raw, value);
    return value;
}

struct cell key_use_cell(const struct key_use *use, uint32_t value)
{
    return value ? use->cells.items[value - 1] : (struct cell){0};
}
