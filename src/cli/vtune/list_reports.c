/* list_reports.c: the reports hotspots and hw-events, which join the rows of several views, and the
 * lines or instructions of -source-object. */
#include <string.h>

#include "cli/vtune/reports.h"
#include "query/events/count_columns.h"
#include "query/filter.h"
#include "query/view.h"

#define EVENT_TITLE "Hardware Event Count:"
#define AVERAGE_TITLE "Average Task Time"

enum part {
    PART_TASKS,
    PART_CPU,
    PART_BLOCKED,
    PART_WAITS,
    PART_EVENTS,
    PART_COUNT
};

static const struct view *const part_views[PART_COUNT] = {
    &tasks_view, &hotspots_view, &hotspots_view, &waits_view, &events_view,
};

struct metric {
    enum part part;
    const char *title;
    const char *column; /* In the part's view, or NULL. */
    bool is_count;
    const char *event; /* Only its rows count, unless this is NULL. */
};

static const struct metric time_metrics[] = {
    {PART_TASKS, .title = "Task Time", .column = "total_s"},
    {PART_TASKS, .title = "Task Count", .column = "count", .is_count = true},
    {PART_TASKS, .title = AVERAGE_TITLE},
    {PART_CPU, .title = "CPU Time", .column = "self_s"},
    {PART_CPU, .title = "CPU Time:Effective Time", .column = "effective_s"},
    {PART_CPU, .title = "CPU Time:Spin Time", .column = "spin_s"},
    {PART_CPU, .title = "CPU Time:Overhead Time", .column = "overhead_s"},
    {PART_BLOCKED, .title = "Wait Time", .column = "self_s"},
    {PART_WAITS, .title = "Wait Time", .column = "wait_s"},
    {PART_WAITS, .title = "Wait Count", .column = "count", .is_count = true},
};

struct joint {
    struct reporter *reporter;
    struct report *sheet;
    struct row_layout layout;
    VEC(struct metric) metrics;
    bool has_part[PART_COUNT];
    struct interner rows;
};

static void joint_release(struct joint *joint)
{
    row_layout_release(&joint->layout);
    vec_release(&joint->metrics);
    interner_release(&joint->rows);
}

static void add_metric_column(struct report *sheet, const char *title, bool is_count)
{
    sheet_add_number(sheet, title, arena_printf(&sheet->arena, "%s:Self", title),
                     is_count ? COLUMN_BESIDE_SHARES : 0);
}

/* Gives its numbers. */
static struct cell *find_row(struct joint *joint, const struct report *from,
                             const struct report_row *row)
{
    CLEANUP(text_release) struct text identity = {0};
    row_layout_identify(&joint->layout, from, row, &identity);
    uint32_t number = interner_add_string(&joint->rows, text_string(&identity));
    if (number > joint->sheet->rows.count) {
        struct cell *cells = report_add_row(joint->sheet)->cells;
        row_layout_fill(&joint->layout, from, row, joint->sheet, cells);
        cells += joint->layout.keys.count;
        VEC_EACH(metric, &joint->metrics)
            *cells++ = metric->is_count ? cell_integer(0) : cell_duration(0);
    }
    return joint->sheet->rows.items[number - 1].cells + joint->layout.keys.count;
}

/* A group with nothing but zeros gets no row. */
static struct error *add_part(struct joint *joint, enum part part)
{
    struct reporter *reporter = joint->reporter;
    struct query query = reporter_query(reporter, part_views[part], joint->layout.group_by);
    if (part == PART_EVENTS)
        query.group_by = arena_printf(joint->layout.arena, "event,%s", query.group_by);
    query.time = part == PART_BLOCKED ? QUERY_TIME_WAIT : QUERY_TIME_CPU;
    CLEANUP(report_cleanup) struct report *from = NULL;
    TRY(reporter_ask(reporter, reporter->profile, &query, &from));
    VEC_EACH(row, &from->rows) {
        struct cell *numbers = NULL;
        VEC_EACH(metric, &joint->metrics) {
            if (metric->part != part || !metric->column ||
                (metric->event && strcmp(metric->event, report_cell(from, row, "event").text) != 0))
                continue;
            int64_t value = report_cell(from, row, metric->column).integer;
            numbers = numbers || !value ? numbers : find_row(joint, from, row);
            if (value)
                numbers[metric - joint->metrics.items].integer += value;
        }
    }
    return NULL;
}

static struct error *join(struct joint *joint)
{
    row_layout_add_keys(&joint->layout, joint->sheet);
    VEC_EACH(metric, &joint->metrics)
        add_metric_column(joint->sheet, metric->title, metric->is_count);
    row_layout_add_details(&joint->layout, joint->sheet);
    for (enum part part = 0; part < PART_COUNT; part++) {
        if (joint->has_part[part])
            TRY(add_part(joint, part));
    }
    return NULL;
}

/* A task has a duration, but no function or CPU of its own. */
static bool can_time_tasks(const struct joint *joint)
{
    bool can =
        row_layout_has_key(&joint->layout, "task") || row_layout_has_key(&joint->layout, "domain");
    VEC_EACH(grouping, &joint->layout.keys)
        can &= key_find(grouping->key, strlen(grouping->key))->facet != 0;
    VEC_EACH(filter, &joint->reporter->query.filters)
        can &= filter_key_of(*filter)->facet != 0;
    return can && !joint->reporter->query.under.count;
}

