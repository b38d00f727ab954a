/* comparison_reports.c: hotspots and top-down for two results, from `diff`. */
#include "cli/vtune/reports.h"
#include "query/diff/diff.h"
#include "query/view.h"

/* Unlike ours, VTune's difference is the first less the second. */
void vtune_comparison_fill(struct cell *cells, struct cell first, struct cell second)
{
    cells[0] = cells[2] = first;
    cells[1] = second;
    cells[2].integer -= second.integer;
}

void vtune_comparison_add_columns(struct report *sheet, const char *metric, bool has_self)
{
    static const char *const prefixes[] = {"Result 1:", "Result 2:", "Difference:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const char *title = arena_printf(&sheet->arena, "%s%s", prefixes[i], metric);
        sheet_add_number(sheet, title,
                         has_self ? arena_printf(&sheet->arena, "%s:Self", title) : NULL, 0);
    }
}

/* After the keys and the numbers' columns. */
static struct error *add_rows(struct reporter *reporter, const struct row_layout *layout,
                              const struct view *view, size_t first_number, struct report *sheet)
{
    struct query query = reporter_query(reporter, view, layout->group_by);
    CLEANUP(report_cleanup) struct report *diff = NULL;
    TRY(diff_run(&reporter->runs, &query, &diff));
    reporter_take_warnings(reporter, diff);
    VEC_EACH(from, &diff->rows) {
        struct report_row *row = report_add_row(sheet);
        row->depth = diff->is_tree ? from->depth + 1 : 0;
        row_layout_fill(layout, diff, from, sheet, row->cells);
        vtune_comparison_fill(row->cells + first_number, report_cell(diff, from, "before_s"),
                              report_cell(diff, from, "after_s"));
    }
    return NULL;
}

struct error *vtune_compare_hotspots(struct reporter *reporter, const char *grouping,
                                     struct report *sheet)
{
    CLEANUP(row_layout_release) struct row_layout layout = {0};
    TRY(row_layout_make(grouping, NULL, &sheet->arena, &layout));
    VEC_EACH(detail, &layout.details) { /* Ids differ from run to run. */
        if (detail->form != FORM_ID)
            VEC_PUSH(&layout.keys, *detail);
    }
    layout.details.count = 0;
    bool times_tasks = layout.keys.count == 1 && row_layout_has_key(&layout, "task");
    row_layout_add_keys(&layout, sheet);
    vtune_comparison_add_columns(sheet, times_tasks ? "Task Time" : "CPU Time", true);
    return add_rows(reporter, &layout, times_tasks ? &tasks_view : &hotspots_view,
                    layout.keys.count, sheet);
}

struct error *vtune_compare_top_down(struct reporter *reporter, const char *grouping,
                                     struct report *sheet)
{
    CLEANUP(row_layout_release) struct row_layout layout = {0};
    TRY(row_layout_make(grouping, NULL, &sheet->arena, &layout));
    sheet_add_key(sheet, "Function Stack");
    vtune_comparison_add_columns(sheet, "CPU Time:Total", false);
    row_layout_add_details(&layout, sheet);
    struct cell *total = report_add_row(sheet)->cells;
    row_layout_fill(&layout, NULL, NULL, sheet, total);
    total[0] = cell_text("Total");
    TRY(add_rows(reporter, &layout, &top_down_view, 1, sheet));
    VEC_EACH(row, &sheet->rows) {
        if (row->depth == 1)
            vtune_comparison_fill(total + 1,
                                  cell_duration(total[1].integer + row->cells[1].integer),
                                  cell_duration(total[2].integer + row->cells[2].integer));
    }
    return NULL;
}
