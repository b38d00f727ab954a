/* json.c: a report as JSON, one row a line. */
#include <inttypes.h>

#include "base/utf8.h"
#include "render/data_text.h"
#include "render/render.h"

/* JSON has no way to hold invalid UTF-8, so such a byte is spelt \xNN, as in the other formats. */
static void append_string(struct text *out, const char *text)
{
    text_append_char(out, '"');
    while (*text) {
        const char *plain = text;
        while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
            text++;
        text_append(out, plain, (size_t)(text - plain));
        if (!*text)
            break;
        struct utf8_character character = utf8_first(text);
        if (!character.is_valid)
            text_printf(out, "\\\\x%02" PRIx32, character.code);
        else if (utf8_is_control(character.code))
            text_printf(out, "\\u%04" PRIx32, character.code);
        else if (character.size_bytes == 1)
            text_printf(out, "\\%c", *text);
        else
            text_append(out, text, character.size_bytes);
        text += character.size_bytes;
    }
    text_append_char(out, '"');
}

/* The names alone, if `cells` is NULL. */
static void append_members(struct text *out, const struct report *report, const struct cell *cells)
{
    const char *separator = "";
    for (size_t i = 0; i < report->columns.count; i++) {
        if (!data_text_has_column(&report->columns.items[i]))
            continue;
        text_append_string(out, separator);
        separator = ", ";
        append_string(out, report->columns.items[i].id);
        if (!cells)
            continue;
        text_append_string(out, ": ");
        if (cells[i].type == CELL_TEXT)
            append_string(out, cells[i].text);
        else if (!data_text_append_number(out, &cells[i]))
            text_append_string(out, "null");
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
        append_string(&buffer, *warning);
    }
    text_append_string(&buffer, "]}\n");
    data_text_flush(&buffer, true, out);
}
