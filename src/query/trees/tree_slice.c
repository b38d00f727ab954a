#include "query/trees/tree_slice.h"

#include <math.h>

#include "base/hash.h"

enum {
    HOT_PARTS_OF_PARENT = 5,
    SIZE_CLASS_COUNT = 65
};

struct candidate {
    const struct limb *limb;
    struct cell rank;
    uint64_t size;
    const struct report_order *order;
};

struct slicer {
    struct tree_walk *walk;
    const struct tree_wishes *wishes;
    struct tree_slice *slice;
    struct report_order order;
    uint64_t least_size;
    /* The nodes that wait to be opened, by the number of bits in their size. */
    VEC(size_t) waiting[SIZE_CLASS_COUNT];
    struct limbs children;
    VEC(struct candidate) candidates;
};

static void slicer_release(struct slicer *slicer)
{
    for (size_t i = 0; i < SIZE_CLASS_COUNT; i++)
        vec_release(&slicer->waiting[i]);
    limbs_release(&slicer->children);
    vec_release(&slicer->candidates);
}

static uint64_t extend_path(uint64_t path_hash, const char *key, size_t length)
{
    return hash_u64(path_hash + hash_bytes(key, length));
}

static uint64_t path_to(struct tree_walk *walk, uint64_t parent_hash, const struct limb *limb)
{
    char key[LIMB_KEY_LENGTH + 1];
    limb_key(walk, limb, key);
    return extend_path(parent_hash, key, LIMB_KEY_LENGTH);
}

void tree_wishes_open(struct tree_wishes *wishes, const char *path)
{
    uint64_t hash = 0;
    for (const char *at = path; *at; at += *at == '.') {
        size_t length = strcspn(at, ".");
        hash = extend_path(hash, at, length);
        id_map_intern(&wishes->open_paths, hash);
        at += length;
    }
}

void tree_wishes_release(struct tree_wishes *wishes)
{
    id_map_release(&wishes->open_paths);
}

struct measurement {
    const struct tree_walk *walk;
    struct slice_node *node;
};

static void measure(void *context, uint32_t id, uint32_t front)
{
    const struct measurement *measurement = context;
    const struct tree_index *index = measurement->walk->index;
    const struct call_node *nodes = index->tree.nodes.items;
    bool is_bottom_up = measurement->walk->is_bottom_up;
    struct slice_node *node = measurement->node;
    for (size_t i = 0; i < index->measures.count; i++) {
        const struct tree_measure *one = &index->measures.items[i];
        node->measures[i] += (is_bottom_up ? one->selves : one->totals)[id];
    }
    if (!node->has_children)
        node->has_children =
            is_bottom_up ? call_node_has_samples(&nodes[id]) && nodes[nodes[front].parent].parent
                         : nodes[id].first_child != 0;
}

static struct cell rank_of(const struct slicer *slicer, const struct limb *limb)
{
    const struct tree_index *index = slicer->walk->index;
    const char *id = index->report->columns.items[slicer->order.column].id;
    if (strcmp(id, "self_s") == 0)
        return cell_duration((int64_t)limb->branch.self_ns);
    if (strcmp(id, "total_s") == 0)
        return cell_duration((int64_t)limb->branch.total_ns);
    for (size_t i = 0; i < index->measures.count; i++) {
        if (index->measures.items[i].column != slicer->order.column)
            continue;
        struct slice_node node = {0};
        tree_walk_each_node(slicer->walk, limb, measure,
                            &(struct measurement){slicer->walk, &node});
        return cell_integer((int64_t)node.measures[i]);
    }
    for (size_t key = 0; key < index->grouping.count; key++) {
        if (index->grouping.columns[key] == slicer->order.column)
            return limb_has_key(slicer->walk, limb, key) ? limb_cell(slicer->walk, limb, key)
                                                         : cell_text(limb_name(slicer->walk, limb));
    }
    return (struct cell){0};
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = report_order_compare(*a->order, &a->rank, &b->rank);
    if (order)
        return order;
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->limb, b->limb);
}

static void list_candidates(struct slicer *slicer, bool only_matches)
{
    const struct tree_search *search = &slicer->slice->search;
    slicer->candidates.count = 0;
    VEC_EACH(limb, &slicer->children.list) {
        uint64_t size = limb_size(slicer->walk, limb);
        if (size >= slicer->least_size &&
            (!only_matches || tree_search_matches(search, slicer->walk, limb) ||
             tree_search_lies_below(search, slicer->walk, limb)))
            VEC_PUSH(&slicer->candidates,
                     (struct candidate){limb, rank_of(slicer, limb), size, &slicer->order});
    }
    VEC_SORT(&slicer->candidates, compare_candidates);
}

/* Cuts the candidates to the limits, but keeps the largest. Gives its place. */
static size_t cut_candidates(struct slicer *slicer)
{
    struct candidate *candidates = slicer->candidates.items;
    size_t room = TREE_SLICE_NODE_LIMIT + 1 - slicer->slice->nodes.count, largest = 0;
    for (size_t i = 1; i < slicer->candidates.count; i++)
        largest = candidates[i].size > candidates[largest].size ? i : largest;
    size_t limit = MIN(room, slicer->wishes->child_limit);
    slicer->candidates.count = MIN(slicer->candidates.count, limit);
    if (largest < limit || limit == 0)
        return largest;
    candidates[limit - 1] = candidates[largest];
    return limit - 1;
}

