/* count_columns.h: the columns that show events, and what is derived from them. */
#pragma once

#include "analysis/event_ratios.h"
#include "query/events/event_list.h"

/* How the warning of empty columns in seconds begins. */
#define COUNT_COLUMNS_NO_CLOCK "No clock was sampled, so the columns in seconds"

/* Whether the event gets columns: it is not CPU time, nor one of perf's that never counts. */
bool count_columns_show(const struct event_list *list, size_t place);
/* Its id is the event's name, unless the report has such a column. The title of an event that
 * skids starts with a tilde. */
struct column count_column(const struct listed_event *event, bool is_total, struct report *report);
/* The place of the column that count_column() made, or SIZE_MAX. */
size_t count_column_find(const struct report *report, const char *event, bool is_total);
/* Explains the tilde, and warns of estimates. */
void count_columns_explain(const struct event_list *list, struct report *report);

const struct event_ratio *count_columns_ratios(const struct event_list *list, struct arena *arena);
struct column ratio_column(const struct event_ratio *ratio);
/* Rounded to what a sampled count can tell. Empty for NAN. */
struct cell ratio_cell(double value);
