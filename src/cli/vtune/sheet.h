/* sheet.h: a report with VTune's columns, and the ways to choose from it and write it.
 *
 * A column's id is its title. Its help, if any, is a longer name that -column and -sort-* take too.
 * COLUMN_GROUP_KEYS columns are always shown, COLUMN_FRACTION ones hold percentages, and
 * COLUMN_BESIDE_SHARES ones counts. A row with a heading starts a new paragraph. */
#pragma once

#include "base/text.h"
#include "cli/vtune/request.h"
#include "query/report.h"

struct sheet_format {
    const char *delimiter; /* NULL for text. */
    const char *margin;    /* Starts each line, or is NULL. */
};

struct error *sheet_format_read(const struct vtune_request *request, struct sheet_format *out);

void sheet_add_key(struct report *sheet, const char *title);
void sheet_add_text(struct report *sheet, const char *title);
void sheet_add_number(struct report *sheet, const char *title, const char *long_title,
                      unsigned flags);

/* Applies -sort-*, -cumulative-threshold-percent, -limit and -column. Only a list can be sorted or
 * cut by time, and its first number ranks it otherwise. */
struct error *sheet_choose(const struct vtune_request *request, bool is_list, struct report *sheet);
void sheet_append_column_names(const struct report *sheet, struct text *out);

void sheet_write(const struct report *sheet, struct sheet_format format, struct text *out);
/* One value. `flags` are those of its column. */
void sheet_append_cell(struct text *out, struct cell cell, unsigned flags,
                       struct sheet_format format);
