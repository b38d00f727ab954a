/* csv.c: a report as RFC 4180 CSV that is safe to open in a spreadsheet. */
#include <stdlib.h>
#include <string.h>

#include "render/data_text.h"
#include "render/display.h"
#include "render/render.h"

/* Some spreadsheets also split at semicolons and tabs. */
#define SEPARATORS ",;\t"

/* One number, or several with commas between them. */
static bool is_numbers(const char *text)
{
    for (char *end = NULL; text[strspn(text, "0123456789.,e+-")] == '\0'; text = end + 1) {
        (void)strtod(text, &end);
        if (end == text || *end != ',')
            return *end == '\0';
    }
    return false;
}

/* Spreadsheets skip tabs and line ends before a formula, and some skip blanks before an `=`. */
static bool looks_like_formula(const char *text)
{
    if (text[strspn(text, " \t\r\n")] == '=')
        return true;
    text += strspn(text, "\t\r\n");
    return *text && strchr("+-@", *text) && !(*text == '-' && is_numbers(text));
}

void render_csv_field(struct text *out, const char *text, const char *separators,
                      struct text *scratch)
{
    text_set_length(scratch, 0);
    if (looks_like_formula(text))
        text_append_char(scratch, '\'');
    display_append_harmless(scratch, text, "\t\n");
    text = text_string(scratch);
    if (!strpbrk(text, separators) && !strpbrk(text, "\"\n")) {
        text_append(out, text, scratch->length);
        return;
    }
    text_append_char(out, '"');
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        text_append(out, text, (size_t)(quote + 1 - text));
        text_append_char(out, '"');
    }
    text_append_string(out, text);
    text_append_char(out, '"');
}

/* The header, if `cells` is NULL. */
static void append_record(struct text *out, const struct report *report, const struct cell *cells,
                          struct text *scratch)
{
    const char *separator = "";
    for (size_t i = 0; i < report->columns.count; i++) {
        if (!data_text_has_column(&report->columns.items[i]))
            continue;
        text_append_string(out, separator);
        separator = ",";
        struct cell cell = cells ? cells[i] : cell_text(report->columns.items[i].id);
        if (!data_text_append_number(out, &cell) && cell.type == CELL_TEXT)
            render_csv_field(out, cell.text, SEPARATORS, scratch);
    }
    text_append_string(out, "\r\n");
}

void render_csv(const struct report *report, FILE *out)
{
    CLEANUP(text_release) struct text buffer = {0};
    CLEANUP(text_release) struct text scratch = {0};
    if (report->sunk_row_count == 0)
        append_record(&buffer, report, NULL, &scratch);
    VEC_EACH(row, &report->rows) {
        append_record(&buffer, report, row->cells, &scratch);
        data_text_flush(&buffer, false, out);
    }
    data_text_flush(&buffer, true, out);
}

void render_csv_rows(void *out, const struct report *report)
{
    render_csv(report, out);
}
