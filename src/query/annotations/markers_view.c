/* markers_view.c: one row for each marker. */
#include "query/annotations/annotation_list.h"
#include "query/view.h"

enum {
    AT_MARKER,
    AT_DOMAIN,
    AT_SCOPE,
    AT_THREAD,
    AT_TIME_S,
    AT_ID,
    AT_TASK_ID,
    AT_TRACK,
};

static const struct column columns[] = {
    [AT_MARKER] = {"marker", "Marker", STYLE_FUNCTION, 0, "Its name"},
    [AT_DOMAIN] = {"domain", "Domain", STYLE_TEXT, 0, "The marker's domain"},
    [AT_SCOPE] = {"scope", "Scope", STYLE_TEXT, 0,
                  "What it covers: global, process, thread, task or marker"},
    [AT_THREAD] = {"thread", "Thread", STYLE_TEXT, 0, "Where it was set"},
    [AT_TIME_S] = {"time_s", "Time", STYLE_NUMBER, COLUMN_RISING | COLUMN_MOMENT,
                   "Since the target started"},
    [AT_ID] = {"id", "Id", STYLE_NUMBER, COLUMN_RISING | COLUMN_DATA_ONLY,
               "Unique among tasks, frames and markers"},
    [AT_TASK_ID] = {"task_id", "In task", STYLE_NUMBER, COLUMN_RISING | COLUMN_OPTIONAL,
                    "The id of the innermost task that was open"},
    [AT_TRACK] = {"track", "Track", STYLE_TEXT, COLUMN_OPTIONAL,
                  "The timeline that the program put it on"},
    {0},
};

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    report_add_columns(report, columns);
    const struct annotation_list_plan plan = {TABLE_MARKERS, 0, "time_s", LISTING_READING_LIMIT};
    CLEANUP(annotation_list_release) struct annotation_list list = {0};
    TRY(annotation_list_start(profile, query, plan, report, &list));

    for (struct cell *cells; (cells = annotation_list_next(&list));) {
        const struct marker_row *marker = list.scan.row;
        cells[AT_SCOPE] = cell_text(annotation_scope_name(marker->scope));
        cells[AT_TIME_S] = cell_duration(list.scan.at.where.time_ns);
        cells[AT_ID] = annotation_id_cell(list.scan.at.id);
        cells[AT_TASK_ID] = annotation_id_cell(annotation_scan_id(&list.scan, marker->task));
        listing_add(&list.listing);
    }
    return NULL;
}

const struct view markers_view = {
    .name = "markers",
    .summary = "Each marker, with its scope and time",
    .columns = columns,
    .sorts_itself = true,
    .lists_annotations = true,
    .run = run,
};
