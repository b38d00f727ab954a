#include "query/events/event_columns.h"

#include "base/memory.h"
#include "query/events/row_match.h"
#include "query/key.h"
#include "query/measure.h"
#include "query/view.h"

enum {
    SELF,
    TOTAL,
    KIND_COUNT,
    SHORT_TITLE_BYTES = 20
};

static bool sorts_by(const char *sort, const char *id, const char *suffix)
{
    if (!text_starts_with(sort, id) || !text_starts_with(sort + strlen(id), suffix))
        return false;
    const char *rest = sort + strlen(id) + strlen(suffix);
    return !*rest || strcmp(rest, ":asc") == 0 || strcmp(rest, ":desc") == 0;
}

/* Ranking by the event keeps the rows that are large in it, and small in time. */
static void take_sort(struct event_columns *columns, struct query *query, struct arena *arena)
{
    const struct view_counts *counts = &query->view->counts;
    const char *sort = query->sort, *direction = text_ends_with(sort, ":asc") ? ":asc" : "";
    for (size_t place = 0; place < columns->list.count; place++) {
        const char *name = columns->list.events[place].name;
        bool is_total = counts->total && sorts_by(sort, name, "_total");
        if (!count_columns_show(&columns->list, place) || (!is_total && !sorts_by(sort, name, "")))
            continue;
        query->event = name;
        query->sort =
            arena_printf(arena, "%s%s", is_total ? counts->total : counts->self, direction);
        columns->late_sort = query->view->lists_annotations ? sort : NULL;
        return;
    }
    bool sorts_by_time =
        sorts_by(sort, counts->self, "") || (counts->total && sorts_by(sort, counts->total, ""));
    if (sorts_by_time && columns->list.has_time)
        query->event = NULL;
    for (const struct event_ratio *at = count_columns_ratios(&columns->list, arena); at->id; at++)
        columns->late_sort = sorts_by(sort, at->id, "") ? sort : columns->late_sort;
}

struct error *event_columns_start(const struct profile *profile, struct query *query,
                                  struct report *report, struct event_columns *out)
{
    *out = (struct event_columns){0};
    out->is_wanted = query->view->counts.self && measure_time(query) != QUERY_TIME_WAIT &&
                     event_list_has_counts(profile);
    if (!out->is_wanted && !query->event)
        return NULL;
    out->list = event_list_of(profile, &report->arena);
    size_t place = 0;
    if (query->event)
        TRY_CONTEXT(event_list_find(&out->list, query->event, &place), "--event");
    if (!out->is_wanted) {
        if (query->view != &summary_view) /* That passes it on to its tables. */
            query->event = NULL;
        return NULL;
    }
    if (query->sort)
        take_sort(out, query, &report->arena);
    if (out->late_sort) {
        query->sort = NULL;
        query->has_limit = false;
    }
    query->weighing = query->view->lists_annotations ? WEIGH_TIME : WEIGH_CHOSEN_EVENT;
    query->sink = (struct row_sink){0};
    return NULL;
}

struct joiner {
    const struct event_list *list;
    const struct profile *profile;
    const struct query *query;
    struct report *report;
    struct row_match match;
    size_t sources[KIND_COUNT];   /* The columns of time that have counterparts, or SIZE_MAX. */
    size_t event_count;           /* Of those that may have columns. */
    uint64_t *counts[KIND_COUNT]; /* By row, and then by event. */
    size_t shown_kind;            /* The one that text shows. */
};

static void joiner_release(struct joiner *joiner)
{
    row_match_release(&joiner->match);
    memory_cleanup(&joiner->counts[SELF]);
    memory_cleanup(&joiner->counts[TOTAL]);
}

/* Asks the same question with every row, for that event or else for time. */
static struct error *ask_again(struct joiner *joiner, const char *event, struct report *out)
{
    struct query again = *joiner->query;
    again.event = event;
    again.weighing = event ? WEIGH_CHOSEN_EVENT : WEIGH_TIME_OF_ALL;
    again.function = joiner->report->subject ? joiner->report->subject : again.function;
    again.has_min_percent = again.has_limit = true;
    again.min_percent = 0;
    /* With --limit all, a tree for reading has another shape. */
    again.limit = joiner->query->limit == UINT64_MAX ? UINT64_MAX : UINT64_MAX - 1;
    again.guide = (struct row_guide){row_match_follow, &joiner->match};
    row_match_restart(&joiner->match);
    TRY(again.view->run(joiner->profile, &again, out));
    row_match_follow(&joiner->match, out);
    return NULL;
}

