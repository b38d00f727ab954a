#include "render/text_table.h"

#include <math.h>

#include "render/display.h"
#include "render/paragraph.h"
#include "render/text_fields.h"

enum {
    HOT_PERCENT = 20,
    WARM_PERCENT = 5,
    EIGHTHS = 8
};

struct table_writer {
    const struct report *report;
    const struct os_terminal *terminal;
    size_t indent;
    FILE *out;
    struct text_fields fields;
    struct text_lines lines;
    int64_t longest_bar_ns;

    struct text line, whole, piece;
    size_t line_width;
    size_t owed_blanks; /* Written only if something follows them. */
};

static void table_writer_release(struct table_writer *writer)
{
    text_fields_release(&writer->fields);
    text_lines_release(&writer->lines);
    text_release(&writer->line);
    text_release(&writer->whole);
    text_release(&writer->piece);
}

static size_t room_left(const struct table_writer *writer)
{
    size_t columns = writer->terminal->columns, used = writer->line_width + writer->owed_blanks;
    return columns ? columns - MIN(columns, used) : SIZE_MAX;
}

/* Shortens the text to `width` and to what is left of the line. Gives the width that it took. */
static size_t put(struct table_writer *writer, const char *text, enum column_style style,
                  size_t width, const char *ink)
{
    text_set_length(&writer->piece, 0);
    display_append_shortened(&writer->piece, text, style, MIN(width, room_left(writer)),
                             writer->terminal);
    if (writer->piece.length == 0)
        return 0;
    width = display_width(writer->piece.data);
    display_append_blanks(&writer->line, writer->owed_blanks);
    display_append_inked(&writer->line, writer->piece.data, ink, writer->terminal);
    writer->line_width += writer->owed_blanks + width;
    writer->owed_blanks = 0;
    return width;
}

static size_t width_limit(const struct table_writer *writer, const struct field *field)
{
    return writer->terminal->columns ? field->width : SIZE_MAX;
}

static void put_aligned(struct table_writer *writer, const struct field *field, const char *text,
                        enum column_style style, const char *ink)
{
    size_t width = display_width(text), taken = 0;
    if (field->kind != FIELD_KIND_TEXT && field->kind != FIELD_KIND_BAR)
        writer->owed_blanks += taken = field->width - MIN(field->width, width);
    taken += put(writer, text, style, width_limit(writer, field), ink);
    writer->owed_blanks += field->width - MIN(field->width, taken);
}

static void start_field(struct table_writer *writer, const struct field *field)
{
    writer->owed_blanks += field == writer->fields.list.items ? writer->indent : field->gap;
    text_set_length(&writer->whole, 0);
}

static void end_line(struct table_writer *writer)
{
    fprintf(writer->out, "%s\n", text_string(&writer->line));
    text_set_length(&writer->line, 0);
    writer->line_width = writer->owed_blanks = 0;
}

