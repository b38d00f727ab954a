#include "render/text_fields.h"

#include <inttypes.h>
#include <string.h>

#include "base/units.h"
#include "render/display.h"

enum {
    GAP = 2,
    BAR_WIDTH = 10,
    NARROW_BAR_WIDTH = 5,
    /* Details go until the names have this much room; the other texts want a third of it. */
    WANTED_NAME_WIDTH = 48,
    NAME_WEIGHT = 3,
    LEAST_TEXT_WIDTH = 4,
    /* Without a limit, a few very long names overflow rather than widen every line. */
    PADDED_WIDTH_LIMIT = 80
};

static void add_column(struct text_fields *fields, size_t index)
{
    const struct column *column = &fields->report->columns.items[index];
    if (column->flags & COLUMN_DATA_ONLY)
        return;
    bool is_number = column->style == STYLE_NUMBER || column->style == STYLE_SHARE;
    VEC_PUSH(&fields->list, (struct field){.column = index,
                                           .kind = is_number ? FIELD_KIND_NUMBER : FIELD_KIND_TEXT,
                                           .title = column->title,
                                           .gap = GAP});
    if (column->style == STYLE_SHARE)
        VEC_PUSH(
            &fields->list,
            (struct field){.column = index, .kind = FIELD_KIND_PERCENT, .title = "%", .gap = 1});
    if (column->style == STYLE_SHARE && column->flags & COLUMN_BAR)
        VEC_PUSH(&fields->list,
                 (struct field){.column = index, .kind = FIELD_KIND_BAR, .title = "", .gap = 1});
}

/* 0 for a share with a bar, 1 for another share or a measure that follows one, 2 for the rest. */
static unsigned place_of(const struct column *columns, size_t index)
{
    if (columns[index].style == STYLE_SHARE)
        return columns[index].flags & COLUMN_BAR ? 0 : 1;
    if (columns[index].flags & COLUMN_BESIDE_SHARES)
        return 1;
    while (index > 0 && columns[index].style == STYLE_NUMBER &&
           !(columns[index].flags & COLUMN_RISING))
        index--;
    return columns[index].style == STYLE_SHARE ? 1 : 2;
}

static const struct column *column_of(const struct text_fields *fields, const struct field *field)
{
    return &fields->report->columns.items[field->column];
}

void text_fields_choose(const struct report *report, struct text_fields *out)
{
    *out = (struct text_fields){.report = report};
    for (unsigned place = 0; place <= 2; place++) {
        for (size_t i = 0; i < report->columns.count; i++) {
            if (place_of(report->columns.items, i) == place)
                add_column(out, i);
        }
    }
    struct field *name = NULL;
    VEC_EACH(field, &out->list) {
        bool is_function = column_of(out, field)->style == STYLE_FUNCTION;
        if (name ? is_function && column_of(out, name)->style != STYLE_FUNCTION
                 : is_function ||
                       (report->is_tree && place_of(report->columns.items, field->column) == 2))
            name = field;
    }
    VEC_EACH(field, &out->list) { /* The marks and branches are about the function, not a task. */
        if (strcmp(column_of(out, field)->id, "function") == 0)
            name = field;
    }
    if (!name)
        return;
    name->holds_name = true;
    name->kind = FIELD_KIND_TEXT;
    out->name_column = name->column;
}

void text_fields_release(struct text_fields *fields)
{
    vec_release(&fields->list);
}

/* In the unit that suits `scale_ns`. */
static void append_duration(struct text *out, int64_t duration_ns, uint64_t scale_ns)
{
    if (scale_ns >= NS_PER_S || scale_ns == 0)
        text_printf(out, "%.3fs", (double)duration_ns / NS_PER_S);
    else if (scale_ns >= NS_PER_MS)
        text_printf(out, "%.2fms", (double)duration_ns / NS_PER_MS);
    else
        text_printf(out, "%.2fus", (double)duration_ns / NS_PER_US);
}

void text_fields_append(const struct text_fields *fields, const struct field *field,
                        const struct report_row *row, struct text *out)
{
    const struct column *column = column_of(fields, field);
    const struct cell *cell = &row->cells[field->column];
    uint64_t whole_ns = fields->report->whole_ns;
    bool has_common_unit = column->style == STYLE_SHARE || column->flags & COLUMN_UNIT_OF_SHARES;
    bool is_zero = (cell->type == CELL_INTEGER || cell->type == CELL_DURATION) && !cell->integer;
    if (cell->type == CELL_EMPTY && column->flags & COLUMN_TELLS_NONE)
        text_append_string(out, "[none]");
    if (cell->type == CELL_EMPTY || field->kind == FIELD_KIND_BAR ||
        (is_zero && column->flags & COLUMN_BLANK_ZERO))
        return;
    if (field->kind == FIELD_KIND_PERCENT)
        text_printf(out, "%.1f%%", report_percent(cell->integer, whole_ns));
    else if (cell->type == CELL_TEXT && column->style == STYLE_CODE)
        display_append_code(out, cell->text);
    else if (cell->type == CELL_TEXT)
        display_append_harmless(out, cell->text, "");
    else if (cell->type == CELL_INTEGER)
        text_printf(out, "%" PRId64, cell->integer);
    else if (cell->type == CELL_REAL && column->flags & COLUMN_FRACTION)
        text_printf(out, "%.1f%%", 100 * cell->real);
    else if (cell->type == CELL_REAL && column->flags & COLUMN_RATIO)
        text_printf(out, "%.2f", cell->real);
    else if (cell->type == CELL_REAL)
        text_printf(out, "%.10g", cell->real);
    else if (column->flags & COLUMN_MOMENT)
        text_printf(out, "%.6fs", (double)cell->integer / NS_PER_S);
    else if (has_common_unit && whole_ns >= 100 * NS_PER_MS) /* So that they compare at a glance. */
        append_duration(out, cell->integer, NS_PER_S);
    else if (column->style == STYLE_SHARE)
        append_duration(out, cell->integer, whole_ns);
    else
        append_duration(out, cell->integer,
                        cell->integer < 0 ? -(uint64_t)cell->integer : (uint64_t)cell->integer);
}

