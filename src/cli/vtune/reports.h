/* reports.h: VTune's reports, each put together from our own views. */
#pragma once

#include "cli/vtune/row_layout.h"
#include "cli/vtune/sheet.h"
#include "query/diff/runs.h"

struct reporter {
    const struct vtune_request *request;
    struct runs runs;              /* One result, or two to compare. */
    const struct profile *profile; /* The first. */
    struct query query;            /* Filters and modes. */
    bool lacks_clock;
    struct sheet_format format;
    struct report *sheet; /* Gathers the warnings too. */
};

/* Runs one of our views under the filters. `query` is a changed copy of the reporter's. */
struct error *reporter_ask(struct reporter *reporter, const struct profile *profile,
                           const struct query *query, struct report **out);
void reporter_take_warnings(struct reporter *reporter, const struct report *from);

static inline struct query reporter_query(const struct reporter *reporter, const struct view *view,
                                          const char *group_by)
{
    struct query query = reporter->query;
    query.view = view;
    query.group_by = group_by;
    return query;
}

/* The column must be there. */
static inline struct cell report_cell(const struct report *report, const struct report_row *row,
                                      const char *column)
{
    return row->cells[report_find_column(report, column)];
}

/* Each fills `sheet`, which is empty. */
struct error *vtune_hotspots(struct reporter *reporter, const char *grouping, struct report *sheet);
struct error *vtune_hw_events(struct reporter *reporter, const char *grouping,
                              struct report *sheet);
struct error *vtune_source_object(struct reporter *reporter, const char *grouping,
                                  struct report *sheet);
struct error *vtune_top_down(struct reporter *reporter, const char *grouping, struct report *sheet);
struct error *vtune_callstacks(struct reporter *reporter, const char *grouping,
                               struct report *sheet);
struct error *vtune_gprof_cc(struct reporter *reporter, const char *grouping, struct report *sheet);
struct error *vtune_timeline(struct reporter *reporter, const char *grouping, struct report *sheet);
struct error *vtune_compare_hotspots(struct reporter *reporter, const char *grouping,
                                     struct report *sheet);
struct error *vtune_compare_top_down(struct reporter *reporter, const char *grouping,
                                     struct report *sheet);
struct error *vtune_compare_summary(struct reporter *reporter, const char *grouping,
                                    struct report *sheet);

/* The three columns of a comparison, and their cells. `has_self` adds :Self to their long titles.
 */
void vtune_comparison_add_columns(struct report *sheet, const char *metric, bool has_self);
void vtune_comparison_fill(struct cell *cells, struct cell first, struct cell second);

/* This one is no single table. */
struct error *vtune_summary(struct reporter *reporter, struct text *out);
