#include "query/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "query/name_list.h"

static double number_of(const struct cell *cell)
{
    return cell->type == CELL_REAL ? cell->real : (double)cell->integer;
}

int cell_compare(const struct cell *a, const struct cell *b)
{
    if (a->type == CELL_EMPTY || b->type == CELL_EMPTY)
        return COMPARE(a->type != CELL_EMPTY, b->type != CELL_EMPTY);
    if (a->type == CELL_TEXT && b->type == CELL_TEXT)
        return COMPARE(strcmp(a->text, b->text), 0);
    if (a->type == CELL_TEXT || b->type == CELL_TEXT)
        return a->type == CELL_TEXT ? 1 : -1;
    if (a->type == CELL_REAL || b->type == CELL_REAL)
        return COMPARE(number_of(a), number_of(b));
    return COMPARE(a->integer, b->integer);
}

struct report *report_create(void)
{
    return MEMORY_NEW(struct report);
}

void report_destroy(struct report *report)
{
    if (!report)
        return;
    VEC_EACH(section, &report->sections) {
        vec_release(&section->facts);
        report_destroy(section->table);
    }
    vec_release(&report->sections);
    vec_release(&report->notes);
    vec_release(&report->warnings);
    vec_release(&report->leads);
    vec_release(&report->rows);
    vec_release(&report->columns);
    arena_release(&report->arena);
    free(report);
}

void report_add_columns(struct report *report, const struct column *columns)
{
    for (; columns->id; columns++)
        VEC_PUSH(&report->columns, *columns);
}

size_t report_find_column(const struct report *report, const char *id)
{
    for (size_t i = 0; i < report->columns.count; i++) {
        if (strcmp(report->columns.items[i].id, id) == 0)
            return i;
    }
    return SIZE_MAX;
}

struct report_row *report_add_row(struct report *report)
{
    struct cell *cells = ARENA_ARRAY(&report->arena, struct cell, report->columns.count);
    return VEC_PUSH(&report->rows, (struct report_row){.cells = cells});
}

struct report_section *report_add_section(struct report *report, const char *title)
{
    return VEC_PUSH(&report->sections, (struct report_section){.title = title});
}

static const char *keep_text(struct report *report, const char *format, va_list arguments)
{
    CLEANUP(text_release) struct text text = {0};
    text_vprintf(&text, format, arguments);
    return arena_copy_string(&report->arena, text_string(&text));
}

/* False if it is a repeat. */
static bool add_warning(struct report *report, const char *warning)
{
    VEC_EACH(earlier, &report->warnings) {
        if (strcmp(*earlier, warning) == 0)
            return false;
    }
    VEC_PUSH(&report->warnings, warning);
    return true;
}

void report_warn(struct report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_warning(report, keep_text(report, format, arguments));
    va_end(arguments);
}

void report_warn_and_lead(struct report *report, struct report_lead lead, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lead.warning = keep_text(report, format, arguments);
    va_end(arguments);
    if (add_warning(report, lead.warning))
        VEC_PUSH(&report->leads, lead);
}

void report_note(struct report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    VEC_PUSH(&report->notes, keep_text(report, format, arguments));
    va_end(arguments);
}

const char *report_amount(struct report *report, uint64_t amount)
{
    return report->unit ? arena_printf(&report->arena, "%" PRIu64 " %s", amount, report->unit)
                        : arena_printf(&report->arena, "%.3f s", units_seconds(amount));
}

static bool falls_by_default(const struct column *column)
{
    return (column->style == STYLE_SHARE || column->style == STYLE_NUMBER) &&
           !(column->flags & COLUMN_RISING);
}

struct error *report_parse_order(const struct report *report, const char *typed,
                                 struct report_order *out)
{
    bool rises = text_ends_with(typed, ":asc"), falls = text_ends_with(typed, ":desc");
    CLEANUP(memory_cleanup) char *id = memory_copy_string(typed);
    if (rises || falls)
        *strrchr(id, ':') = '\0';

    out->column = report_find_column(report, id);
    if (out->column != SIZE_MAX) {
        const struct column *column = &report->columns.items[out->column];
        out->is_descending = falls || (!rises && falls_by_default(column));
        return NULL;
    }
    CLEANUP(name_list_release) struct name_list known = name_list_for(id);
    VEC_EACH(column, &report->columns) {
        if (!(column->flags & COLUMN_TEXT_ONLY))
            name_list_add(&known, column->id);
    }
    return error_wrap(name_list_error(&known, "column"), "--sort");
}

int report_order_compare(struct report_order order, const struct cell *a, const struct cell *b)
{
    return order.is_descending ? cell_compare(b, a) : cell_compare(a, b);
}

struct ranked_row {
    struct report_row row;
    size_t position;
    const struct report_order *order;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked_row *a = left, *b = right;
    size_t column = a->order->column;
    int order = report_order_compare(*a->order, &a->row.cells[column], &b->row.cells[column]);
    return order ? order : COMPARE(a->position, b->position);
}

void report_sort(struct report *report, struct report_order order)
{
    size_t count = report->rows.count;
    CLEANUP(memory_cleanup) struct ranked_row *ranked = memory_alloc(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++)
        ranked[i] = (struct ranked_row){report->rows.items[i], i, &order};
    vec_sort(ranked, count, sizeof *ranked, compare_ranked);
    for (size_t i = 0; i < count; i++)
        report->rows.items[i] = ranked[i].row;
}

void report_add_pair(struct report *report, const char *name, struct cell value)
{
    struct cell *cells = report_add_row(report)->cells;
    cells[0] = cell_text(name);
    cells[1] = value;
}

struct report_fact *report_add_fact(struct report *report, const char *label, const char *format,
                                    ...)
{
    CLEANUP(text_release) struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return VEC_PUSH(
        &report->sections.items[report->sections.count - 1].facts,
        (struct report_fact){label, .text = arena_copy_string(&report->arena, text_string(&text))});
}
