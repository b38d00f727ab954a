/* report_api.c: /api/report: any view, with what a grid needs to show it. */
#include "query/diff/diff.h"
#include "query/key.h"
#include "query/view.h"
#include "render/data_text.h"
#include "server/api.h"

enum {
    ROW_LIMIT = 200000
};

static struct error *make_report(const struct profile *profile, struct parameters *parameters,
                                 void **out)
{
    CLEANUP(query_release) struct query query = {0};
    const char *view = parameters_take(parameters, "view");
    if (view)
        TRY(view_find(view, &query.view));
    unsigned format = 0, is_brief = false, compares = false;
    TRY(parameters_take_choice(parameters, "format", "json", &format));
    TRY(parameters_take_choice(parameters, "brief", "off|on", &is_brief));
    TRY(parameters_take_choice(parameters, "compare", "off|on", &compares));
    if (compares && !parameters->setup.runs)
        return error_new(ERROR_USAGE, "there is nothing to compare with; start the viewer with "
                                      "'hotspur view AFTER --before BEFORE'");
    query.is_for_reading = is_brief;
    TRY(parameters_to_query(parameters, &query));

    /* A brief answer has the view's own limit, which a limit of ours would lift. */
    bool is_capped = query.has_limit ? query.limit > ROW_LIMIT : !is_brief;
    if (is_capped) {
        query.has_limit = true;
        query.limit = ROW_LIMIT + 1;
    }
    struct report *report = NULL;
    TRY(compares ? diff_run(parameters->setup.runs, &query, &report)
                 : query_run(profile, &query, &report));
    if (report->rows.count > ROW_LIMIT) {
        report->rows.count = ROW_LIMIT;
        report->notes.count = 0;
        report_warn(report, "Only the first %d rows are given; 'hotspur report' gives them all.",
                    ROW_LIMIT);
    }
    *out = report;
    return NULL;
}

static void destroy_report(void *report)
{
    report_destroy(report);
}

const struct cache_kind api_reports = {.capacity = 12, make_report, destroy_report};

/* The data's own columns, or else those that only text has. */
static void write_cells(struct json *out, const char *name, const struct report *report,
                        const struct report_row *row, bool of_data)
{
    json_open_object(out, name);
    for (size_t i = 0; i < report->columns.count; i++) {
        if (data_text_has_column(&report->columns.items[i]) == of_data)
            json_cell(out, report->columns.items[i].id, row->cells[i]);
    }
    json_close_object(out);
}

static void write_data(struct json *out, const struct report *report)
{
    json_open_array(out, "columns");
    VEC_EACH(column, &report->columns) {
        if (data_text_has_column(column))
            json_text(out, NULL, column->id);
    }
    json_close_array(out);
    json_open_array(out, "rows");
    VEC_EACH(row, &report->rows)
        write_cells(out, NULL, report, row, true);
    json_close_array(out);
    api_write_warnings(out, report);
}

static const char *kind_of(const struct column *column)
{
    static const char *const kinds[] = {
        [STYLE_TEXT] = "text", [STYLE_FUNCTION] = "function", [STYLE_PATH] = "path",
        [STYLE_CODE] = "code", [STYLE_NUMBER] = "number",     [STYLE_SHARE] = "share",
    };
    if (column->style == STYLE_NUMBER && text_ends_with(column->id, "_s"))
        return "duration";
    return column->flags & COLUMN_FRACTION ? "fraction" : kinds[column->style];
}

/* Text may show a column of the data again, in another place. */
static bool repeats_data(const struct report *report, const struct column *column)
{
    return &report->columns.items[report_find_column(report, column->id)] != column;
}

static bool is_in_text(const struct report *report, const char *id)
{
    VEC_EACH(column, &report->columns) {
        if (!(column->flags & COLUMN_DATA_ONLY) && strcmp(column->id, id) == 0)
            return true;
    }
    return false;
}

static void write_layout(struct json *out, const struct report *report)
{
    json_open_array(out, "layout");
    VEC_EACH(column, &report->columns) {
        if (repeats_data(report, column))
            continue;
        json_open_object(out, NULL);
        json_text(out, "id", column->id);
        json_text(out, "title", column->title ? column->title : column->id);
        json_text(out, "help", column->help);
        json_text(out, "kind", kind_of(column));
        json_bool(out, "has_bar", column->flags & COLUMN_BAR);
        json_bool(out, "is_detail", !is_in_text(report, column->id));
        json_bool(out, "is_key", key_find(column->id, strlen(column->id)));
        json_bool(out, "is_moment", column->flags & COLUMN_MOMENT);
        json_close_object(out);
    }
    json_close_array(out);
}