static void take_counts(struct joiner *joiner, const struct report_row *from, size_t row,
                        size_t place)
{
    for (size_t kind = 0; kind < KIND_COUNT && joiner->sources[kind] != SIZE_MAX; kind++) {
        const struct cell *cell = &from->cells[joiner->sources[kind]];
        if (cell->type == CELL_EMPTY) /* For a reader, a total that only repeats the self time. */
            cell = &from->cells[joiner->sources[SELF]];
        joiner->counts[kind][row * joiner->event_count + place] = (uint64_t)cell->integer;
    }
}

static bool ranks(const struct joiner *joiner, size_t place)
{
    return joiner->report->unit &&
           strcmp(joiner->report->unit, joiner->list->events[place].name) == 0;
}

static struct error *count_event(struct joiner *joiner, size_t place)
{
    if (ranks(joiner, place)) {
        for (size_t row = 0; row < joiner->report->rows.count; row++)
            take_counts(joiner, &joiner->report->rows.items[row], row, place);
        return NULL;
    }
    CLEANUP(report_cleanup) struct report *other = report_create();
    TRY(ask_again(joiner, joiner->list->events[place].name, other));
    for (size_t i = 0; i < other->rows.count; i++) {
        if (joiner->match.found.items[i])
            take_counts(joiner, &other->rows.items[i], joiner->match.found.items[i] - 1, place);
    }
    return NULL;
}

static bool is_key(const struct report *report, size_t column)
{
    const char *id = report->columns.items[column].id;
    return key_find(id, strlen(id)) != NULL;
}

/* The view has put counts where its durations go. */
static struct error *restore_times(struct joiner *joiner)
{
    struct report *report = joiner->report;
    size_t column_count = report->columns.count;
    VEC_EACH(row, &report->rows) {
        for (size_t i = 0; i < column_count; i++)
            row->cells[i] = row->cells[i].type == CELL_DURATION && !is_key(report, i)
                                ? cell_duration(0)
                                : row->cells[i];
    }
    if (!joiner->list->has_time)
        return NULL;
    CLEANUP(report_cleanup) struct report *timed = report_create();
    TRY(ask_again(joiner, NULL, timed));
    for (size_t k = 0; k < timed->rows.count; k++) {
        uint32_t row = joiner->match.found.items[k];
        for (size_t i = 0; row && i < MIN(column_count, timed->columns.count); i++) {
            if (timed->rows.items[k].cells[i].type == CELL_DURATION)
                report->rows.items[row - 1].cells[i] = timed->rows.items[k].cells[i];
        }
    }
    return NULL;
}

/* The event that ranks the rows takes over the percentages and the bar. */
static void step_back(const struct joiner *joiner)
{
    struct report *report = joiner->report;
    for (size_t i = 0; i < report->columns.count; i++) {
        struct column *column = &report->columns.items[i];
        if (strcmp(column->id, "samples") == 0)
            column->flags |= COLUMN_BESIDE_SHARES;
        if (!text_ends_with(column->id, "_s") || is_key(report, i))
            continue;
        bool stays = joiner->list->has_time && i == joiner->sources[joiner->shown_kind];
        column->style = STYLE_NUMBER;
        column->flags = stays ? COLUMN_BESIDE_SHARES | COLUMN_BLANK_ZERO : COLUMN_DATA_ONLY;
        column->title = stays ? "CPU time" : column->title;
    }
    if (!joiner->list->has_time && !joiner->query->is_for_reading)
        report_warn(report,
                    COUNT_COLUMNS_NO_CLOCK " are 0 and mean nothing; the "
                                           "rows are ranked by the count of %s.",
                    report->unit);
}

static void add_count_column(const struct joiner *joiner, size_t place, size_t kind,
                             size_t shown_count)
{
    struct report *report = joiner->report;
    struct column column = count_column(&joiner->list->events[place], kind == TOTAL, report);
    const struct column *source = &report->columns.items[joiner->sources[kind]];
    if (ranks(joiner, place)) {
        column.title = kind == TOTAL && joiner->shown_kind == SELF   ? "With callees"
                       : kind == SELF && joiner->shown_kind == TOTAL ? "Self"
                                                                     : column.title;
        column.style = source->style;
        column.flags = source->flags | (kind == joiner->shown_kind ? 0 : COLUMN_OPTIONAL);
    } else if (kind != joiner->shown_kind) {
        column.flags = COLUMN_DATA_ONLY;
    } else if (shown_count > 0 || strlen(column.title) > SHORT_TITLE_BYTES) {
        column.flags |= COLUMN_OPTIONAL; /* A narrow terminal needs room for the names. */
    }
    VEC_PUSH(&report->columns, column);
}

