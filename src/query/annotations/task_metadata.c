#include "query/annotations/task_metadata.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "query/annotations/annotation.h"
#include "query/trust.h"

/* The double that is written with the fewest digits and stands for that float: 0.1 for 0.1f. */
static double as_written(float value)
{
    char digits[32];
    for (int precision = FLT_DIG; precision <= FLT_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtof(digits, NULL) == value)
            break;
    }
    return strtod(digits, NULL);
}

struct cell real_cell(double real)
{
    return isfinite(real) ? cell_real(real)
                          : cell_text(isnan(real) ? "nan"
                                      : real > 0  ? "inf"
                                                  : "-inf");
}

struct cell number_cell(enum value_type type, uint64_t number, struct arena *arena)
{
    if (type != VALUE_DOUBLE && type != VALUE_FLOAT)
        return type == VALUE_SIGNED || number <= INT64_MAX
                   ? cell_integer((int64_t)number)
                   : cell_text(arena_printf(arena, "%" PRIu64, number));
    double real = 0;
    memcpy(&real, &number, sizeof real);
    return real_cell(type == VALUE_FLOAT && fabs(real) <= FLT_MAX ? as_written((float)real) : real);
}

struct cell metadata_cell(const struct metadata_row *row, struct arena *arena)
{
    return row->type == VALUE_TEXT ? cell_text(arena_copy_string(arena, row->text))
                                   : number_cell(row->type, row->number, arena);
}

long double counter_magnitude(const struct counter_value_row *value)
{
    double real = 0;
    memcpy(&real, &value->number, sizeof real);
    if (value->type == VALUE_DOUBLE || value->type == VALUE_FLOAT)
        return real;
    return value->type == VALUE_SIGNED ? (long double)(int64_t)value->number : value->number;
}

struct loader {
    struct task_metadata *metadata;
    const struct id_map *owners;
    struct arena *arena;
    struct interner keys, values;
    struct text spelling;
};

static void loader_release(struct loader *loader)
{
    interner_release(&loader->keys);
    interner_release(&loader->values);
    text_release(&loader->spelling);
}

static uint32_t add_value(struct loader *loader, const struct metadata_row *row)
{
    text_set_length(&loader->spelling, 0);
    text_append(&loader->spelling, &row->type, sizeof row->type);
    text_append(&loader->spelling, &row->number, sizeof row->number);
    text_append_string(&loader->spelling, row->text);
    uint32_t value = interner_add(&loader->values, loader->spelling.data, loader->spelling.length);
    if (value == loader->metadata->values.count)
        VEC_PUSH(&loader->metadata->values, metadata_cell(row, loader->arena));
    return value;
}

static void add_entry(struct loader *loader, uint64_t owner, const char *name,
                      const struct metadata_row *row)
{
    struct task_metadata *metadata = loader->metadata;
    uint32_t key = interner_add_string(&loader->keys, name);
    if (key == metadata->keys.count)
        VEC_PUSH(&metadata->keys, name);
    if (loader->owners && !id_map_get(loader->owners, owner))
        return;
    uint32_t *latest = dense_map_place(&metadata->latest_entries, owner);
    VEC_PUSH(&metadata->entries, (struct metadata_entry){key, add_value(loader, row), *latest});
    *latest = (uint32_t)metadata->entries.count - 1;
}

void task_metadata_load(const struct profile *profile, const char *key, const struct id_map *owners,
                        struct report *report, struct task_metadata *out)
{
    *out = (struct task_metadata){0};
    VEC_EXTEND(&out->entries, 1);
    VEC_EXTEND(&out->keys, 1);
    VEC_EXTEND(&out->values, 1);
    CLEANUP(loader_release) struct loader loader = {out, owners, .arena = &report->arena};
    /* Metadata may be added at any time before or after its owner's. */
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {.profile = profile, .table = TABLE_METADATA, .to_ns = UINT64_MAX};
    while (profile_scan_next(&scan)) {
        const struct metadata_row *rows = scan.rows;
        for (const struct metadata_row *row = rows; row < rows + scan.row_count; row++) {
            const char *name = annotation_name(profile, row->key);
            if (row->scope == SCOPE_TASK && row->owner && (!key || strcmp(name, key) == 0))
                add_entry(&loader, annotation_id(profile, scan.part, row->owner), name, row);
        }
    }
    trust_warn_of_damage(&scan, report);
}

void task_metadata_release(struct task_metadata *metadata)
{
    dense_map_release(&metadata->latest_entries);
    vec_release(&metadata->entries);
    vec_release(&metadata->keys);
    vec_release(&metadata->values);
}
