/* json.c: a report as JSON, one row a line. */
#include <string.h>

#include "render/data_text.h"
#include "render/json_writer.h"
#include "render/render.h"

#define COLON ": "

/* A column that JSON shows. What leads up to its value is the same in every row. */
struct member {
    size_t column;
    struct bytes lead;
};

typedef VEC(struct member) members;

static void list_members(const struct report *report, struct arena *arena, members *out)
{
    for (size_t i = 0; i < report->columns.count; i++) {
        if (!data_text_has_column(&report->columns.items[i]))
            continue;
        CLEANUP(text_release) struct text lead = {0};
        text_append_string(&lead, out->count ? ", " : "");
        json_append_cell(&lead, cell_text(report->columns.items[i].id));
        text_append_string(&lead, COLON);
        VEC_PUSH(out, (struct member){i, {arena_copy(arena, lead.data, lead.length), lead.length}});
    }
}

static void append_members(struct text *out, const members *all, const struct cell *cells)
{
    VEC_EACH(member, all) {
        text_append(out, member->lead.data, member->lead.size_bytes);
        json_append_cell(out, cells[member->column]);
    }
}

void render_json_rows(void *out, const struct report *report)
{
    CLEANUP(text_release) struct text buffer = {0};
    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(vec_release) members all = {0};
    list_members(report, &arena, &all);
    bool is_first = report->sunk_row_count == 0;
    if (is_first) {
        text_append_string(&buffer, "{\"columns\": [");
        VEC_EACH(member, &all)
            text_append(&buffer, member->lead.data, member->lead.size_bytes - strlen(COLON));
        text_append_string(&buffer, "],\n \"rows\": [");
    }
    VEC_EACH(row, &report->rows) {
        text_append_string(&buffer, is_first && row == report->rows.items ? "\n  {" : ",\n  {");
        append_members(&buffer, &all, row->cells);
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
