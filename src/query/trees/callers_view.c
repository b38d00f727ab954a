/* callers_view.c: one function, with the lines that call it and those on which it calls others. */
#include "base/memory.h"
#include "query/function_set.h"
#include "query/small_rows.h"
#include "query/trees/call_tree.h"
#include "query/view.h"

static const struct column columns[] = {
    {"role", "Role", STYLE_TEXT, COLUMN_DATA_ONLY, "caller, self or callee"},
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"total_s", "Total", STYLE_SHARE, COLUMN_BAR, "CPU time under this call"},
    {0},
};

enum role {
    ROLE_CALLER,
    ROLE_SELF,
    ROLE_CALLEE,
    ROLE_COUNT
};

static const struct {
    const char *name, *heading;
} roles[ROLE_COUNT] = {
    {"caller", "Called by"},
    {"self", "The function"},
    {"callee", "Calls"},
};

struct neighbour {
    uint32_t context, label, forms;
    uint64_t total_ns;
};

struct neighbourhood {
    const struct profile *profile;
    const struct query *query;
    struct function_set subject;
    struct grouping grouping;
    struct call_tree tree;
    /* The tree's labels also tell the subject from its other overloads. */
    struct id_map labels;
    VEC(struct frame) frames; /* One for each label. */
    uint32_t own_label;       /* The grouping's label for the subject's own row. */
    uint64_t self_ns, total_ns;
};

static void neighbourhood_release(struct neighbourhood *around)
{
    grouping_release(&around->grouping);
    call_tree_release(&around->tree);
    id_map_release(&around->labels);
    vec_release(&around->frames);
}

static uint32_t label_frame(void *context, const struct frame *frame)
{
    struct neighbourhood *around = context;
    uint64_t key = id_map_pair(grouping_label(&around->grouping, frame),
                               function_set_has(&around->subject, frame));
    uint32_t label = id_map_intern(&around->labels, key);
    if (label > around->frames.count)
        VEC_PUSH(&around->frames, *frame);
    return label;
}

/* NULL for a root. */
static const struct frame *frame_of(const struct neighbourhood *around, uint32_t node)
{
    uint32_t label = around->tree.nodes.items[node].label;
    return label ? &around->frames.items[label - 1] : NULL;
}

static bool is_subject(const struct neighbourhood *around, uint32_t node)
{
    const struct frame *frame = frame_of(around, node);
    return frame && function_set_has(&around->subject, frame);
}

/* Stands in where the compiler does not say where a function is defined, as GCC for a lambda. */
static uint32_t lowest_line(const struct profile *profile, const struct frame *frame)
{
    const struct location_row *locations = profile_rows(profile, TABLE_LOCATIONS);
    uint32_t lowest = 0;
    for (uint32_t id = profile_count(profile, TABLE_LOCATIONS); id > 0; id--) {
        const struct location_row *row = &locations[id];
        if (row->function == frame->function && row->file == frame->file && row->line &&
            (!lowest || row->line < lowest))
            lowest = row->line;
    }
    return lowest;
}

/* The subject's row names the line where it is defined, if any of its frames knows that. */
static void label_subject(struct neighbourhood *around)
{
    const struct function_row *functions = profile_rows(around->profile, TABLE_FUNCTIONS);
    struct frame own = {0};
    VEC_EACH(frame, &around->frames) {
        if (!function_set_has(&around->subject, frame) || own.line)
            continue;
        const struct function_row *function = &functions[frame->function];
        own = *frame;
        own.file = function->file ? function->file : frame->file;
        own.line = function->line;
        own.offset = function->start;
    }
    own.line = own.line ? own.line : lowest_line(around->profile, &own);
    around->own_label = grouping_label(&around->grouping, &own);
}

/* The row that the call of `node` belongs to in this role. False if none. */
static bool find_neighbour(struct neighbourhood *around, enum role role, uint32_t node,
                           struct neighbour *out)
{
    const struct call_node *nodes = around->tree.nodes.items;
    uint32_t caller = nodes[node].parent;
    if (!is_subject(around, role == ROLE_CALLEE ? caller : node) ||
        (role == ROLE_CALLER && !frame_of(around, caller)))
        return false;
    uint32_t named = role == ROLE_CALLER ? caller : node;
    *out = (struct neighbour){.context = nodes[node].context, .forms = nodes[named].forms};
    out->label = role == ROLE_SELF ? around->own_label
                                   : grouping_label_call(&around->grouping, frame_of(around, named),
                                                         frame_of(around, caller));
    return true;
}

