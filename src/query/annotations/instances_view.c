/* instances_view.c: one row for each task, with its metadata. */
#include "query/annotations/annotation_list.h"
#include "query/annotations/task_metadata.h"
#include "query/annotations/task_walk.h"
#include "query/view.h"

enum {
    READING_LIMIT = 50,
    METADATA_COLUMN_LIMIT = 256
};

enum {
    AT_ID,
    AT_TASK,
    AT_PARENT_ID,
    AT_GROUP,
    AT_THREAD,
    AT_START_S,
    AT_DURATION_S,
    AT_SELF_S,
    AT_DOMAIN,
    AT_KIND,
    AT_TRACK,
    AT_FIBER,
    AT_ENDED,
};

static const struct column columns[] = {
    [AT_ID] = {"id", "Id", STYLE_NUMBER, COLUMN_RISING, "Unique among tasks, frames and markers"},
    [AT_TASK] = {"task", "Task", STYLE_FUNCTION, 0, "Its name"},
    [AT_PARENT_ID] = {"parent_id", "Parent", STYLE_NUMBER, COLUMN_RISING | COLUMN_OPTIONAL,
                      "The parent that it named, or else the task around it"},
    [AT_GROUP] = {"group", "Group", STYLE_TEXT, COLUMN_OPTIONAL, "The nearest task group"},
    [AT_THREAD] = {"thread", "Thread", STYLE_TEXT, 0, "Where it began"},
    [AT_START_S] = {"start_s", "Start", STYLE_NUMBER, COLUMN_RISING | COLUMN_MOMENT,
                    "Since the target started"},
    [AT_DURATION_S] = {"duration_s", "Duration", STYLE_NUMBER, 0, "From its begin to its end"},
    [AT_SELF_S] = {"self_s", "Self", STYLE_NUMBER, COLUMN_OPTIONAL,
                   "The same, without the tasks nested in it"},
    [AT_DOMAIN] = {"domain", "Domain", STYLE_TEXT, COLUMN_DATA_ONLY, "Empty for an event"},
    [AT_KIND] = {"kind", "Kind", STYLE_TEXT, COLUMN_DATA_ONLY, "task, event or region"},
    [AT_TRACK] = {"track", "Track", STYLE_TEXT, COLUMN_OPTIONAL,
                  "The timeline that the program put it on"},
    [AT_FIBER] = {"fiber", "Fiber", STYLE_TEXT, COLUMN_OPTIONAL, "The fiber that it ran on"},
    [AT_ENDED] = {"ended", "Ended", STYLE_TEXT, COLUMN_DATA_ONLY,
                  "yes or no. A column meta.NAME follows for each key of metadata"},
    {0},
};

static void add_metadata_columns(const struct task_metadata *metadata, struct report *report)
{
    size_t key_count = metadata->keys.count - 1;
    for (size_t key = 1; key <= MIN(key_count, METADATA_COLUMN_LIMIT); key++) {
        const char *name = metadata->keys.items[key];
        VEC_PUSH(&report->columns,
                 (struct column){.id = arena_printf(&report->arena, "meta.%s", name),
                                 .title = name,
                                 .flags = COLUMN_OPTIONAL | COLUMN_KEPT_LONGER});
    }
    if (key_count > METADATA_COLUMN_LIMIT)
        report_warn(report,
                    "Only the first %d of %zu keys of metadata have a column; 'hotspur report "
                    "metadata' lists all.",
                    METADATA_COLUMN_LIMIT, key_count);
}

/* A key's latest value counts. */
static void fill_metadata(struct task_metadata *metadata, uint64_t id, struct cell *cells)
{
    for (const struct metadata_entry *entry = task_metadata_latest(metadata, id); entry->key;
         entry = &metadata->entries.items[entry->earlier]) {
        if (entry->key <= METADATA_COLUMN_LIMIT && cells[AT_ENDED + entry->key].type == CELL_EMPTY)
            cells[AT_ENDED + entry->key] = metadata->values.items[entry->value];
    }
}

struct instances {
    struct task_metadata metadata;
    struct annotation_list list;
};

static void instances_release(struct instances *instances)
{
    annotation_list_release(&instances->list);
    task_metadata_release(&instances->metadata);
}

static void show_if_unended(const struct task_row *task, struct report *report)
{
    if (task->flags & TASK_UNENDED)
        report->columns.items[AT_ENDED].flags = 0;
}

static void add_current(struct instances *instances, struct cell *cells)
{
    struct annotation_list *list = &instances->list;
    const struct task_row *task = list->scan.row;
    cells[AT_ID] = annotation_id_cell(list->scan.at.id);
    cells[AT_PARENT_ID] = annotation_id_cell(annotation_scan_id(&list->scan, task->parent));
    cells[AT_START_S] = cell_duration(list->scan.at.where.time_ns);
    cells[AT_DURATION_S] = cell_duration(task->duration_ns);
    cells[AT_SELF_S] = cell_duration(task_self_ns(task));
    cells[AT_ENDED] = cell_text(task->flags & TASK_UNENDED ? "no" : "yes");
    fill_metadata(&instances->metadata, list->scan.at.id, cells);
    listing_add(&list->listing);
    show_if_unended(task, list->listing.report);
}

/* In the usual orders, the task's own row tells that. */
static bool may_show(const struct listing *listing, const struct profile_part *part,
                     const struct task_row *task)
{
    size_t column = listing->order.column;
    if (column != AT_START_S && column != AT_DURATION_S && column != AT_SELF_S)
        return true;
    const struct cell place =
        cell_duration(column == AT_START_S      ? profile_part_time(part, task->start_ns)
                      : column == AT_DURATION_S ? task->duration_ns
                                                : task_self_ns(task));
    return listing_may_show(listing, &place);
}

static void add_block(void *context, const struct profile_scan *block, const uint32_t *classes)
{
    struct instances *instances = context;
    struct annotation_list *list = &instances->list;
    const struct task_row *tasks = block->rows;
    for (size_t i = 0; i < block->row_count; i++) {
        if (!classes[i])
            continue;
        if (may_show(&list->listing, block->part, &tasks[i])) {
            annotation_scan_offer(&list->scan, block->part, &tasks[i]);
            add_current(instances, annotation_list_fill(list));
        } else {
            list->listing.offered_count++;
            show_if_unended(&tasks[i], list->listing.report);
        }
    }
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(instances_release) struct instances instances = {0};
    struct annotation_list *list = &instances.list;
    task_metadata_load(profile, NULL, report, &instances.metadata);
    report_add_columns(report, columns);
    add_metadata_columns(&instances.metadata, report);
    const struct annotation_list_plan plan = {
        TABLE_TASKS, 0, query->is_for_reading ? "duration_s" : "start_s", READING_LIMIT};
    TRY(annotation_list_start(profile, query, plan, report, list));

    /* Without a limit, rows are written as they come. That stays on the caller's thread, which a
     * closed pipe can end. */
    if (list->listing.limit == UINT64_MAX) {
        for (struct cell *cells; (cells = annotation_list_next(list));)
            add_current(&instances, cells);
        return NULL;
    }
    task_walk_run(&list->scan, (struct task_classifier){0},
                  (struct task_taker){add_block, &instances, EVERY_COLUMN});
    annotation_list_finish(list);
    return NULL;
}

const struct view instances_view = {
    .name = "instances",
    .summary = "Each task that ran; as text, the slowest first",
    .columns = columns,
    .sorts_itself = true,
    .lists_annotations = true,
    .run = run,
};