static void write_flags(struct json *out, uint32_t flags)
{
    static const struct {
        enum row_flag flag;
        const char *name;
    } names[] = {
        {ROW_INLINED, "inlined"}, {ROW_PARTLY_INLINED, "partly_inlined"},
        {ROW_FOCUS, "focus"},     {ROW_STRONG, "strong"},
        {ROW_FAINT, "faint"},     {ROW_RECURSIVE, "recursive"},
    };
    json_open_array(out, "flags");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (flags & names[i].flag)
            json_text(out, NULL, names[i].name);
    }
    json_close_array(out);
}

static void write_hint(struct json *out, const struct report *report, const struct report_row *row)
{
    bool has_own_cells = false;
    json_open_object(out, NULL);
    json_open_object(out, "percent");
    for (size_t i = 0; i < report->columns.count; i++) {
        const struct column *column = &report->columns.items[i];
        has_own_cells |= !data_text_has_column(column);
        if (column->style == STYLE_SHARE &&
            row->cells[i].type == (report->unit ? CELL_INTEGER : CELL_DURATION) &&
            row->cells[i].integer >= 0)
            json_percent(out, column->id, (uint64_t)row->cells[i].integer, report->whole_ns);
    }
    json_close_object(out);
    if (report->is_tree)
        json_count(out, "depth", row->depth);
    if (row->heading)
        json_text(out, "heading", row->heading);
    if (row->note)
        json_text(out, "note", row->note);
    if (row->flags)
        write_flags(out, row->flags);
    if (has_own_cells)
        write_cells(out, "cells", report, row, false);
    json_close_object(out);
}

static void write_leads(struct json *out, const struct report *report)
{
    json_open_array(out, "leads");
    VEC_EACH(lead, &report->leads) {
        json_open_object(out, NULL);
        json_text(out, "warning", lead->warning);
        json_text(out, "view", lead->view);
        json_text(out, "group_by", lead->group_by);
        json_text(out, "filter", lead->filter);
        json_text(out, "search", lead->search);
        json_close_object(out);
    }
    json_close_array(out);
}

static void write_report(struct json *out, const struct report *report);

static void write_section(struct json *out, const struct report_section *section)
{
    json_open_object(out, NULL);
    json_text(out, "title", section->title);
    json_open_array(out, "facts");
    VEC_EACH(fact, &section->facts) {
        json_open_object(out, NULL);
        json_text(out, "label", fact->label);
        json_text(out, "text", fact->text);
        json_bool(out, "is_command", fact->is_command);
        json_close_object(out);
    }
    json_close_array(out);
    json_bool(out, "holds_warnings", section->holds_warnings);
    if (section->table) {
        json_open_object(out, "table");
        write_report(out, section->table);
        json_close_object(out);
    } else {
        json_null(out, "table");
    }
    json_close_object(out);
}

static void write_report(struct json *out, const struct report *report)
{
    write_data(out, report);
    json_text(out, "title", report->title);
    json_seconds(out, "whole_s", report->unit ? 0 : report->whole_ns);
    json_text(out, "event", report->unit);
    json_bool(out, "is_tree", report->is_tree);
    json_open_array(out, "notes");
    VEC_EACH(note, &report->notes)
        json_text(out, NULL, *note);
    json_close_array(out);
    write_leads(out, report);
    write_layout(out, report);
    json_open_array(out, "hints");
    VEC_EACH(row, &report->rows)
        write_hint(out, report, row);
    json_close_array(out);
    json_open_array(out, "sections");
    VEC_EACH(section, &report->sections)
        write_section(out, section);
    json_close_array(out);
}

struct error *api_answer_report(struct api *api, struct parameters *parameters, struct json *out)
{
    CLEANUP(cache_loan_release) struct cache_loan report = {0};
    TRY(cache_borrow(api->reports, parameters, &report));
    write_report(out, report.value);
    return NULL;
}
