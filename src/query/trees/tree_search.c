#include "query/trees/tree_search.h"

enum mark {
    MARK_ITSELF = 1 << 0,
    MARK_CALLER = 1 << 1,
    MARK_CALLEE = 1 << 2,
};

bool tree_search_matches(const struct tree_search *search, struct tree_walk *walk,
                         const struct limb *limb)
{
    return search->text && text_contains_ignoring_case(limb_name(walk, limb), search->text);
}

static bool *match_labels(const struct tree_search *search, struct tree_walk *walk)
{
    const struct tree_index *index = walk->index;
    size_t count = index->grouping.labels.pairs.count + 1;
    bool *is_tested = ARENA_ARRAY(&walk->arena, bool, count);
    bool *matches = ARENA_ARRAY(&walk->arena, bool, count);
    VEC_EACH(node, &index->tree.nodes) {
        if (!node->parent || is_tested[node->label])
            continue;
        struct limb frame = {{.context = node->context, .label = node->label}, .level = UINT32_MAX};
        matches[node->label] = tree_search_matches(search, walk, &frame);
        is_tested[node->label] = true;
    }
    return matches;
}

struct tree_search tree_search_for(struct tree_walk *walk, const char *text)
{
    const struct call_node *nodes = walk->index->tree.nodes.items;
    size_t count = walk->index->tree.nodes.count;
    struct tree_search search = {text, .marks = ARENA_ARRAY(&walk->arena, uint8_t, count)};
    const bool *matches = match_labels(&search, walk);
    for (size_t id = 1; id < count; id++) {
        search.marks[id] = (matches[nodes[id].label] ? MARK_ITSELF : 0) |
                           (search.marks[nodes[id].parent] ? MARK_CALLER : 0);
        search.matched_ns += search.marks[id] ? nodes[id].self_ns : 0;
    }
    for (size_t id = count - 1; id > 0; id--) {
        if (search.marks[id] & (MARK_ITSELF | MARK_CALLEE))
            search.marks[nodes[id].parent] |= MARK_CALLEE;
    }
    return search;
}

struct marks_seen {
    const uint8_t *marks;
    unsigned seen;
};

static void see_marks(void *context, uint32_t node, uint32_t front)
{
    (void)front;
    struct marks_seen *marks = context;
    marks->seen |= marks->marks[node];
}

bool tree_search_lies_below(const struct tree_search *search, const struct tree_walk *walk,
                            const struct limb *limb)
{
    unsigned wanted =
        (limb_is_frame(walk, limb) ? 0 : MARK_ITSELF) | (walk->is_bottom_up ? 0 : MARK_CALLEE);
    struct marks_seen marks = {search->marks, 0};
    if (search->text && wanted)
        tree_walk_each_node(walk, limb, see_marks, &marks);
    return marks.seen & wanted;
}
