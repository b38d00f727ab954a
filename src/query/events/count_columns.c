#include "query/events/count_columns.h"

#include <math.h>

#include "query/key.h"

bool count_columns_show(const struct event_list *list, size_t place)
{
    return place < EVENT_COLUMN_LIMIT && !list->events[place].is_time &&
           !event_name_is(&list->names[place], "dummy");
}

struct column count_column(const struct listed_event *event, bool is_total, struct report *report)
{
    struct arena *arena = &report->arena;
    const char *id = arena_printf(arena, "%s%s", event->name, is_total ? "_total" : "");
    /* A name is the user's text, and must not pass for a key or for seconds. */
    while (report_find_column(report, id) != SIZE_MAX || key_find(id, strlen(id)) ||
           text_ends_with(id, "_s"))
        id = arena_printf(arena, "count(%s)", id);
    return (struct column){
        id, arena_printf(arena, "%s%s", event->is_precise ? "" : "~", event->name), STYLE_NUMBER,
        COLUMN_BLANK_ZERO | COLUMN_BESIDE_SHARES,
        arena_printf(arena, "Count of %s%s. %s", event->name, is_total ? ", with callees" : "",
                     event->is_precise
                         ? "Precise: at the very instruction"
                         : "Skidding: its samples land some instructions after the cause")};
}

size_t count_column_find(const struct report *report, const char *event, bool is_total)
{
    CLEANUP(arena_release) struct arena arena = {0};
    const char *id = arena_printf(&arena, "%s%s", event, is_total ? "_total" : "");
    size_t guarded = report_find_column(report, arena_printf(&arena, "count(%s)", id));
    return guarded != SIZE_MAX ? guarded : report_find_column(report, id);
}

void count_columns_explain(const struct event_list *list, struct report *report)
{
    bool has_skid = false;
    for (size_t place = 0; place < list->count; place++)
        has_skid |= count_columns_show(list, place) && !list->events[place].is_precise;
    report_note(report, has_skid ? "Events are counts. Those marked ~ skid: their samples land "
                                   "some instructions after the cause. Any others are precise."
                                 : "Events are counts, and are precise to the instruction.");
    event_list_warn(list, report);
}

const struct event_ratio *count_columns_ratios(const struct event_list *list, struct arena *arena)
{
    return event_ratios_find(list->names, MIN(list->count, EVENT_COLUMN_LIMIT), arena);
}

struct column ratio_column(const struct event_ratio *ratio)
{
    return (struct column){ratio->id, ratio->title, STYLE_NUMBER,
                           COLUMN_BESIDE_SHARES |
                               (ratio->is_rate
                                    ? COLUMN_FRACTION | COLUMN_OPTIONAL | COLUMN_KEPT_LONGER
                                    : COLUMN_RATIO),
                           ratio->help};
}

struct cell ratio_cell(double value)
{
    const double steps = 1e6;
    return isnan(value) ? (struct cell){0} : cell_real(round(value * steps) / steps);
}
