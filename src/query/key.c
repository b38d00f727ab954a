#include "query/key.h"

#include <inttypes.h>

#include "base/real_text.h"
#include "base/units.h"
#include "query/name_list.h"
#include "query/view.h"

#define AS_KEY_ADDRESS(name) &name##_key,
const struct key *const keys[] = {KEYS(AS_KEY_ADDRESS) NULL};

const struct key *key_find(const char *name, size_t length)
{
    const struct key *const *key = keys;
    for (; *key; key++) {
        size_t id_length = strlen((*key)->column.id);
        if (((*key)->flags & KEY_PREFIX ? length > id_length : length == id_length) &&
            memcmp(name, (*key)->column.id, id_length) == 0)
            break;
    }
    return *key;
}

static struct error *unknown_key(const char *name, struct arena *arena)
{
    CLEANUP(name_list_release) struct name_list known = name_list_for(name);
    for (const struct key *const *key = keys; *key; key++)
        name_list_add(&known, arena_printf(arena, "%s%s", (*key)->column.id,
                                           (*key)->flags & KEY_PREFIX ? "NAME" : ""));
    return name_list_error(&known, "key");
}

struct error *key_use_start(const struct profile *profile, const struct query *query,
                            const char *name, struct report *report, struct key_use *out)
{
    const struct key *key = key_find(name, strlen(name));
    if (!key)
        return unknown_key(name, &report->arena);
    if (!key->of_frame && !key->of_sample && !query->view->lists_annotations)
        return error_new(ERROR_USAGE, "a sample has no %s; try 'hotspur report %ss'", name, name);
    *out = (struct key_use){
        .key = key,
        .name = name,
        .profile = profile,
        .query = query,
        .report = report,
        .arena = &report->arena,
        .sample_columns = key->sample_columns,
    };
    return key->prepare ? key->prepare(out) : NULL;
}

void key_use_release(struct key_use *use)
{
    if (use->state && use->key->release)
        use->key->release(use);
    id_map_release(&use->values_by_raw);
    interner_release(&use->values_by_text);
    vec_release(&use->cells);
}

const char *key_spell_cell(struct cell cell, struct arena *arena)
{
    switch (cell.type) {
    case CELL_TEXT:
        return cell.text;
    case CELL_INTEGER:
        return arena_printf(arena, "%" PRId64, cell.integer);
    case CELL_DURATION:
        return arena_printf(arena, "%.9f", (double)cell.integer / (double)NS_PER_S);
    case CELL_REAL:
        return arena_copy_string(arena, real_text(cell.real).digits);
    default:
        return "";
    }
}

const char *key_use_text(const struct key_use *use, struct cell cell)
{
    return key_spell_cell(cell, use->arena);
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
