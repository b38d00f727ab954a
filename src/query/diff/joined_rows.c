#include "query/diff/joined_rows.h"

#include "query/diff/renaming.h"
#include "query/events/count_columns.h"
#include "query/grouping.h"
#include "query/view.h"

/* The views that can be compared, and the column that is. */
static const struct compared {
    const struct view *view;
    const char *column;
} compared_views[] = {
    {&hotspots_view, "self_s"}, {&top_down_view, "total_s"}, {&bottom_up_view, "self_s"},
    {&tasks_view, "total_s"},   {&waits_view, "wait_s"},
};

const struct view *joined_rows_view(size_t index)
{
    return index < COUNT_OF(compared_views) ? compared_views[index].view : NULL;
}

struct joining {
    struct joined_rows *rows;
    struct report *report;
    const struct query *query;
    const char *column;
    size_t key_places[GROUPING_KEY_LIMIT];
    VEC(uint32_t) trail; /* The row at each depth. */
    struct text identity;
};

static void joining_release(struct joining *joining)
{
    vec_release(&joining->trail);
    text_release(&joining->identity);
}

static void find_keys(struct joining *joining, const struct report *part)
{
    struct joined_rows *rows = joining->rows;
    rows->keys.count = 0;
    for (size_t i = 0; i < part->columns.count && rows->keys.count < GROUPING_KEY_LIMIT; i++) {
        struct column column = part->columns.items[i];
        if (!key_find(column.id, strlen(column.id)) || report_find_column(part, column.id) != i)
            continue;
        column.id = arena_copy_string(&joining->report->arena, column.id);
        column.title = arena_copy_string(&joining->report->arena, column.title);
        joining->key_places[rows->keys.count] = i;
        VEC_PUSH(&rows->keys, column);
    }
}

static struct joined_row *find_row(struct joining *joining, uint32_t depth,
                                   const struct cell *cells)
{
    struct joined_rows *rows = joining->rows;
    struct arena *arena = &joining->report->arena;
    VEC_EXTEND(&joining->trail, (size_t)depth + 2);
    uint32_t parent = joining->trail.items[depth];
    text_set_length(&joining->identity, 0);
    text_append(&joining->identity, &parent, sizeof parent);
    for (const struct cell *key = cells; key < cells + rows->keys.count; key++) {
        text_append_char(&joining->identity, (char)key->type);
        if (key->type == CELL_TEXT)
            text_append(&joining->identity, key->text, strlen(key->text) + 1);
        else if (key->type != CELL_EMPTY)
            text_append(&joining->identity, &key->integer, sizeof key->integer);
    }
    uint32_t id = interner_add(&rows->ids, joining->identity.data, joining->identity.length);
    if (id == rows->list.count) {
        struct cell *kept = arena_copy(arena, cells, rows->keys.count * sizeof *cells);
        for (struct cell *key = kept; key < kept + rows->keys.count; key++) {
            if (key->type == CELL_TEXT)
                key->text = arena_copy_string(arena, key->text);
        }
        VEC_PUSH(&rows->list, (struct joined_row){parent, depth, .keys = kept});
    }
    joining->trail.items[depth + 1] = id;
    return &rows->list.items[id];
}

/* Every run must have the unit of the first. */
static struct error *take_unit(struct joining *joining, const struct runs *runs,
                               const struct run *run, const char *unit)
{
    struct joined_rows *rows = joining->rows;
    if (unit && !runs->may_count)
        return error_new(ERROR_UNSUPPORTED,
                         "this compares time, and the result counts %s; use 'hotspur diff' "
                         "without --view",
                         unit);
    if (unit && run == runs->list.items)
        rows->unit = arena_copy_string(&joining->report->arena, unit);
    const char *own = unit ? unit : "time", *first = rows->unit ? rows->unit : "time";
    if (strcmp(own, first) != 0)
        return error_new(ERROR_UNSUPPORTED,
                         "it has %s where the first run has %s; record both alike, or choose an "
                         "event that both have with --event",
                         own, first);
    return NULL;
}

