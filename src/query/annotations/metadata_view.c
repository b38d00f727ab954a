/* metadata_view.c: one row for each value that the program attached to something. */
#include <inttypes.h>

#include "query/annotations/annotation_list.h"
#include "query/annotations/task_metadata.h"
#include "query/view.h"

enum {
    AT_OWNER,
    AT_OWNER_ID,
    AT_KEY,
    AT_VALUE,
    AT_SCOPE,
    AT_DOMAIN,
    AT_TIME_S,
};

static const struct column columns[] = {
    [AT_OWNER] = {"owner", "Owner", STYLE_TEXT, 0,
                  "The name of the task, or of whatever else has it"},
    [AT_OWNER_ID] = {"owner_id", "Id", STYLE_NUMBER, COLUMN_RISING,
                     "The owner's id, as in the other views; or a thread's or process's"},
    [AT_KEY] = {"key", "Key", STYLE_TEXT, 0, "For formatted metadata, the format"},
    [AT_VALUE] = {"value", "Value", STYLE_CODE, 0,
                  "A number or text; an array is its numbers, joined by commas"},
    [AT_SCOPE] = {"scope", "Scope", STYLE_TEXT, COLUMN_OPTIONAL,
                  "What the owner is: task, thread, process, global and so on"},
    [AT_DOMAIN] = {"domain", "Domain", STYLE_TEXT, COLUMN_DATA_ONLY,
                   "The domain that it was added in"},
    [AT_TIME_S] = {"time_s", "Time", STYLE_NUMBER, COLUMN_RISING | COLUMN_MOMENT | COLUMN_OPTIONAL,
                   "Since the target started"},
    {0},
};

/* The row that the owner's id names in the scan's part. That id is untrusted. */
static const void *owner_row(const struct annotation_scan *scan, enum table table, uint64_t owner)
{
    const struct profile_part *part = scan->blocks.part;
    bool exists = owner && owner <= store_reader_count(part->reader, table);
    size_t id = exists ? owner + part->id_bases[table] : 0;
    return (const char *)profile_rows(scan->blocks.profile, table) +
           id * schema_tables[table].row_bytes;
}

static void fill_owner(struct annotation_scan *scan, struct cell *cells)
{
    const struct profile *profile = scan->blocks.profile;
    const struct metadata_row *row = scan->row;
    if (row->scope == SCOPE_TASK) {
        const struct instance *owner = annotation_scan_find(scan, row->owner);
        cells[AT_OWNER] = instance_name(profile, &scan->types, owner, &scan->report->arena);
        cells[AT_OWNER_ID] = annotation_id_cell(scan->at.id);
        if (owner->table == TABLE_FRAMES || owner->table == TABLE_MARKERS)
            cells[AT_SCOPE] = cell_text(owner->table == TABLE_FRAMES ? "frame" : "marker");
    } else if (row->scope == SCOPE_THREAD) {
        const struct thread_row *thread = owner_row(scan, TABLE_THREADS, row->owner);
        cells[AT_OWNER] = cell_text(thread->name);
        cells[AT_OWNER_ID] = annotation_id_cell(thread->tid);
    } else if (row->scope == SCOPE_PROCESS) {
        const struct process_row *process = owner_row(scan, TABLE_PROCESSES, row->owner);
        cells[AT_OWNER] = cell_text(process->name);
        cells[AT_OWNER_ID] = annotation_id_cell(process->pid);
    } else if (row->scope == SCOPE_TRACK) {
        const struct track_row *track = owner_row(scan, TABLE_TRACKS, row->owner);
        cells[AT_OWNER] = cell_text(annotation_name(profile, track->name));
    } else if (row->scope == SCOPE_COUNTER) {
        const struct counter_row *counter = owner_row(scan, TABLE_COUNTERS, row->owner);
        cells[AT_OWNER] = cell_text(annotation_name(profile, counter->name));
    } else if (row->scope == SCOPE_SYNC_OBJECT) {
        cells[AT_OWNER] = cell_text(arena_printf(&scan->report->arena, "0x%" PRIx64, row->owner));
    } else {
        cells[AT_OWNER] = cell_text("[global]");
    }
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    report_add_columns(report, columns);
    const struct annotation_list_plan plan = {TABLE_METADATA, SCAN_WITH_INDEX, "time_s",
                                              LISTING_READING_LIMIT};
    CLEANUP(annotation_list_release) struct annotation_list list = {0};
    TRY(annotation_list_start(profile, query, plan, report, &list));

    for (struct cell *cells; (cells = annotation_list_next(&list));) {
        const struct metadata_row *row = list.scan.row;
        bool is_text = row->type == VALUE_TEXT;
        cells[AT_KEY] = cell_text(annotation_name(profile, row->key));
        cells[AT_VALUE] =
            is_text ? cell_text(row->text) : number_cell(row->type, row->number, &report->arena);
        cells[AT_SCOPE] = cell_text(annotation_scope_name(row->scope));
        cells[AT_TIME_S] = cell_duration(list.scan.at.where.time_ns);
        fill_owner(&list.scan, cells);
        struct report_row *added = listing_add(&list.listing);
        if (added && is_text) /* The block's text does not outlive the block. */
            added->cells[AT_VALUE].text = arena_copy_string(&report->arena, row->text);
    }
    return NULL;
}

const struct view metadata_view = {
    .name = "metadata",
    .summary = "The values that the program attached to tasks, threads and more",
    .columns = columns,
    .sorts_itself = true,
    .lists_annotations = true,
    .run = run,
};