struct error *vtune_hotspots(struct reporter *reporter, const char *grouping, struct report *sheet)
{
    if (reporter->lacks_clock)
        return vtune_hw_events(reporter, grouping, sheet);
    CLEANUP(joint_release) struct joint joint = {reporter, .sheet = sheet};
    TRY(row_layout_make(grouping, reporter->profile, &sheet->arena, &joint.layout));
    bool *has = joint.has_part;
    has[PART_WAITS] =
        row_layout_has_key(&joint.layout, "object") || row_layout_has_key(&joint.layout, "reason");
    has[PART_CPU] = !has[PART_WAITS];
    has[PART_TASKS] = has[PART_CPU] && can_time_tasks(&joint);
    has[PART_BLOCKED] = has[PART_CPU] && profile_statistic(reporter->profile, STATISTIC_THREADING);
    for (size_t i = 0; i < COUNT_OF(time_metrics); i++) {
        if (has[time_metrics[i].part])
            VEC_PUSH(&joint.metrics, time_metrics[i]);
    }
    TRY(join(&joint));
    for (size_t i = 0; has[PART_TASKS] && i < sheet->rows.count; i++) {
        struct cell *average =
            sheet->rows.items[i].cells + report_find_column(sheet, AVERAGE_TITLE);
        average->integer = average[-2].integer / MAX(average[-1].integer, 1);
    }
    return NULL;
}

struct error *vtune_hw_events(struct reporter *reporter, const char *grouping, struct report *sheet)
{
    CLEANUP(joint_release) struct joint joint = {reporter, sheet, .has_part[PART_EVENTS] = true};
    TRY(row_layout_make(grouping, reporter->profile, &sheet->arena, &joint.layout));
    struct event_list events = event_list_of(reporter->profile, &sheet->arena);
    bool has_counts = event_list_has_counts(reporter->profile);
    if (!has_counts)
        report_warn(reporter->sheet, "This result has no event but the clock, whose count is in "
                                     "nanoseconds; collect with -knob event-config=LIST.");
    for (size_t place = 0; place < events.count; place++) {
        const char *name = events.events[place].name;
        if (!has_counts || count_columns_show(&events, place))
            VEC_PUSH(&joint.metrics,
                     (struct metric){PART_EVENTS,
                                     arena_printf(&sheet->arena, EVENT_TITLE "%s", name), "count",
                                     true, name});
    }
    return join(&joint);
}

/* A column of the sheet, and the one of our view that it shows. */
struct sources {
    VEC(size_t) places;
};

static void take_column(const struct report *from, const char *id, const char *title,
                        struct report *sheet, struct sources *sources)
{
    size_t place = report_find_column(from, id);
    if (place == SIZE_MAX)
        return;
    VEC_PUSH(&sources->places, place);
    if (text_ends_with(title, ":Total"))
        sheet_add_number(sheet, title, NULL, 0);
    else if (text_ends_with(id, "_s") || text_starts_with(title, EVENT_TITLE))
        add_metric_column(sheet, title, !text_ends_with(id, "_s"));
    else if (strcmp(id, "file") == 0)
        sheet_add_text(sheet, title);
    else
        sheet_add_key(sheet, title);
}

static void take_code_columns(const struct reporter *reporter, const struct report *from,
                              struct report *sheet, struct sources *sources)
{
    static const char *const titles[][2] = {
        {"address", "Address"},        {"block", "Basic Block"}, {"line", "Source Line"},
        {"instruction", "Assembly"},   {"text", "Source"},       {"self_s", "CPU Time"},
        {"total_s", "CPU Time:Total"},
    };
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        take_column(from, titles[i][0], titles[i][1], sheet, sources);
    struct event_list events = event_list_of(reporter->profile, &sheet->arena);
    for (size_t place = 0; place < events.count; place++) {
        const char *name = events.events[place].name;
        if (count_columns_show(&events, place))
            take_column(from, name, arena_printf(&sheet->arena, EVENT_TITLE "%s", name), sheet,
                        sources);
    }
    take_column(from, "file", "Source File Path", sheet, sources);
}

struct error *vtune_source_object(struct reporter *reporter, const char *grouping,
                                  struct report *sheet)
{
    const char *object = vtune_value(reporter->request, "source-object"), *kind = "";
    bool is_assembly = strstr(grouping, "address") || strstr(grouping, "basic-block");
    struct query query = reporter_query(reporter, is_assembly ? &asm_view : &source_view, NULL);
    vtune_split_setting(object, &sheet->arena, &kind, &query.function);
    if (strcmp(kind, "function") != 0 && strcmp(kind, "source-function") != 0)
        return error_new(ERROR_USAGE, "-source-object takes function=NAME, not '%s'", object);
    if (!is_assembly && strcmp(grouping, "function") != 0 && strcmp(grouping, "source-line") != 0)
        return error_new(ERROR_USAGE, "with -source-object, -group-by takes source-line, address "
                                      "or basic-block,address");
    CLEANUP(report_cleanup) struct report *from = NULL;
    CLEANUP(vec_release) struct sources sources = {0};
    TRY(reporter_ask(reporter, reporter->profile, &query, &from));
    take_code_columns(reporter, from, sheet, &sources);
    VEC_EACH(row, &from->rows) {
        struct cell *cell = report_add_row(sheet)->cells;
        VEC_EACH(place, &sources.places) {
            *cell = row->cells[*place];
            if (cell->type == CELL_TEXT)
                cell->text = arena_copy_string(&sheet->arena, cell->text);
            cell++;
        }
    }
    return NULL;
}
