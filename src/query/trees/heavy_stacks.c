#include "query/trees/heavy_stacks.h"

#include "base/key_sort.h"
#include "base/memory.h"

static void mark_node(void *context, uint32_t node, uint32_t front)
{
    (void)front;
    ((bool *)context)[node] = true;
}

/* The bundles behind the limb, in one context. */
static struct selection select_bundles(const struct tree_walk *walk)
{
    const struct tree_index *index = walk->index;
    CLEANUP(memory_cleanup) bool *is_in = memory_alloc(index->tree.nodes.count, sizeof(bool));
    tree_walk_each_node(walk, &walk->at, mark_node, is_in);
    for (size_t id = 1; !walk->is_bottom_up && id < index->tree.nodes.count; id++)
        is_in[id] |= is_in[index->tree.nodes.items[id].parent];

    struct selection selection = {
        .profile = index->profile, .query = &index->query, .order = index->selection.order};
    for (size_t i = 0; i < index->selection.bundles.count; i++) {
        if (is_in[index->tree.leaves[i]])
            VEC_PUSH(&selection.bundles, index->selection.bundles.items[i])->context = 0;
    }
    return selection;
}

struct place {
    struct frame frame;
    uint32_t function; /* Numbers its name. */
};

/* Labels a frame by its function's name, its module and its line. */
struct places {
    const struct profile *profile;
    struct interner names, keys;
    VEC(struct place) list; /* By label, less one. */
    struct arena arena;
};

static void places_release(struct places *places)
{
    interner_release(&places->names);
    interner_release(&places->keys);
    vec_release(&places->list);
    arena_release(&places->arena);
}

static uint32_t label_by_place(void *context, const struct frame *frame)
{
    struct places *places = context;
    const char *name = frame_function_name(places->profile, frame, &places->arena);
    const uint32_t key[] = {interner_add_string(&places->names, name), frame->module, frame->file,
                            frame->line, frame->host != 0};
    uint32_t label = interner_add(&places->keys, key, sizeof key);
    if (label > places->list.count)
        VEC_PUSH(&places->list, (struct place){*frame, key[0]});
    return label;
}

struct tally {
    uint64_t lightness; /* The complement of its time, so that the heaviest sorts first. */
    uint64_t sample_count;
    uint32_t hottest_leaf;
};

struct tallies {
    VEC(struct tally) list;
    struct id_map ids; /* By the caller's node and the innermost function. */
};

static void tallies_release(struct tallies *tallies)
{
    vec_release(&tallies->list);
    id_map_release(&tallies->ids);
}

static void add_to_tally(struct tallies *tallies, const struct call_node *nodes, uint32_t leaf,
                         uint32_t function, const struct bundle *bundle)
{
    uint32_t id = id_map_intern(&tallies->ids, id_map_pair(nodes[leaf].parent, function));
    if (id > tallies->list.count)
        VEC_PUSH(&tallies->list, (struct tally){UINT64_MAX, 0, leaf});
    struct tally *tally = &tallies->list.items[id - 1];
    tally->lightness -= bundle->time_ns;
    tally->sample_count += bundle->sample_count;
    if (nodes[leaf].self_ns > nodes[tally->hottest_leaf].self_ns)
        tally->hottest_leaf = leaf;
}

void heavy_stacks_find(const struct tree_walk *walk, size_t limit, struct heavy_stacks *out)
{
    CLEANUP(selection_release) struct selection selection = select_bundles(walk);
    CLEANUP(places_release) struct places places = {.profile = selection.profile};
    CLEANUP(call_tree_release) struct call_tree tree = {0};
    call_tree_build(&selection, (struct call_labeller){label_by_place, &places, false}, &tree);
    const struct call_node *nodes = tree.nodes.items;

    CLEANUP(tallies_release) struct tallies tallies = {0};
    for (size_t i = 0; i < selection.bundles.count; i++) {
        uint32_t function = places.list.items[nodes[tree.leaves[i]].label - 1].function;
        add_to_tally(&tallies, nodes, tree.leaves[i], function, &selection.bundles.items[i]);
    }
    VEC_SORT_BY_KEY(&tallies.list);

    *out = (struct heavy_stacks){.count = tallies.list.count, .time_ns = nodes[0].total_ns};
    for (size_t i = 0; i < MIN(limit, tallies.list.count); i++) {
        const struct tally *tally = &tallies.list.items[i];
        struct heavy_stack stack = {~tally->lightness, .sample_count = tally->sample_count};
        for (uint32_t id = tally->hottest_leaf; nodes[id].parent; id = nodes[id].parent)
            VEC_PUSH(&stack.frames, places.list.items[nodes[id].label - 1].frame);
        VEC_PUSH(&out->list, stack);
    }
}

void heavy_stacks_release(struct heavy_stacks *stacks)
{
    VEC_EACH(stack, &stacks->list)
        vec_release(&stack->frames);
    vec_release(&stacks->list);
}
