/* frames_view.c: one row for each frame. */
#include "query/annotations/annotation_list.h"
#include "query/annotations/frame_statistics.h"
#include "query/view.h"

enum {
    AT_DOMAIN,
    AT_FRAME,
    AT_START_S,
    AT_DURATION_S,
    AT_PROCESS,
    AT_ID,
    AT_ENDED,
};

static const struct column columns[] = {
    [AT_DOMAIN] = {"domain", "Domain", STYLE_TEXT, 0, "Each domain numbers its own frames"},
    [AT_FRAME] = {"frame", "Frame", STYLE_NUMBER, COLUMN_RISING, "From 1, in each process"},
    [AT_START_S] = {"start_s", "Start", STYLE_NUMBER, COLUMN_RISING | COLUMN_MOMENT,
                    "Since the target started"},
    [AT_DURATION_S] = {"duration_s", "Duration", STYLE_NUMBER, 0, "From its begin to its end"},
    [AT_PROCESS] = {"process", "Process", STYLE_TEXT, COLUMN_DATA_ONLY,
                    "A frame covers all of its threads"},
    [AT_ID] = {"id", "Id", STYLE_NUMBER, COLUMN_RISING | COLUMN_DATA_ONLY,
               "Unique among tasks, frames and markers"},
    [AT_ENDED] = {"ended", "Ended", STYLE_TEXT, COLUMN_DATA_ONLY, "yes or no"},
    {0},
};

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    report_add_columns(report, columns);
    const struct annotation_list_plan plan = {TABLE_FRAMES, 0, "start_s", LISTING_READING_LIMIT};
    CLEANUP(annotation_list_release) struct annotation_list list = {0};
    TRY(annotation_list_start(profile, query, plan, report, &list));

    CLEANUP(frame_statistics_release) struct frame_statistics statistics = {0};
    uint32_t first_process = 0;
    for (struct cell *cells; (cells = annotation_list_next(&list));) {
        const struct frame_row *frame = list.scan.row;
        bool is_unended = frame->flags & TASK_UNENDED;
        cells[AT_START_S] = cell_duration(list.scan.at.where.time_ns);
        cells[AT_DURATION_S] = cell_duration(frame->duration_ns);
        cells[AT_ID] = annotation_id_cell(list.scan.at.id);
        cells[AT_ENDED] = cell_text(is_unended ? "no" : "yes");
        listing_add(&list.listing);
        frame_statistics_add(&statistics, profile, frame);
        first_process = first_process ? first_process : frame->process;
        if (frame->process != first_process)
            report->columns.items[AT_PROCESS].flags = 0;
        if (is_unended)
            report->columns.items[AT_ENDED].flags = 0;
    }
    if (query->is_for_reading)
        frame_statistics_tell(&statistics, "By domain", SIZE_MAX, report);
    return NULL;
}

const struct view frames_view = {
    .name = "frames",
    .summary = "Each frame, with its start and duration",
    .columns = columns,
    .sorts_itself = true,
    .lists_annotations = true,
    .run = run,
};
