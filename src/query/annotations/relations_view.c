/* relations_view.c: one row for each relation, and for each parent or group that a task named. */
#include "query/annotations/annotation_list.h"
#include "query/view.h"

enum {
    AT_HEAD,
    AT_TAIL,
    AT_HEAD_ID,
    AT_TAIL_ID,
    AT_RELATION,
    AT_TIME_S,
};

static const struct column columns[] = {
    [AT_HEAD] = {"head", "Head", STYLE_TEXT, COLUMN_DATA_ONLY, "Read a row as: HEAD RELATION TAIL"},
    [AT_TAIL] = {"tail", "Tail", STYLE_TEXT, COLUMN_DATA_ONLY,
                 "Empty if no instance began with that id"},
    [AT_HEAD_ID] = {"head_id", "Head id", STYLE_NUMBER, COLUMN_RISING | COLUMN_DATA_ONLY,
                    "As in the instances view"},
    [AT_TAIL_ID] = {"tail_id", "Tail id", STYLE_NUMBER, COLUMN_RISING | COLUMN_DATA_ONLY,
                    "Likewise"},
    [AT_RELATION] = {"relation", "Relation", STYLE_TEXT, COLUMN_DATA_ONLY,
                     "As ITT spells it. A parent id or a task group is is_child_of"},
    [AT_TIME_S] = {"time_s", "Time", STYLE_NUMBER, COLUMN_RISING | COLUMN_MOMENT,
                   "Since the target started"},
    {0},
};

/* Text shows the same cells in the order of a sentence. */
static const size_t sentence[] = {AT_HEAD, AT_HEAD_ID, AT_RELATION, AT_TAIL, AT_TAIL_ID};

static void add_columns(struct report *report)
{
    report_add_columns(report, columns);
    for (size_t i = 0; i < COUNT_OF(sentence); i++)
        VEC_PUSH(&report->columns, columns[sentence[i]])->flags = COLUMN_TEXT_ONLY;
}

static struct cell name_of(struct annotation_scan *scan, uint64_t id)
{
    return instance_name(scan->blocks.profile, &scan->types, annotation_scan_find(scan, id),
                         &scan->report->arena);
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    add_columns(report);
    const struct annotation_list_plan plan = {TABLE_RELATIONS, SCAN_WITH_INDEX, "time_s",
                                              LISTING_READING_LIMIT};
    CLEANUP(annotation_list_release) struct annotation_list list = {0};
    TRY(annotation_list_start(profile, query, plan, report, &list));

    struct annotation_scan *scan = &list.scan;
    for (struct cell *cells; (cells = annotation_list_next(&list));) {
        const struct relation_row *row = scan->row;
        cells[AT_HEAD] = scan->at.lineage
                             ? cell_text(task_types_name(&scan->types, scan->at.lineage))
                             : name_of(scan, row->head);
        cells[AT_TAIL] = name_of(scan, row->tail);
        cells[AT_HEAD_ID] = annotation_id_cell(scan->at.id);
        cells[AT_TAIL_ID] = annotation_id_cell(annotation_scan_id(scan, row->tail));
        cells[AT_RELATION] = cell_text(annotation_relation_name(row->kind));
        cells[AT_TIME_S] = cell_duration(scan->at.where.time_ns);
        for (size_t i = 0; i < COUNT_OF(sentence); i++)
            cells[AT_TIME_S + 1 + i] = cells[sentence[i]];
        listing_add(&list.listing);
    }
    return NULL;
}

const struct view relations_view = {
    .name = "relations",
    .summary = "How tasks depend on and belong to each other",
    .columns = columns,
    .sorts_itself = true,
    .lists_annotations = true,
    .run = run,
};
