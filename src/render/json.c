/* json.c: a report as JSON, one row a line. */
#include "render/data_text.h"
#include "render/json_writer.h"
#include "render/render.h"

/* The names alone, if `cells` is NULL. */
static void append_members(struct text *out, const struct report *report, const struct cell *cells)
{
    const char *separator = "";
    for (size_t i = 0; i < report->columns.count; i++) {
        if (!data_text_has_column(&report->columns.items[i]))
            continue;
        text_append_string(out, separator);
        separator = ", ";
        json_append_cell(out, cell_text(report->columns.items[i].id));
        if (!cells)
            continue;
        text_append_string(out, ": ");
        json_append_cell(out, cells[i]);
    }
}

void render_json_rows(void *out, const struct report *report)
{
    CLEANUP(text_release) struct text buffer = {0};
    bool is_first = report->sunk_row_count == 0;
    if (is_first) {
        text_append_string(&buffer, "{\"columns\": [");
        append_members(&buffer, report, NULL);
        text_append_string(&buffer, "],\n \"rows\": [");
    }
    VEC_EACH(row, &report->rows) {
        text_append_string(&buffer, is_first && row == report->rows.items ? "\n  {" : ",\n  {");
        append_members(&buffer, report, row->cells);
        text_append_char(&buffer, '}');
        data_text_flush(&buffer, false, out);
    }
    data_text_flush(&buffer, true, out);
}

void render_json(const struct report *report, FILE *out)
{
    render_json_rows(out, report);
    CLEANUP(text_release) struct text buffer = {0};
    text_append_string(&buffer, "],\n \"warnings\": [");
    VEC_EACH(warning, &report->warnings) {
        text_append_string(&buffer, warning == report->warnings.items ? "\n  " : ",\n  ");
        json_append_cell(&buffer, cell_text(*warning));
    }
    text_append_string(&buffer, "]}\n");
    data_text_flush(&buffer, true, out);
}