static void add_columns(const struct joiner *joiner, const struct event_ratio *ratios)
{
    for (size_t place = 0, shown_count = 0; place < joiner->event_count; place++) {
        if (!count_columns_show(joiner->list, place))
            continue;
        for (size_t kind = 0; kind < KIND_COUNT && joiner->sources[kind] != SIZE_MAX; kind++)
            add_count_column(joiner, place, kind, shown_count);
        shown_count += !ranks(joiner, place);
    }
    for (; ratios->id; ratios++)
        VEC_PUSH(&joiner->report->columns, ratio_column(ratios));
}

static void fill_rows(const struct joiner *joiner, const struct event_ratio *ratios,
                      size_t old_count)
{
    struct report *report = joiner->report;
    for (size_t row = 0; row < report->rows.count; row++) {
        struct cell *cell = ARENA_ARRAY(&report->arena, struct cell, report->columns.count);
        memcpy(cell, report->rows.items[row].cells, old_count * sizeof *cell);
        report->rows.items[row].cells = cell;
        cell += old_count;
        size_t first = row * joiner->event_count;
        for (size_t place = 0; place < joiner->event_count; place++) {
            for (size_t kind = 0; kind < KIND_COUNT && joiner->sources[kind] != SIZE_MAX; kind++) {
                if (count_columns_show(joiner->list, place))
                    *cell++ = cell_integer((int64_t)joiner->counts[kind][first + place]);
            }
        }
        for (const struct event_ratio *ratio = ratios; ratio->id; ratio++)
            *cell++ = ratio_cell(event_ratio_of(ratio, joiner->counts[joiner->shown_kind] + first));
    }
}

static struct error *sort_late(const char *sort, struct report *report)
{
    if (report->is_tree)
        return error_new(ERROR_USAGE,
                         "--sort: a tree cannot be ordered by '%s'; sort the hotspots "
                         "or uarch view by it",
                         sort);
    struct report_order order;
    TRY(report_parse_order(report, sort, &order));
    report_sort(report, order);
    VEC_EACH(row, &report->rows)
        row->heading = NULL;
    return NULL;
}

struct error *event_columns_add(const struct event_columns *columns, const struct profile *profile,
                                const struct query *query, struct report *report)
{
    if (!columns->is_wanted)
        return NULL;
    const struct view_counts *counts = &query->view->counts;
    CLEANUP(joiner_release)
    struct joiner joiner = {&columns->list, profile, query, report,
                            .event_count = MIN(columns->list.count, EVENT_COLUMN_LIMIT)};
    joiner.sources[SELF] = report_find_column(report, counts->self);
    joiner.sources[TOTAL] = counts->total ? report_find_column(report, counts->total) : SIZE_MAX;
    if (counts->total && report->columns.items[joiner.sources[TOTAL]].flags & COLUMN_BAR)
        joiner.shown_kind = TOTAL;
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        joiner.counts[kind] =
            memory_alloc(report->rows.count * joiner.event_count, sizeof(uint64_t));
    row_match_start(report, counts->naming_columns, &joiner.match);
    for (size_t place = 0; place < joiner.event_count && report->rows.count; place++) {
        if (count_columns_show(&columns->list, place))
            TRY(count_event(&joiner, place));
    }
    if (report->unit)
        TRY(restore_times(&joiner));

    size_t old_count = report->columns.count;
    const struct event_ratio *ratios = count_columns_ratios(&columns->list, &report->arena);
    add_columns(&joiner, ratios);
    fill_rows(&joiner, ratios, old_count);
    if (report->unit)
        step_back(&joiner);
    count_columns_explain(&columns->list, report);
    if (!report->unit && !query->view->lists_annotations)
        report_note(report, "Rows are chosen by their time; --event NAME ranks them by a count.");
    return columns->late_sort ? sort_late(columns->late_sort, report) : NULL;
}
