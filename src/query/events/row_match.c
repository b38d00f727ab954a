#include "query/events/row_match.h"

#include "base/hash.h"
#include "query/key.h"

static bool is_listed(const char *list, const char *id)
{
    for (const char *at = list; *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        if (length == strlen(id) && memcmp(at, id, length) == 0)
            return true;
        at += length;
    }
    return false;
}

static void find_naming_columns(const struct report *report, const char *naming_columns,
                                struct row_namer *namer)
{
    for (size_t i = 0; i < report->columns.count; i++) {
        const char *id = report->columns.items[i].id;
        if (naming_columns ? is_listed(naming_columns, id)
                           : key_find(id, strlen(id)) || strcmp(id, "role") == 0)
            VEC_PUSH(&namer->columns, i);
    }
}

static uint64_t name_next(struct row_namer *namer, const struct report_row *row)
{
    VEC_EXTEND(&namer->path, (size_t)row->depth + 2);
    uint64_t name = namer->path.items[row->depth];
    VEC_EACH(column, &namer->columns) {
        const struct cell *cell = &row->cells[*column];
        name = hash_u64(name + cell->type) + (cell->type == CELL_TEXT
                                                  ? hash_bytes(cell->text, strlen(cell->text))
                                                  : (uint64_t)cell->integer);
    }
    uint32_t repeat = id_map_get(&namer->repeats, name) + 1;
    id_map_put(&namer->repeats, name, repeat);
    return namer->path.items[row->depth + 1] = hash_u64(hash_u64(name) + repeat);
}

void row_match_start(const struct report *first, const char *naming_columns, struct row_match *out)
{
    *out = (struct row_match){0};
    find_naming_columns(first, naming_columns, &out->namer);
    for (size_t i = 0; i < first->rows.count; i++)
        id_map_put(&out->rows, name_next(&out->namer, &first->rows.items[i]), (uint32_t)i + 1);
}

void row_match_release(struct row_match *match)
{
    id_map_release(&match->rows);
    id_map_release(&match->namer.repeats);
    vec_release(&match->namer.columns);
    vec_release(&match->namer.path);
    vec_release(&match->found);
}

void row_match_restart(struct row_match *match)
{
    id_map_release(&match->namer.repeats);
    match->found.count = 0;
}

bool row_match_follow(void *context, const struct report *other)
{
    struct row_match *match = context;
    uint32_t row = 0;
    while (match->found.count < other->rows.count) {
        row = id_map_get(&match->rows,
                         name_next(&match->namer, &other->rows.items[match->found.count]));
        VEC_PUSH(&match->found, row);
    }
    return row != 0;
}
