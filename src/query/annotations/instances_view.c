/* instances_view.c: one row for each task, with its metadata. */
#include "base/key_sort.h"
#include "query/annotations/annotation_list.h"
#include "query/annotations/task_metadata.h"
#include "query/annotations/task_picks.h"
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

static void add_metadata_columns(const struct profile *profile, struct report *report)
{
    CLEANUP(task_metadata_release) struct task_metadata metadata;
    task_metadata_load(profile, NULL, &(struct id_map){0}, report, &metadata);
    size_t key_count = metadata.keys.count - 1;
    for (size_t key = 1; key <= MIN(key_count, METADATA_COLUMN_LIMIT); key++) {
        const char *name = metadata.keys.items[key];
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

/* A task that may be among those shown. */
struct leader {
    uint64_t key; /* The least comes first. */
    uint64_t place;
};

struct instances {
    struct task_metadata metadata;
    struct annotation_list list;
    VEC(struct leader) leaders;
    uint64_t last_key; /* No task with a higher one is shown. */
};

static void instances_release(struct instances *instances)
{
    annotation_list_release(&instances->list);
    task_metadata_release(&instances->metadata);
    vec_release(&instances->leaders);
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

static void add_task(void *context, const struct profile_scan *block, const struct task_row *task,
                     uint64_t tag)
{
    (void)tag;
    struct instances *instances = context;
    /* No cell depends on the task's parents. */
    annotation_scan_move_to_task(&instances->list.scan, block->part, task, 0);
    add_current(instances, annotation_list_fill(&instances->list));
}

static void add_block(void *instances, const struct pass_block *block, const uint32_t *classes)
{
    for (size_t i = 0; i < block->scan->row_count; i++) {
        if (classes[i])
            add_task(instances, block->scan, (const struct task_row *)block->scan->rows + i, 0);
    }
}

static void keep_leaders(struct instances *instances)
{
    VEC_SORT_BY_KEY(&instances->leaders);
    instances->leaders.count = MIN(instances->leaders.count, instances->list.listing.limit);
}

static void rank_block(void *context, const struct pass_block *block, const uint32_t *classes)
{
    struct instances *instances = context;
    const struct listing *listing = &instances->list.listing;
    const size_t column = listing->order.column;
    const uint64_t flip = listing->order.is_descending ? UINT64_MAX : 0;
    const struct task_row *tasks = block->scan->rows;
    for (size_t i = 0, count = block->scan->row_count; i < count; i++) {
        if (!classes[i])
            continue;
        show_if_unended(&tasks[i], listing->report);
        uint64_t key = flip ^ (column == AT_DURATION_S ? tasks[i].duration_ns
                               : column == AT_SELF_S
                                   ? task_self_ns(&tasks[i])
                                   : profile_part_time(block->scan->part, tasks[i].start_ns));
        if (key <= instances->last_key)
            VEC_PUSH(&instances->leaders, (struct leader){key, task_place(block, i)});
    }
    if (instances->leaders.count / 2 > listing->limit) {
        keep_leaders(instances);
        instances->last_key = instances->leaders.items[listing->limit].key;
    }
}

static void note_id(void *ids, const struct profile_scan *block, const struct task_row *task,
                    uint64_t tag)
{
    (void)tag;
    id_map_intern(ids, annotation_id(block->profile, block->part, task->id));
}

/* In the usual orders, a few columns tell which tasks are shown, and only their blocks are read
 * whole. */
static void add_by_rank(struct instances *instances, column_set ranked)
{
    struct annotation_scan *scan = &instances->list.scan;
    instances->last_key = UINT64_MAX;
    task_walk_run(scan, (struct task_classifier){0},
                  (struct task_taker){rank_block, instances, ranked | COLUMN_OF(task, flags)});
    keep_leaders(instances);
    CLEANUP(vec_release) task_picks picks = {0};
    VEC_EACH(leader, &instances->leaders)
        VEC_PUSH(&picks, (struct task_pick){.place = leader->place});
    CLEANUP(id_map_release) struct id_map ids = {0};
    task_picks_read(scan, &picks, COLUMN_OF(task, id), note_id, &ids);
    task_metadata_load(scan->blocks.profile, NULL, &ids, scan->report, &instances->metadata);
    task_picks_read(scan, &picks, EVERY_COLUMN, add_task, instances);
    instances->list.listing.offered_count = scan->kept_count;
}

/* 0 unless the order is one of those. */
static column_set find_ranked_columns(size_t order)
{
    return order == AT_START_S      ? COLUMN_OF(task, start_ns)
           : order == AT_DURATION_S ? COLUMN_OF(task, duration_ns)
           : order == AT_SELF_S     ? COLUMN_OF(task, duration_ns) | COLUMN_OF(task, nested_ns)
                                    : 0;
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(instances_release) struct instances instances = {0};
    struct annotation_list *list = &instances.list;
    report_add_columns(report, columns);
    add_metadata_columns(profile, report);
    const struct annotation_list_plan plan = {
        TABLE_TASKS, 0, query->is_for_reading ? "duration_s" : "start_s", READING_LIMIT};
    TRY(annotation_list_start(profile, query, plan, report, list));

    column_set ranked = find_ranked_columns(list->listing.order.column);
    if (ranked && list->listing.limit != UINT64_MAX) {
        add_by_rank(&instances, ranked);
        annotation_list_finish(list);
        return NULL;
    }
    task_metadata_load(profile, NULL, NULL, report, &instances.metadata);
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
