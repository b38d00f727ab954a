/* sheet_text.c: writes a sheet as VTune would, in aligned text or as CSV. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "cli/vtune/sheet.h"
#include "render/data_text.h"
#include "render/display.h"
#include "render/render.h"

#define GAP "  "

static const char *delimiter_named(const char *name)
{
    static const char *const names[][2] = {
        {"comma", ","}, {"semicolon", ";"}, {"colon", ":"}, {"tab", "\t"}, {"\\t", "\t"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i][0]) == 0)
            return names[i][1];
    }
    return name;
}

struct error *sheet_format_read(const struct vtune_request *request, struct sheet_format *out)
{
    const char *format = vtune_value(request, "format");
    const char *delimiter = vtune_value(request, "csv-delimiter");
    unsigned is_csv = delimiter != NULL;
    if (format)
        TRY(option_parse_choice("format", format, "text|csv", &is_csv));
    *out = (struct sheet_format){
        .delimiter = is_csv ? delimiter_named(delimiter ? delimiter : "tab") : NULL};
    if (is_csv && (!*out->delimiter || isalnum((unsigned char)*out->delimiter)))
        return error_new(ERROR_USAGE,
                         "-csv-delimiter takes comma, semicolon, colon, tab or a sign, not '%s'",
                         delimiter);
    return NULL;
}

static void append_with_commas(struct text *out, uint64_t number)
{
    if (number >= 1000)
        append_with_commas(out, number / 1000);
    text_printf(out, number >= 1000 ? ",%03u" : "%u", (unsigned)(number % 1000));
}

static void append_for_reading(struct text *out, struct cell cell, unsigned flags)
{
    if (cell.type == CELL_TEXT)
        display_append_code(out, cell.text);
    else if (cell.type == CELL_REAL)
        text_printf(out, flags & COLUMN_FRACTION ? "%.1f%%" : "%.3f", cell.real);
    else if (cell.type == CELL_DURATION && cell.integer == 0)
        text_append_string(out, "0s");
    else if (cell.type == CELL_DURATION)
        text_printf(out, "%.3fs", (double)cell.integer / NS_PER_S);
    else if (cell.type == CELL_INTEGER && flags & COLUMN_BESIDE_SHARES && cell.integer >= 0)
        append_with_commas(out, (uint64_t)cell.integer);
    else
        data_text_append_number(out, &cell);
}

static void append_as_data(struct text *out, struct cell cell, const char *delimiter)
{
    const double steps = 1e6;
    CLEANUP(text_release) struct text scratch = {0};
    double real = cell.type == CELL_DURATION ? (double)cell.integer / NS_PER_S : cell.real;
    if (cell.type == CELL_TEXT)
        render_csv_field(out, cell.text, delimiter, &scratch);
    else if (cell.type == CELL_INTEGER || cell.type == CELL_EMPTY)
        data_text_append_number(out, &cell);
    else if (real == 0 || (cell.type == CELL_REAL && real == round(real)))
        text_printf(out, "%.1f", real);
    else
        data_text_append_decimal(out, llround(real * steps), 6);
}

void sheet_append_cell(struct text *out, struct cell cell, unsigned flags,
                       struct sheet_format format)
{
    if (format.delimiter)
        append_as_data(out, cell, format.delimiter);
    else
        append_for_reading(out, cell, flags);
}

/* The titles, if `row` is NULL. A tree's indentation stands before any quote, where the flame graph
 * converters look for it. */
static void append_field(struct text *out, const struct report *sheet, const struct report_row *row,
                         size_t place, struct sheet_format format)
{
    const struct column *column = &sheet->columns.items[place];
    if (row && place == 0)
        display_append_blanks(out, row->depth);
    sheet_append_cell(out, row ? row->cells[place] : cell_text(column->id), column->flags, format);
}

struct writer {
    const struct report *sheet;
    struct sheet_format format;
    size_t *widths; /* 0 in CSV. */
    struct text field, *out;
};

static void writer_release(struct writer *writer)
{
    memory_cleanup(&writer->widths);
    text_release(&writer->field);
}

static size_t spell(struct writer *writer, const struct report_row *row, size_t place)
{
    text_set_length(&writer->field, 0);
    append_field(&writer->field, writer->sheet, row, place, writer->format);
    return writer->format.delimiter ? 0 : display_width(text_string(&writer->field));
}

static void measure(struct writer *writer, const struct report_row *row)
{
    for (size_t i = 0; i < writer->sheet->columns.count; i++) {
        size_t width = spell(writer, row, i);
        writer->widths[i] = MAX(writer->widths[i], width);
    }
}

static void write_line(struct writer *writer, const struct report_row *row, bool is_rule)
{
    struct text *out = writer->out;
    const char *separator = writer->format.margin ? writer->format.margin : "";
    size_t owed_blanks = 0;
    for (size_t i = 0; i < writer->sheet->columns.count; i++) {
        const struct column *column = &writer->sheet->columns.items[i];
        if (column->flags & COLUMN_DATA_ONLY)
            continue;
        display_append_blanks(out, owed_blanks);
        text_append_string(out, separator);
        separator = writer->format.delimiter ? writer->format.delimiter : GAP;
        if (is_rule) {
            for (size_t k = 0; k < writer->widths[i]; k++)
                text_append_char(out, '-');
            continue;
        }
        owed_blanks = writer->widths[i] - spell(writer, row, i);
        if (row && column->style == STYLE_NUMBER) {
            display_append_blanks(out, owed_blanks);
            owed_blanks = 0;
        }
        text_append_string(out, text_string(&writer->field));
    }
    text_append_char(out, '\n');
}

void sheet_write(const struct report *sheet, struct sheet_format format, struct text *out)
{
    CLEANUP(writer_release)
    struct writer writer = {sheet, format, memory_alloc(sheet->columns.count, sizeof(size_t)),
                            .out = out};
    bool is_text = !format.delimiter;
    if (is_text) {
        measure(&writer, NULL);
        VEC_EACH(row, &sheet->rows)
            measure(&writer, row);
    }
    write_line(&writer, NULL, false);
    if (is_text)
        write_line(&writer, NULL, true);
    VEC_EACH(row, &sheet->rows) {
        if (is_text && row->heading && row != sheet->rows.items)
            text_append_char(out, '\n');
        write_line(&writer, row, false);
    }
}