static size_t find_value(const struct joining *joining, const struct report *part)
{
    if (!part->unit)
        return report_find_column(part, joining->column);
    return count_column_find(part, part->unit, strcmp(joining->column, "total_s") == 0);
}

static void add_rows(struct joining *joining, const struct report *part, size_t value_place,
                     struct renaming *renaming)
{
    struct joined_rows *rows = joining->rows;
    find_keys(joining, part);
    size_t depth_place = report_find_column(part, "depth");
    rows->is_tree = depth_place != SIZE_MAX;
    VEC_EACH(row, &part->rows) {
        struct cell cells[GROUPING_KEY_LIMIT];
        for (size_t i = 0; i < rows->keys.count; i++)
            cells[i] = row->cells[joining->key_places[i]];
        renaming_apply(renaming, rows->keys.items, cells, rows->keys.count);
        uint32_t depth = rows->is_tree ? (uint32_t)row->cells[depth_place].integer : 0;
        double value_ns = (double)row->cells[value_place].integer;
        find_row(joining, depth, cells)->latest_ns += value_ns;
        rows->list.items[0].latest_ns += depth == 0 ? value_ns : 0;
    }
}

static struct error *add_run(struct joining *joining, const struct runs *runs,
                             const struct run *run)
{
    CLEANUP(report_cleanup) struct report *part = NULL;
    CLEANUP(renaming_release)
    struct renaming renaming = {.from = run->profile, .to = runs_reference(runs)->profile};
    const struct query query = runs_query_for(runs, run, joining->query, &joining->report->arena);
    TRY(query_run(run->profile, &query, &part));
    TRY(take_unit(joining, runs, run, part->unit));
    size_t value_place = find_value(joining, part);
    if (value_place == SIZE_MAX)
        return error_new(ERROR_UNSUPPORTED, "this view has no counts of %s; leave out --event",
                         part->unit);
    add_rows(joining, part, value_place, &renaming);
    VEC_EACH(warning, &part->warnings) {
        if (!text_starts_with(*warning, COUNT_COLUMNS_NO_CLOCK))
            report_warn(joining->report, "%s", *warning);
    }
    if (renaming.lacks_sources)
        report_note(joining->report, "Where a result lacks a file's text, lines match by number.");

    struct run_time time = {0}; /* Durations of tasks are exact. */
    if (!joining->query->view->lists_annotations)
        TRY(run_time_find_whole(run, &query, part, &time));
    VEC_EACH(row, &joining->rows->list) {
        observations_add(&row->sides[run->side], row->latest_ns,
                         run_time_variance(&time, row->latest_ns));
        row->latest_ns = 0;
    }
    return NULL;
}

struct error *joined_rows_make(const struct runs *runs, const struct query *query,
                               struct report *report, struct joined_rows *out)
{
    struct query whole = *query;
    whole.sort = NULL;
    whole.has_limit = whole.has_min_percent = whole.is_for_reading = false;
    CLEANUP(joining_release) struct joining joining = {out, report, .query = &whole};
    for (size_t i = 0; i < COUNT_OF(compared_views); i++)
        joining.column =
            compared_views[i].view == query->view ? compared_views[i].column : joining.column;
    if (!joining.column)
        return error_new(ERROR_USAGE,
                         "diff cannot compare the %s view; choose hotspots, top-down, "
                         "bottom-up, tasks or waits",
                         query->view->name);
    VEC_PUSH(&out->list, (struct joined_row){0});
    VEC_EACH(run, &runs->list)
        TRY_CONTEXT(add_run(&joining, runs, run), "%s", profile_name(run->profile));
    /* A row that came late was 0 in the runs before. */
    VEC_EACH(row, &out->list) {
        for (enum side side = 0; side < SIDE_COUNT; side++)
            row->sides[side].count = (double)runs->counts[side];
    }
    return NULL;
}

void joined_rows_release(struct joined_rows *rows)
{
    vec_release(&rows->keys);
    vec_release(&rows->list);
    interner_release(&rows->ids);
}
