/* tree_api.c: /api/tree and /api/stacks. */
#include "query/trees/heavy_stacks.h"
#include "query/trees/tree_slice.h"
#include "server/api.h"

enum {
    DEFAULT_CHILD_LIMIT = 200,
    DEFAULT_STACK_LIMIT = 10,
    STACK_LIMIT = 200
};

static const double default_min_percent_of_all = 0.05;

static struct error *make_index(const struct profile *profile, struct parameters *parameters,
                                void **out)
{
    unsigned shape = TREE_WHOLE, counts_samples = false;
    TRY(parameters_take_choice(parameters, "view", "whole|callers|callees", &shape));
    TRY(parameters_take_choice(parameters, "unit", "seconds|samples", &counts_samples));
    CLEANUP(query_release) struct query query = {0};
    TRY(parameters_to_query(parameters, &query));
    struct tree_index *index = NULL;
    TRY(tree_index_create(profile, &query, shape, counts_samples, &index));
    *out = index;
    return NULL;
}

static void destroy_index(void *index)
{
    tree_index_destroy(index);
}

const struct cache_kind api_trees = {.capacity = 4, make_index, destroy_index};

struct visit {
    struct cache_loan index;
    struct tree_walk walk;
};

static void visit_release(struct visit *visit)
{
    tree_walk_release(&visit->walk);
    cache_loan_release(&visit->index);
}

/* Call it once all parameters that do not change the tree are taken. */
static struct error *visit_start(struct api *api, struct parameters *parameters, struct visit *out)
{
    static const char *const shapes[] = {"whole", "whole", "callers", "callees"};
    const unsigned bottom_up = 1;
    unsigned view = 0;
    TRY(parameters_take_choice(parameters, "view", "top-down|bottom-up|callers|callees", &view));
    VEC_PUSH(&parameters->list, (struct parameter){"view", shapes[view]});
    const char *path = parameters_take(parameters, "path");
    TRY(cache_borrow(api->trees, parameters, &out->index));
    return tree_walk_start(out->index.value, view == bottom_up, path ? path : "", &out->walk);
}

static void write_amount(struct json *out, const char *name, const struct tree_walk *walk,
                         uint64_t amount)
{
    if (walk->index->counts_samples || walk->index->selection.unit)
        json_count(out, name, amount);
    else
        json_seconds(out, name, amount);
}

static void write_share(struct json *out, const struct tree_walk *walk, uint64_t size)
{
    write_amount(out, "size", walk, size);
    json_percent(out, "percent", size, walk->index->selection.time_ns);
}

static void write_more(struct json *out, const struct tree_walk *walk,
                       const struct slice_node *node)
{
    if (node->left_out_count == 0) {
        json_null(out, "more");
        return;
    }
    json_open_object(out, "more");
    json_count(out, "count", node->left_out_count);
    write_share(out, walk, node->left_out_ns);
    json_close_object(out);
}

static void write_identity(struct json *out, struct tree_walk *walk, const struct limb *limb)
{
    const struct key_use *uses = walk->index->grouping.uses;
    char key[LIMB_KEY_LENGTH + 1];
    limb_key(walk, limb, key);
    json_text(out, "key", key);
    json_text(out, "name", limb_name(walk, limb));
    json_text(out, "group",
              limb_is_frame(walk, limb) ? NULL : uses[walk->levels[limb->level - 1]].name);
    json_open_object(out, "values");
    for (size_t i = 0; i < walk->index->grouping.count; i++) {
        if (limb_has_key(walk, limb, i))
            json_cell(out, uses[i].name, limb_cell(walk, limb, i));
    }
    json_close_object(out);
    json_text(out, "inlined", frame_forms_inlined(limb->branch.forms));
}

static const struct column *column_of(const struct tree_walk *walk, size_t measure)
{
    return &walk->index->report->columns.items[walk->index->measures.items[measure].column];
}

static bool is_time(const struct column *column)
{
    return text_ends_with(column->id, "_s");
}

static void write_measure_list(struct json *out, const struct tree_walk *walk)
{
    json_open_array(out, "measures");
    for (size_t i = 0; i < walk->index->measures.count; i++) {
        const struct column *column = column_of(walk, i);
        json_open_object(out, NULL);
        json_text(out, "id", column->id);
        json_text(out, "title", column->title);
        json_text(out, "help", column->help);
        json_bool(out, "is_time", is_time(column));
        json_close_object(out);
    }
    json_close_array(out);
}

static uint64_t measure_named(const struct tree_walk *walk, const struct slice_node *node,
                              const char *id)
{
    for (size_t i = 0; i < walk->index->measures.count; i++) {
        if (strcmp(column_of(walk, i)->id, id) == 0)
            return node->measures[i];
    }
    return 0;
}

static void write_measures(struct json *out, const struct tree_walk *walk,
                           const struct slice_node *node)
{
    write_amount(out, "spin", walk, measure_named(walk, node, "spin_s"));
    write_amount(out, "overhead", walk, measure_named(walk, node, "overhead_s"));
    json_open_array(out, "measures");
    for (size_t i = 0; i < walk->index->measures.count; i++) {
        if (is_time(column_of(walk, i)))
            write_amount(out, NULL, walk, node->measures[i]);
        else
            json_count(out, NULL, node->measures[i]);
    }
    json_close_array(out);
}