static int compare_neighbours(const void *left, const void *right)
{
    const struct neighbour *a = left, *b = right;
    if (a->total_ns != b->total_ns)
        return COMPARE(b->total_ns, a->total_ns);
    return COMPARE(id_map_pair(a->context, a->label), id_map_pair(b->context, b->label));
}

struct neighbours {
    VEC(struct neighbour) list;
};

static void collect(struct neighbourhood *around, enum role role, struct neighbours *out)
{
    size_t node_count = around->tree.nodes.count;
    CLEANUP(memory_cleanup) uint32_t *groups = memory_alloc(node_count, sizeof *groups);
    CLEANUP(id_map_release) struct id_map ids = {0};
    for (uint32_t node = 1; node < node_count; node++) {
        struct neighbour found;
        if (!find_neighbour(around, role, node, &found))
            continue;
        groups[node] = id_map_intern(&ids, id_map_pair(found.context, found.label));
        VEC_EXTEND(&out->list, groups[node]);
        found.forms |= out->list.items[groups[node] - 1].forms;
        out->list.items[groups[node] - 1] = found;
    }
    CLEANUP(memory_cleanup)
    uint64_t *totals_ns = call_tree_count_once(&around->tree, groups, ids.count);
    for (uint32_t node = 1; node < node_count && out->list.count > 0; node++) {
        if (!groups[node])
            continue;
        out->list.items[groups[node] - 1].total_ns += totals_ns[node];
        if (role == ROLE_SELF) {
            around->total_ns += totals_ns[node];
            around->self_ns += around->tree.nodes.items[node].self_ns;
        }
    }
    VEC_SORT(&out->list, compare_neighbours);
}

static void add_rows(const struct neighbourhood *around, enum role role,
                     const struct neighbours *neighbours, struct small_rows *small,
                     struct report *report)
{
    const char *heading = roles[role].heading;
    if (role == ROLE_SELF)
        heading = arena_printf(&report->arena, "%s, with %s (%.1f%%) %s", heading,
                               report_amount(report, around->self_ns),
                               report_percent(around->self_ns, report->whole_ns),
                               report->unit ? "in itself" : "of self time");
    VEC_EACH(neighbour, &neighbours->list) {
        if (role != ROLE_SELF && small_rows_drop(small, neighbour->total_ns))
            continue;
        uint32_t values[GROUPING_KEY_LIMIT];
        grouping_values(&around->grouping, neighbour->context, neighbour->label, values);
        struct report_row *row =
            grouping_add_row(&around->grouping, values, neighbour->forms, report);
        row->cells[0] = cell_text(roles[role].name);
        row->cells[1 + around->grouping.asked_count] = cell_duration(neighbour->total_ns);
        row->flags |= role == ROLE_SELF ? ROW_STRONG : 0;
        row->heading = around->query->sort ? NULL : TAKE(heading);
    }
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(neighbourhood_release)
    struct neighbourhood around = {.profile = profile, .query = query};
    TRY(function_set_find(profile, query->function, &report->arena, &around.subject));
    TRY(grouping_start(profile, query, query->view->default_keys, report, &around.grouping));
    grouping_add_columns(&around.grouping, columns, report);
    if (query->sort) /* The roles are mixed, so headings cannot tell them. */
        report->columns.items[0].flags = 0;
    CLEANUP(selection_release) struct selection selection = {0};
    TRY(selection_make(profile, query, &around.grouping, report, &selection));
    call_tree_build(&selection, (struct call_labeller){label_frame, &around, false}, &around.tree);
    label_subject(&around);

    struct neighbours neighbours[ROLE_COUNT] = {0};
    for (enum role role = 0; role < ROLE_COUNT; role++)
        collect(&around, role, &neighbours[role]);
    /* A call is small beside the function, not beside the whole run. */
    const struct largest_rows largest = {{around.total_ns / 20}};
    struct small_rows small = small_rows_for(query, report, &largest);
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        add_rows(&around, role, &neighbours[role], &small, report);
        vec_release(&neighbours[role].list);
    }
    small_rows_note(&small, report);
    if (report->rows.count == 0 && selection.bundles.count > 0)
        function_set_warn_of_absence(&around.subject, query->folds_inlines, report);
    return NULL;
}

const struct view callers_view = {
    .name = "callers",
    .summary = "Who calls one --function, and what it calls, line by line",
    .default_keys = "function,file,line",
    .columns = columns,
    .needs_function = true,
    .counts = {.self = "total_s"},
    .run = run,
};
