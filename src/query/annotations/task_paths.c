#include "query/annotations/task_paths.h"

#include <stdlib.h>

#include "base/interner.h"
#include "base/memory.h"
#include "query/annotations/task_stack_tree.h"
#include "query/trust.h"
#include "query/view.h"

/* The label of a task with no group or track is its type. The labels of the others follow. */
struct labels {
    uint32_t highest_type;
    struct interner ids;
    VEC(struct task_path) others;
};

static uint32_t label_other(struct labels *labels, const struct task_stack_row *row)
{
    const struct task_path path = {0, row->type, row->group, row->track};
    uint32_t id = interner_add(&labels->ids, &path, sizeof path);
    if (id > labels->others.count)
        VEC_PUSH(&labels->others, path);
    return labels->highest_type + id;
}

static void label_block(void *context, const struct profile_scan *block, uint32_t *labels_out)
{
    const struct task_stack_row *rows = block->rows, *end = rows + block->row_count;
    for (const struct task_stack_row *row = rows; row < end; row++)
        *labels_out++ = row->group | row->track ? label_other(context, row) : row->type;
}

static void *make(const struct profile *profile)
{
    struct task_paths *paths = MEMORY_NEW(struct task_paths);
    paths->scan = (struct profile_scan){profile, .columns = COLUMN_OF(task_stack, type) |
                                                            COLUMN_OF(task_stack, group) |
                                                            COLUMN_OF(task_stack, track)};
    struct labels labels = {.highest_type = profile_count(profile, TABLE_TASK_TYPES)};
    CLEANUP(task_stack_tree_release) struct task_stack_tree tree = {0};
    task_stack_tree_build(&paths->scan, label_block, &labels, &tree);
    paths->by_task_stack = TAKE(tree.by_task_stack);
    VEC_EACH(node, &tree.nodes) {
        struct task_path path = {.type = node->label};
        if (node->label > labels.highest_type)
            path = labels.others.items[node->label - labels.highest_type - 1];
        path.parent = node->parent;
        VEC_PUSH(&paths->list, path);
    }
    interner_release(&labels.ids);
    vec_release(&labels.others);
    return paths;
}

static void *make_with_stream(const struct profile *profile)
{
    struct task_paths *paths = MEMORY_NEW(struct task_paths);
    paths->stream = task_path_stream_create(profile, paths);
    return paths;
}

static void destroy(void *value)
{
    struct task_paths *paths = value;
    vec_release(&paths->list);
    free(paths->by_task_stack);
    task_path_stream_destroy(paths->stream);
    profile_scan_release(&paths->scan);
    free(paths);
}

void task_paths_prepare(const struct profile *profile)
{
    profile_derived(profile, make, destroy);
}

const struct task_paths *task_paths_for(const struct profile *profile, const struct query *query,
                                        struct report *report)
{
    if (query->view->lists_annotations) {
        struct task_paths *none = ARENA_ARRAY(&report->arena, struct task_paths, 1);
        none->list.items = ARENA_ARRAY(&report->arena, struct task_path, none->list.count = 1);
        return none;
    }
    const struct task_paths *paths =
        profile_derived(profile, query->saves_memory ? make_with_stream : make, destroy);
    trust_warn_of_damage(&paths->scan, report);
    return paths;
}
