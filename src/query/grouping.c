#include "query/grouping.h"

#include "query/view.h"

static bool has_key(const struct grouping *grouping, const char *name)
{
    for (size_t i = 0; i < grouping->count; i++) {
        if (strcmp(grouping->uses[i].name, name) == 0)
            return true;
    }
    return false;
}

bool grouping_has_frame_key(const struct grouping *grouping)
{
    for (size_t i = 0; i < grouping->count; i++) {
        if (grouping->uses[i].key->of_frame)
            return true;
    }
    return false;
}

/* A key that is there already is not added again. */
static struct error *add_keys(const struct profile *profile, const struct query *query,
                              const char *list, struct report *report, struct grouping *grouping)
{
    for (const char *at = list;; at++) {
        at += strspn(at, " ");
        size_t length = strcspn(at, ",");
        const char *name = arena_copy(&report->arena, at, length);
        if (!has_key(grouping, name)) {
            if (grouping->count == GROUPING_KEY_LIMIT)
                return error_new(ERROR_USAGE, "at most %d keys can be used at once",
                                 GROUPING_KEY_LIMIT);
            TRY(key_use_start(profile, query, name, report, &grouping->uses[grouping->count++]));
        }
        at += length;
        if (!*at)
            return NULL;
    }
}

struct error *grouping_start(const struct profile *profile, const struct query *query,
                             const char *frame_keys, struct report *report, struct grouping *out)
{
    *out = (struct grouping){0};
    const char *list = query->group_by ? query->group_by : query->view->default_keys;
    if (query->group_by || (list && *list))
        TRY_CONTEXT(add_keys(profile, query, list, report, out), "--group-by");
    if (frame_keys && !grouping_has_frame_key(out))
        TRY(add_keys(profile, query, frame_keys, report, out));
    out->asked_count = out->count;
    for (size_t i = 0; i < out->count; i++) {
        if (out->uses[i].key->needs)
            TRY(add_keys(profile, query, out->uses[i].key->needs, report, out));
    }
    return NULL;
}

struct error *grouping_add_needed(struct grouping *grouping, const char *list)
{
    const struct key_use *first = &grouping->uses[0];
    return add_keys(first->profile, first->query, list, first->report, grouping);
}

static void value_lists_release(struct value_lists *lists)
{
    id_map_release(&lists->ids);
    vec_release(&lists->pairs);
}

void grouping_release(struct grouping *grouping)
{
    for (size_t i = 0; i < grouping->count; i++)
        key_use_release(&grouping->uses[i]);
    value_lists_release(&grouping->contexts);
    value_lists_release(&grouping->labels);
}

static uint32_t extend(struct value_lists *lists, uint32_t list, uint32_t value)
{
    uint64_t pair = id_map_pair(list, value);
    uint32_t id = id_map_intern(&lists->ids, pair);
    if (id > lists->pairs.count)
        VEC_PUSH(&lists->pairs, pair);
    return id;
}

/* Shortens the list, and gives the value that ended it. */
static uint32_t take_last(const struct value_lists *lists, uint32_t *list)
{
    uint64_t pair = *list ? lists->pairs.items[*list - 1] : 0;
    *list = (uint32_t)(pair >> 32);
    return (uint32_t)pair;
}

uint32_t grouping_context(struct grouping *grouping, const struct sample_row *sample)
{
    uint32_t context = 0;
    for (struct key_use *use = grouping->uses; use < grouping->uses + grouping->count; use++) {
        if (use->key->of_sample)
            context = extend(&grouping->contexts, context,
                             key_use_value(use, use->key->of_sample(use, sample)));
    }
    return context;
}

uint32_t grouping_annotation_context(struct grouping *grouping, const struct annotation *annotation)
{
    uint32_t context = 0;
    for (struct key_use *use = grouping->uses; use < grouping->uses + grouping->count; use++)
        context = extend(&grouping->contexts, context,
                         key_use_value(use, key_use_annotation(use, annotation)));
    return context;
}

uint32_t grouping_label_call(struct grouping *grouping, const struct frame *callee,
                             const struct frame *call)
{
    uint32_t label = 0;
    for (struct key_use *use = grouping->uses; use < grouping->uses + grouping->count; use++) {
        if (!use->key->of_frame)
            continue;
        uint64_t raw = use->key->of_frame(use, use->key->flags & KEY_POSITION ? call : callee);
        label = extend(&grouping->labels, label, key_use_value(use, raw));
    }
    return label;
}

uint32_t grouping_label(struct grouping *grouping, const struct frame *frame)
{
    return grouping_label_call(grouping, frame, frame);
}

void grouping_values(const struct grouping *grouping, uint32_t context, uint32_t label,
                     uint32_t values_out[GROUPING_KEY_LIMIT])
{
    for (size_t i = grouping->count; i-- > 0;)
        values_out[i] = grouping->uses[i].key->of_frame ? take_last(&grouping->labels, &label)
                                                        : take_last(&grouping->contexts, &context);
}

static void add_key_columns(struct grouping *grouping, size_t first, size_t end,
                            struct report *report)
{
    for (size_t i = first; i < end; i++) {
        const struct key_use *use = &grouping->uses[i];
        grouping->columns[i] = report->columns.count;
        struct column *column = VEC_PUSH(&report->columns, use->key->column);
        column->id = use->name;
        if (use->key->flags & KEY_PREFIX)
            column->title = use->name;
    }
}

void grouping_add_columns(struct grouping *grouping, const struct column *columns,
                          struct report *report)
{
    for (; columns->id; columns++) {
        if (columns->flags & COLUMN_GROUP_KEYS)
            add_key_columns(grouping, 0, grouping->asked_count, report);
        else
            VEC_PUSH(&report->columns, *columns);
    }
    add_key_columns(grouping, grouping->asked_count, grouping->count, report);
    grouping->inlined_column = has_key(grouping, "function") ? report->columns.count : SIZE_MAX;
    if (grouping->inlined_column != SIZE_MAX)
        VEC_PUSH(&report->columns,
                 (struct column){.id = "inlined", .title = "Inlined", .flags = COLUMN_DATA_ONLY});
}

static void fill_values(const struct grouping *grouping, const uint32_t values[GROUPING_KEY_LIMIT],
                        struct cell *cells)
{
    for (size_t i = 0; i < grouping->count; i++)
        cells[grouping->columns[i]] = key_use_cell(&grouping->uses[i], values[i]);
}

void grouping_fill(const struct grouping *grouping, uint32_t context, uint32_t label,
                   struct cell *cells)
{
    uint32_t values[GROUPING_KEY_LIMIT];
    grouping_values(grouping, context, label, values);
    fill_values(grouping, values, cells);
}

unsigned grouping_fill_forms(const struct grouping *grouping, unsigned forms, struct cell *cells)
{
    if (grouping->inlined_column == SIZE_MAX)
        return 0;
    bool is_inlined = forms & FRAME_INLINED, is_called = forms & FRAME_CALLED;
    cells[grouping->inlined_column] = cell_text(frame_forms_inlined(forms));
    return !is_inlined ? 0 : is_called ? ROW_PARTLY_INLINED : ROW_INLINED;
}

struct report_row *grouping_add_row(const struct grouping *grouping,
                                    const uint32_t values[GROUPING_KEY_LIMIT], unsigned forms,
                                    struct report *report)
{
    struct report_row *row = report_add_row(report);
    fill_values(grouping, values, row->cells);
    row->flags = grouping_fill_forms(grouping, forms, row->cells);
    return row;
}