const char *text_fields_mark(const struct report_row *row, bool is_short)
{
    if (row->flags & ROW_RECURSIVE && !(row->flags & ROW_INLINED))
        return is_short ? " [rec]" : " [recursive]";
    if (row->flags & ROW_INLINED)
        return is_short ? " [inl]" : " [inlined]";
    if (row->flags & ROW_PARTLY_INLINED)
        return is_short ? " [inl]" : " [partly inlined]";
    return "";
}

static void measure(const struct text_fields *fields, const struct text_lines *lines,
                    struct field *field)
{
    CLEANUP(text_release) struct text text = {0};
    field->width = field->kind == FIELD_KIND_BAR ? BAR_WIDTH : display_width(field->title);
    field->is_blank = field->kind != FIELD_KIND_BAR;
    VEC_EACH(line, &lines->list) {
        if (!line->row)
            continue;
        text_set_length(&text, 0);
        text_fields_append(fields, field, line->row, &text);
        field->is_blank &= text.length == 0;
        if (field->holds_name)
            text_printf(&text, "%s%s", line->branches, text_fields_mark(line->row, false));
        size_t width = display_width(text_string(&text));
        field->width = MAX(field->width, width);
    }
}

static size_t weight_of(const struct text_fields *fields, const struct field *field)
{
    return field->holds_name || column_of(fields, field)->style == STYLE_CODE ? NAME_WEIGHT : 1;
}

/* A field's width if names get `name_width`. */
static size_t width_at(const struct text_fields *fields, const struct field *field,
                       size_t name_width)
{
    if (field->kind != FIELD_KIND_TEXT)
        return field->width;
    size_t share = MAX(name_width * weight_of(fields, field) / NAME_WEIGHT, LEAST_TEXT_WIDTH);
    return MIN(field->width, share);
}

static size_t line_width_at(const struct text_fields *fields, size_t name_width)
{
    size_t width = 0;
    VEC_EACH(field, &fields->list)
        width +=
            (field == fields->list.items ? 0 : field->gap) + width_at(fields, field, name_width);
    return width;
}

static void remove_field(struct text_fields *fields, size_t index)
{
    struct field *field = &fields->list.items[index];
    if (--fields->list.count == index)
        return;
    if (field[1].column == field->column && field->kind == FIELD_KIND_NUMBER) {
        field[1].title = field->title;
        field[1].gap = field->gap;
        field[1].width = MAX(field[1].width, display_width(field->title));
    }
    memmove(field, field + 1, (fields->list.count - index) * sizeof *field);
}

/* What a narrow terminal loses, in this order. */
enum sacrifice {
    SACRIFICE_OPTIONAL_COLUMNS,
    SACRIFICE_COLUMNS_KEPT_LONGER,
    SACRIFICE_HALF_THE_BAR,
    SACRIFICE_SECOND_TIMES, /* Their percentages stay. */
    SACRIFICE_BAR,
    SACRIFICE_TIMES,
    SACRIFICE_COUNT
};

static void give_up(struct text_fields *fields, size_t index, enum sacrifice sacrifice)
{
    struct field *field = &fields->list.items[index];
    const struct column *column = column_of(fields, field);
    bool is_time = column->style == STYLE_SHARE && field->kind == FIELD_KIND_NUMBER;
    enum sacrifice optional_until = column->flags & COLUMN_KEPT_LONGER
                                        ? SACRIFICE_COLUMNS_KEPT_LONGER
                                        : SACRIFICE_OPTIONAL_COLUMNS;
    if (sacrifice == SACRIFICE_HALF_THE_BAR && field->kind == FIELD_KIND_BAR)
        field->width = NARROW_BAR_WIDTH;
    if ((sacrifice == optional_until && column->flags & COLUMN_OPTIONAL) ||
        (sacrifice == SACRIFICE_SECOND_TIMES && is_time && index > 0) ||
        (sacrifice == SACRIFICE_BAR && field->kind == FIELD_KIND_BAR) ||
        (sacrifice == SACRIFICE_TIMES && is_time))
        remove_field(fields, index);
}

void text_fields_fit(struct text_fields *fields, const struct text_lines *lines, size_t width)
{
    for (size_t i = fields->list.count; i-- > 0;) {
        struct field *field = &fields->list.items[i];
        measure(fields, lines, field);
        if (field->is_blank && column_of(fields, field)->flags & COLUMN_OPTIONAL)
            remove_field(fields, i);
        else if (!width)
            field->width = MIN(field->width, PADDED_WIDTH_LIMIT);
    }
    if (!width)
        return;
    for (enum sacrifice sacrifice = 0; sacrifice < SACRIFICE_COUNT; sacrifice++) {
        size_t wanted = sacrifice < SACRIFICE_BAR ? WANTED_NAME_WIDTH : WANTED_NAME_WIDTH / 2;
        for (size_t i = fields->list.count; i-- > 0 && line_width_at(fields, wanted) > width;)
            give_up(fields, i, sacrifice);
    }
    size_t name_width = width * NAME_WEIGHT;
    while (name_width > 0 && line_width_at(fields, name_width) > width)
        name_width--;
    VEC_EACH(field, &fields->list) {
        field->is_cramped = name_width < MIN(field->width, WANTED_NAME_WIDTH);
        field->width = width_at(fields, field, name_width);
    }
}
