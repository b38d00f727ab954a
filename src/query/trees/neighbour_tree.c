#include "query/trees/neighbour_tree.h"

#include "base/memory.h"

/* Labels frames as another labeller does, but for one more bit that marks the subject. */
struct marking {
    struct call_labeller labeller;
    const struct function_set *subject;
};

static uint32_t label_and_mark(void *context, const struct frame *frame)
{
    const struct marking *marking = context;
    return marking->labeller.label(marking->labeller.context, frame) << 1 |
           function_set_has(marking->subject, frame);
}

struct grafter {
    const struct call_node *nodes; /* Of the whole tree. */
    struct call_tree *out;
    struct id_map children; /* By parent and label; roots by their context. */
};

static uint32_t child_like(struct grafter *grafter, uint32_t parent, const struct call_node *model)
{
    uint32_t label = parent ? model->label >> 1 : 0;
    uint32_t id =
        id_map_intern(&grafter->children, id_map_pair(parent, parent ? label : model->context));
    if (id == grafter->out->nodes.count)
        call_tree_add_node(grafter->out, parent, model->context, label);
    grafter->out->nodes.items[id].forms |= model->forms;
    return id;
}

/* The node of the new tree for the stack that ends at `id`, given that of its caller's. */
static uint32_t graft(struct grafter *grafter, uint32_t id, uint32_t of_caller, bool of_callers)
{
    const struct call_node *nodes = grafter->nodes;
    if (!of_callers && of_caller)
        return child_like(grafter, of_caller, &nodes[id]);
    if (!(nodes[id].label & 1))
        return of_caller;
    uint32_t grafted = child_like(grafter, 0, &nodes[id]);
    for (id = nodes[id].parent; of_callers && nodes[id].parent; id = nodes[id].parent)
        grafted = child_like(grafter, grafted, &nodes[id]);
    return grafted;
}

/* By node: whether it is the subject's innermost frame in a stack that has samples of its own. */
static bool *find_innermost(const struct call_tree *tree)
{
    const struct call_node *nodes = tree->nodes.items;
    CLEANUP(memory_cleanup) uint32_t *subjects = memory_alloc(tree->nodes.count, sizeof *subjects);
    bool *is_innermost = memory_alloc(tree->nodes.count, sizeof(bool));
    for (uint32_t id = 1; id < tree->nodes.count; id++) {
        subjects[id] = nodes[id].label & 1 ? id : subjects[nodes[id].parent];
        is_innermost[subjects[id]] |= call_node_has_samples(&nodes[id]);
    }
    return is_innermost;
}

void neighbour_tree_build(const struct selection *selection, struct call_labeller labeller,
                          const struct function_set *subject, bool of_callers,
                          struct call_tree *out)
{
    struct marking marking = {labeller, subject};
    CLEANUP(call_tree_release) struct call_tree whole = {0};
    call_tree_build(selection,
                    (struct call_labeller){label_and_mark, &marking, labeller.joins_neighbours},
                    &whole);
    *out = (struct call_tree){.leaves = TAKE(whole.leaves)};
    VEC_PUSH(&out->nodes, (struct call_node){0});

    struct grafter grafter = {whole.nodes.items, .out = out};
    CLEANUP(memory_cleanup) bool *is_innermost = find_innermost(&whole);
    CLEANUP(memory_cleanup) uint32_t *grafts = memory_alloc(whole.nodes.count, sizeof *grafts);
    for (uint32_t id = 1; id < whole.nodes.count; id++) {
        grafts[id] = grafts[whole.nodes.items[id].parent];
        if (!of_callers || is_innermost[id])
            grafts[id] = graft(&grafter, id, grafts[id], of_callers);
    }
    id_map_release(&grafter.children);
    for (size_t i = 0; i < selection->bundles.count; i++) {
        out->leaves[i] = grafts[out->leaves[i]];
        if (out->leaves[i])
            out->nodes.items[out->leaves[i]].self_ns += selection->bundles.items[i].time_ns;
    }
    call_tree_sum_up(out);
}