static void append_bar(struct table_writer *writer, const struct field *field, int64_t time_ns)
{
    static const char *const blocks[EIGHTHS] = {"▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    if (time_ns <= 0)
        return;
    double length = (double)time_ns / (double)writer->longest_bar_ns * (double)field->width;
    for (int64_t left = llround(length * EIGHTHS); left > 0; left -= EIGHTHS) {
        const char *plain = left >= EIGHTHS / 2 ? "#" : "";
        text_append_string(&writer->whole,
                           writer->terminal->has_unicode ? blocks[MIN(left, EIGHTHS) - 1] : plain);
    }
}

static const char *row_ink(const struct report_row *row)
{
    if (row->flags & (ROW_STRONG | ROW_FOCUS))
        return INK_STRONG;
    return row->flags & ROW_FAINT ? INK_FAINT : INK_NONE;
}

static const char *ink_of(const struct table_writer *writer, const struct field *field,
                          const struct report_row *row)
{
    const struct column *column = &writer->report->columns.items[field->column];
    if (!(column->flags & COLUMN_BAR) || field->kind == FIELD_KIND_NUMBER)
        return row_ink(row);
    double percent = report_percent(row->cells[field->column].integer, writer->report->whole_ns);
    if (percent >= WARM_PERCENT)
        return percent >= HOT_PERCENT ? INK_HOT : INK_WARM;
    return field->kind == FIELD_KIND_BAR ? INK_COOL : row_ink(row);
}

static void put_name(struct table_writer *writer, const struct field *field,
                     const struct text_line *line, enum column_style style)
{
    size_t limit = width_limit(writer, field);
    size_t taken = put(writer, line->branches, STYLE_TEXT, limit, INK_FAINT);
    if (!line->row) {
        put(writer, line->fold, STYLE_TEXT, SIZE_MAX, INK_FAINT);
        return;
    }
    const char *name = text_string(&writer->whole),
               *mark = text_fields_mark(line->row, field->is_cramped);
    size_t room = limit - taken;
    taken +=
        put(writer, name, style, room - MIN(room / 2, display_width(mark)), row_ink(line->row));
    taken += put(writer, mark, STYLE_TEXT, limit - taken, INK_FAINT);
    writer->owed_blanks += field->width - MIN(field->width, taken);
}

static void put_field(struct table_writer *writer, const struct field *field,
                      const struct text_line *line)
{
    enum column_style style = writer->report->columns.items[field->column].style;
    start_field(writer, field);
    if (line->row && field->kind == FIELD_KIND_BAR)
        append_bar(writer, field, line->row->cells[field->column].integer);
    else if (line->row)
        text_fields_append(&writer->fields, field, line->row, &writer->whole);

    if (field->holds_name)
        put_name(writer, field, line, style);
    else
        put_aligned(writer, field, text_string(&writer->whole), style,
                    line->row ? ink_of(writer, field, line->row) : INK_NONE);
}

static void write_aside(const struct table_writer *writer, const char *text, size_t indent,
                        const char *ink)
{
    struct paragraph aside = {.indent = writer->indent + indent, .text = text, .ink = ink};
    paragraph_write(&aside, writer->terminal, writer->out);
}

/* Notes line up with the first text, if that leaves them half the line. */
static size_t note_indent(const struct table_writer *writer)
{
    size_t indent = 0;
    VEC_EACH(field, &writer->fields.list) {
        indent += field == writer->fields.list.items ? 0 : field->gap;
        if (field->kind == FIELD_KIND_TEXT)
            break;
        indent += field->width;
    }
    return writer->terminal->columns ? MIN(indent, writer->terminal->columns / 2) : indent;
}

static void write_line(struct table_writer *writer, const struct text_line *line)
{
    if (line->row && line->row->heading) {
        if (line != writer->lines.list.items)
            end_line(writer);
        write_aside(writer, line->row->heading, 0, INK_HEADING);
    }
    VEC_EACH(field, &writer->fields.list)
        put_field(writer, field, line);
    end_line(writer);
    if (line->row && line->row->note)
        write_aside(writer, line->row->note, note_indent(writer), INK_FAINT);
}

static void write_legend(struct table_writer *writer)
{
    const struct text_lines *lines = &writer->lines;
    if (lines->list.count == 0)
        write_aside(writer, "No rows.", 0, INK_FAINT);
    if (lines->aligns_only_children)
        write_aside(writer, "A name directly below another is the only one shown under it.", 0,
                    INK_FAINT);
    if (lines->above_count || lines->below_count) {
        const char *note =
            arena_printf(&writer->lines.arena,
                         "%zu rows above and %zu below are left out; --limit all shows them.",
                         lines->above_count, lines->below_count);
        write_aside(writer, note, 0, INK_FAINT);
    }
}

void text_table_write(const struct report *report, const struct os_terminal *terminal,
                      size_t indent, FILE *out)
{
    CLEANUP(table_writer_release)
    struct table_writer writer = {
        .report = report, .terminal = terminal, .indent = indent, .out = out};
    text_fields_choose(report, &writer.fields);
    text_lines_plan(report, writer.fields.name_column, terminal, &writer.lines);
    size_t width = terminal->columns ? MAX(terminal->columns, indent + 1) - indent : 0;
    text_fields_fit(&writer.fields, &writer.lines, width);

    VEC_EACH(field, &writer.fields.list) {
        start_field(&writer, field);
        put_aligned(&writer, field, field->title, STYLE_TEXT, INK_STRONG);
        for (size_t i = 0; field->kind == FIELD_KIND_BAR && i < report->rows.count; i++)
            writer.longest_bar_ns =
                MAX(writer.longest_bar_ns, report->rows.items[i].cells[field->column].integer);
    }
    end_line(&writer);
    VEC_EACH(line, &writer.lines.list)
        write_line(&writer, line);
    write_legend(&writer);
}