static bool should_open(const struct slicer *slicer, const struct slice_node *node)
{
    if (id_map_get(&slicer->wishes->open_paths, node->path_hash))
        return true;
    switch (slicer->wishes->reach) {
    case REACH_HOT:
        return node->is_hot;
    case REACH_MATCHES:
        return tree_search_lies_below(&slicer->slice->search, slicer->walk, &node->limb);
    default:
        return slicer->wishes->reach == REACH_ALL;
    }
}

static void add_node(struct slicer *slicer, const struct candidate *candidate,
                     const struct slice_node *parent, bool is_hot)
{
    struct slice_node node = {
        .limb = *candidate->limb,
        .depth = candidate->limb->level - slicer->walk->at.level - 1,
        .path_hash = path_to(slicer->walk, parent->path_hash, candidate->limb),
        .has_children = !limb_is_frame(slicer->walk, candidate->limb),
        .is_hot = is_hot,
        .is_match = tree_search_matches(&slicer->slice->search, slicer->walk, candidate->limb),
    };
    tree_walk_each_node(slicer->walk, &node.limb, measure,
                        &(struct measurement){slicer->walk, &node});
    size_t size_class = candidate->size ? 64 - __builtin_clzll(candidate->size) : 0;
    if (node.has_children && should_open(slicer, &node))
        VEC_PUSH(&slicer->waiting[size_class], slicer->slice->nodes.count);
    VEC_PUSH(&slicer->slice->nodes, node);
}

static void open_node(struct slicer *slicer, size_t place)
{
    struct slice_node parent = slicer->slice->nodes.items[place];
    slicer->children.list.count = 0;
    tree_walk_expand(slicer->walk, &parent.limb, &slicer->children);
    /* A match that was opened by its path shows all its children. */
    list_candidates(slicer, slicer->wishes->reach == REACH_MATCHES &&
                                (place == 0 || tree_search_lies_below(&slicer->slice->search,
                                                                      slicer->walk, &parent.limb)));
    size_t largest = cut_candidates(slicer);

    parent.is_open = true;
    parent.first_child = slicer->slice->nodes.count;
    parent.child_count = slicer->candidates.count;
    parent.left_out_count = slicer->children.list.count - parent.child_count;
    VEC_EACH(limb, &slicer->children.list)
        parent.left_out_ns += limb_size(slicer->walk, limb);
    uint64_t hot_size = place ? limb_size(slicer->walk, &parent.limb) / HOT_PARTS_OF_PARENT : 0;
    for (size_t i = 0; i < parent.child_count; i++) {
        const struct candidate *candidate = &slicer->candidates.items[i];
        parent.left_out_ns -= candidate->size;
        add_node(slicer, candidate, &parent,
                 parent.is_hot && i == largest && candidate->size >= hot_size);
    }
    slicer->slice->nodes.items[place] = parent;
}

static void put_in_order(struct tree_slice *slice)
{
    CLEANUP(vec_release) VEC(size_t) stack = {0};
    VEC_PUSH(&stack, 0);
    while (stack.count > 0) {
        size_t place = stack.items[--stack.count];
        if (place)
            VEC_PUSH(&slice->order, place);
        const struct slice_node *node = &slice->nodes.items[place];
        for (size_t i = node->child_count; i-- > 0;)
            VEC_PUSH(&stack, node->first_child + i);
    }
}

struct error *tree_slice_make(struct tree_walk *walk, const struct tree_wishes *wishes,
                              struct tree_slice *out)
{
    *out = (struct tree_slice){0};
    double start_size = (double)(limb_size(walk, &walk->at) & INT64_MAX);
    CLEANUP(slicer_release)
    struct slicer slicer = {walk, wishes, out,
                            .least_size = (uint64_t)ceil(start_size * wishes->min_percent / 100)};
    const char *size_column = walk->is_bottom_up ? "self_s" : "total_s";
    TRY(report_parse_order(walk->index->report, wishes->sort ? wishes->sort : size_column,
                           &slicer.order));
    if (wishes->search && *wishes->search)
        out->search = tree_search_for(walk, wishes->search);

    struct slice_node start = {.limb = walk->at, .is_hot = true};
    VEC_EACH(limb, &walk->trail.list)
        start.path_hash = path_to(walk, start.path_hash, limb);
    VEC_PUSH(&out->nodes, start);
    open_node(&slicer, 0);
    /* A child is no larger than its parent, so it joins this class or one still to come. */
    for (size_t size_class = SIZE_CLASS_COUNT; size_class-- > 0;) {
        __auto_type waiting = &slicer.waiting[size_class];
        for (size_t i = 0; i < waiting->count && out->nodes.count <= TREE_SLICE_NODE_LIMIT; i++)
            open_node(&slicer, waiting->items[i]);
    }
    put_in_order(out);
    return NULL;
}

void tree_slice_release(struct tree_slice *slice)
{
    vec_release(&slice->nodes);
    vec_release(&slice->order);
}
