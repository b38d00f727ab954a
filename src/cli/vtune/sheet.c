/* sheet.c: the columns and rows of a sheet. */
#include "cli/vtune/sheet.h"

#include <stdlib.h>
#include <string.h>

#include "query/name_list.h"

void sheet_add_key(struct report *sheet, const char *title)
{
    VEC_PUSH(&sheet->columns, (struct column){.id = title, .flags = COLUMN_GROUP_KEYS});
}

void sheet_add_text(struct report *sheet, const char *title)
{
    VEC_PUSH(&sheet->columns, (struct column){.id = title});
}

void sheet_add_number(struct report *sheet, const char *title, const char *long_title,
                      unsigned flags)
{
    VEC_PUSH(&sheet->columns, (struct column){title, NULL, STYLE_NUMBER, flags, long_title});
}

static const char *long_title(const struct column *column)
{
    return column->help ? column->help : column->id;
}

void sheet_append_column_names(const struct report *sheet, struct text *out)
{
    VEC_EACH(column, &sheet->columns)
        text_printf(out, "%s\n", long_title(column));
}

static bool has_part(const struct column *column, const char *part)
{
    return text_contains_ignoring_case(long_title(column), part);
}

static struct error *unknown_column(const struct report *sheet, const char *typed)
{
    CLEANUP(name_list_release) struct name_list known = name_list_for(typed);
    VEC_EACH(column, &sheet->columns)
        name_list_add(&known, long_title(column));
    return name_list_error(&known, "column");
}

/* A whole title goes before a part of one. */
static struct error *find_column(const struct report *sheet, const char *typed, size_t *out)
{
    *out = report_find_column(sheet, typed);
    for (size_t i = 0; *out == SIZE_MAX && i < sheet->columns.count; i++) {
        if (has_part(&sheet->columns.items[i], typed))
            *out = i;
    }
    return *out == SIZE_MAX ? unknown_column(sheet, typed) : NULL;
}

static size_t first_number(const struct report *sheet)
{
    size_t i = 0;
    while (i + 1 < sheet->columns.count && sheet->columns.items[i].style != STYLE_NUMBER)
        i++;
    return i;
}

/* Sorts are stable, so the least important column goes first. */
static struct error *sort_by(struct report *sheet, const char *list, bool is_descending)
{
    CLEANUP(vtune_words_release) struct vtune_words names = {0};
    vtune_words_split(&names, list, &sheet->arena);
    for (size_t i = names.list.count; i-- > 0;) {
        struct report_order order = {.is_descending = is_descending};
        TRY(find_column(sheet, names.list.items[i], &order.column));
        report_sort(sheet, order);
    }
    return NULL;
}

static struct error *cut_by_share(struct report *sheet, const char *typed)
{
    char *end = NULL;
    double percent = strtod(typed, &end), whole = 0, sum = 0;
    if (end == typed || *end || !(percent >= 0 && percent <= 100))
        return error_new(ERROR_USAGE,
                         "-cumulative-threshold-percent takes a number from 0 to 100, not '%s'",
                         typed);
    size_t column = first_number(sheet), count = 0;
    VEC_EACH(row, &sheet->rows)
        whole += (double)row->cells[column].integer;
    while (count < sheet->rows.count && 100 * sum < percent * whole)
        sum += (double)sheet->rows.items[count++].cells[column].integer;
    sheet->rows.count = count;
    return NULL;
}

static struct error *arrange_list(const struct vtune_request *request, struct report *sheet)
{
    const struct arguments *arguments = &request->arguments;
    report_sort(sheet, (struct report_order){first_number(sheet), .is_descending = true});
    if (vtune_value(request, "cumulative-threshold-percent"))
        TRY(cut_by_share(sheet, vtune_value(request, "cumulative-threshold-percent")));
    for (size_t i = arguments->options.count; i-- > 0;) {
        const struct argument *given = &arguments->options.items[i];
        if (text_starts_with(given->option->name, "sort-"))
            TRY_CONTEXT(sort_by(sheet, given->value, text_ends_with(given->option->name, "desc")),
                        "-%s", given->option->name);
    }
    return NULL;
}

/* A column that is left out becomes COLUMN_DATA_ONLY. */
static struct error *choose_columns(struct report *sheet, const char *list)
{
    CLEANUP(vtune_words_release) struct vtune_words parts = {0};
    vtune_words_split(&parts, list, &sheet->arena);
    VEC_EACH(column, &sheet->columns)
        column->flags |= column->flags & COLUMN_GROUP_KEYS ? 0 : COLUMN_DATA_ONLY;
    VEC_EACH(part, &parts.list) {
        TRY(find_column(sheet, *part, &(size_t){0}));
        VEC_EACH(column, &sheet->columns) {
            if (has_part(column, *part))
                column->flags &= ~(unsigned)COLUMN_DATA_ONLY;
        }
    }
    return NULL;
}

struct error *sheet_choose(const struct vtune_request *request, bool is_list, struct report *sheet)
{
    if (is_list)
        TRY(arrange_list(request, sheet));
    uint64_t limit = UINT64_MAX;
    if (vtune_value(request, "limit"))
        TRY(option_parse_count("limit", vtune_value(request, "limit"), 0, UINT32_MAX, &limit));
    sheet->rows.count = (size_t)MIN(sheet->rows.count, limit);
    const char *columns = arguments_join(&request->arguments, "column", request->arena);
    if (columns)
        TRY_CONTEXT(choose_columns(sheet, columns), "-column");
    return NULL;
}