static void write_node(struct json *out, struct tree_walk *walk, const struct slice_node *node)
{
    const struct branch *branch = &node->limb.branch;
    uint64_t whole = walk->index->selection.time_ns;
    json_open_object(out, NULL);
    write_identity(out, walk, &node->limb);
    json_count(out, "depth", node->depth);
    write_amount(out, "self", walk, branch->self_ns);
    json_percent(out, "self_percent", branch->self_ns, whole);
    if (node->limb.has_total) {
        write_amount(out, "total", walk, branch->total_ns);
        json_percent(out, "total_percent", branch->total_ns, whole);
    } else {
        json_null(out, "total");
        json_null(out, "total_percent");
    }
    write_measures(out, walk, node);
    json_bool(out, "has_children", node->has_children);
    json_bool(out, "is_open", node->is_open);
    json_bool(out, "is_hot", node->is_hot);
    json_bool(out, "is_match", node->is_match);
    write_more(out, walk, node);
    json_close_object(out);
}

static void write_slice(struct json *out, struct tree_walk *walk, const struct tree_slice *slice)
{
    write_amount(out, "whole", walk, walk->index->selection.time_ns);
    json_text(out, "event", walk->index->selection.unit);
    api_write_warnings(out, walk->index->report);
    write_measure_list(out, walk);
    if (slice->search.text) {
        json_open_object(out, "matched");
        write_share(out, walk, slice->search.matched_ns);
        json_close_object(out);
    } else {
        json_null(out, "matched");
    }
    json_open_array(out, "trail");
    VEC_EACH(limb, &walk->trail.list) {
        const struct slice_node node = {
            .limb = *limb,
            .depth = limb->level - 1,
            .has_children = true,
            .is_open = true,
            .is_match = tree_search_matches(&slice->search, walk, limb),
        };
        write_node(out, walk, &node);
    }
    json_close_array(out);
    write_more(out, walk, slice->nodes.items);
    json_open_array(out, "nodes");
    VEC_EACH(place, &slice->order)
        write_node(out, walk, &slice->nodes.items[*place]);
    json_close_array(out);
}

static struct error *take_wishes(struct parameters *parameters, struct tree_wishes *out)
{
    unsigned reach = REACH_ONE;
    TRY(parameters_take_choice(parameters, "expand", "one|hot|all|matches", &reach));
    struct query options = {
        .limit = DEFAULT_CHILD_LIMIT,
        .min_percent = reach == REACH_ALL ? default_min_percent_of_all : 0,
    };
    TRY(parameters_take_option(parameters, "limit", &options));
    TRY(parameters_take_option(parameters, "min-percent", &options));
    *out = (struct tree_wishes){reach, options.min_percent, options.limit,
                                .sort = parameters_take(parameters, "sort"),
                                .search = parameters_take(parameters, "search")};
    VEC_EACH(parameter, &parameters->list) {
        if (strcmp(parameter->name, "open") == 0)
            tree_wishes_open(out, parameter->value);
    }
    parameters_take(parameters, "open");
    return NULL;
}

struct error *api_answer_tree(struct api *api, struct parameters *parameters, struct json *out)
{
    CLEANUP(tree_wishes_release) struct tree_wishes wishes = {0};
    TRY(take_wishes(parameters, &wishes));
    CLEANUP(visit_release) struct visit visit = {0};
    TRY(visit_start(api, parameters, &visit));
    CLEANUP(tree_slice_release) struct tree_slice slice = {0};
    TRY(tree_slice_make(&visit.walk, &wishes, &slice));
    write_slice(out, &visit.walk, &slice);
    return NULL;
}

static void write_frames(struct json *out, struct tree_walk *walk, const struct heavy_stack *stack)
{
    json_open_array(out, "frames");
    VEC_EACH(frame, &stack->frames)
        api_write_frame(out, walk->index->profile, frame, &walk->arena);
    json_close_array(out);
}

static void write_weight(struct json *out, const struct tree_walk *walk, uint64_t weight)
{
    bool is_count = walk->index->selection.unit != NULL;
    json_seconds(out, "time_s", is_count ? 0 : weight);
    if (is_count)
        json_count(out, "event_count", weight);
}

struct error *api_answer_stacks(struct api *api, struct parameters *parameters, struct json *out)
{
    uint64_t limit = DEFAULT_STACK_LIMIT;
    TRY(parameters_take_count(parameters, "limit", 0, STACK_LIMIT, &limit));
    parameters_take(parameters, "unit"); /* The answer has both. */
    parameters_take(parameters, "sort");
    CLEANUP(visit_release) struct visit visit = {0};
    TRY(visit_start(api, parameters, &visit));
    CLEANUP(heavy_stacks_release) struct heavy_stacks stacks = {0};
    heavy_stacks_find(&visit.walk, limit, &stacks);

    json_count(out, "count", stacks.count);
    write_weight(out, &visit.walk, stacks.time_ns);
    json_open_array(out, "stacks");
    VEC_EACH(stack, &stacks.list) {
        json_open_object(out, NULL);
        write_weight(out, &visit.walk, stack->time_ns);
        json_count(out, "samples", stack->sample_count);
        json_percent(out, "percent", stack->time_ns, stacks.time_ns);
        write_frames(out, &visit.walk, stack);
        json_close_object(out);
    }
    json_close_array(out);
    return NULL;
}
