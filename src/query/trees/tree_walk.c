#include "query/trees/tree_walk.h"

#include "base/hash.h"
#include "base/key_sort.h"
#include "base/memory.h"

static void choose_levels(struct tree_walk *walk)
{
    const struct grouping *grouping = &walk->index->grouping;
    size_t function = SIZE_MAX, first_of_frame = SIZE_MAX;
    for (size_t i = grouping->count; i-- > 0;) {
        function = grouping->uses[i].key == &function_key ? i : function;
        first_of_frame = grouping->uses[i].key->of_frame ? i : first_of_frame;
    }
    walk->name_key = function != SIZE_MAX ? function : first_of_frame;
    for (size_t i = 0; i < grouping->count; i++) {
        if (!grouping->uses[i].key->of_frame || (walk->is_bottom_up && i < walk->name_key))
            walk->levels[walk->level_count++] = i;
    }
}

static void expand_branch(struct tree_walk *walk, const struct branch *parent, struct branches *out)
{
    if (walk->is_bottom_up)
        inversion_expand(&walk->inversion, parent, out);
    else
        branches_expand_down(walk->index->tree.nodes.items, parent, out);
}

static uint32_t value_of(const struct tree_walk *walk, const struct branch *branch, size_t key)
{
    uint32_t values[GROUPING_KEY_LIMIT];
    grouping_values(&walk->index->grouping, branch->context, branch->label, values);
    return values[key];
}

struct valued_branch {
    uint64_t value;
    struct branch branch;
};

/* Orders the parent's run of tops by the next level's key, and makes a group of each value. */
static void add_groups(struct tree_walk *walk, const struct limb *parent, struct limbs *out)
{
    size_t key = walk->levels[parent->level], count = parent->branch.count;
    CLEANUP(memory_cleanup) struct valued_branch *sorted = memory_alloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        const struct branch *top = &walk->tops.list.items[parent->branch.first + i];
        sorted[i] = (struct valued_branch){value_of(walk, top, key), *top};
    }
    key_sort(sorted, count, sizeof *sorted);

    /* Functions call each other, so their totals do not add up to that of their module. */
    bool has_total = parent->has_total && !walk->index->grouping.uses[key].key->of_frame;
    struct branch *group = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct branch *top = &sorted[i].branch;
        size_t place = parent->branch.first + i;
        walk->tops.list.items[place] = *top;
        if (!group || sorted[i].value != sorted[i - 1].value) {
            struct branch empty = {.context = top->context, .label = top->label, .first = place};
            group =
                &VEC_PUSH(&out->list, (struct limb){empty, parent->level + 1, has_total})->branch;
        }
        group->count++;
        group->self_ns += walk->is_bottom_up ? top->self_ns : 0;
        group->total_ns += walk->is_bottom_up ? top->self_ns : top->total_ns;
    }
}

void tree_walk_expand(struct tree_walk *walk, const struct limb *limb, struct limbs *out)
{
    if (limb->level < walk->level_count) {
        add_groups(walk, limb, out);
    } else if (limb->level == walk->level_count) {
        for (size_t i = 0; i < limb->branch.count; i++)
            VEC_PUSH(&out->list, (struct limb){walk->tops.list.items[limb->branch.first + i],
                                               limb->level + 1, true});
    } else {
        walk->found.list.count = 0;
        expand_branch(walk, &limb->branch, &walk->found);
        VEC_EACH(branch, &walk->found.list)
            VEC_PUSH(&out->list, (struct limb){*branch, limb->level + 1, true});
    }
}

void limbs_release(struct limbs *limbs)
{
    vec_release(&limbs->list);
}

static bool step_to(struct tree_walk *walk, const char *wanted, size_t length)
{
    CLEANUP(limbs_release) struct limbs children = {0};
    tree_walk_expand(walk, &walk->at, &children);
    VEC_EACH(child, &children.list) {
        char key[LIMB_KEY_LENGTH + 1];
        limb_key(walk, child, key);
        if (length == LIMB_KEY_LENGTH && memcmp(key, wanted, length) == 0) {
            walk->at = *VEC_PUSH(&walk->trail.list, *child);
            return true;
        }
    }
    return false;
}

struct error *tree_walk_start(const struct tree_index *index, bool is_bottom_up, const char *path,
                              struct tree_walk *out)
{
    *out = (struct tree_walk){.index = index, .is_bottom_up = is_bottom_up};
    choose_levels(out);
    if (is_bottom_up)
        out->inversion = inversion_of(&index->tree, &index->recursions);
    expand_branch(out, NULL, &out->tops);
    uint64_t whole_ns = index->tree.nodes.items[0].total_ns;
    out->at = (struct limb){
        .branch = {.self_ns = whole_ns, .total_ns = whole_ns, .count = out->tops.list.count},
        .has_total = true,
    };
    for (const char *at = path; *at; at += *at == '.') {
        size_t length = strcspn(at, ".");
        if (!step_to(out, at, length))
            return error_new(ERROR_NOT_FOUND, "the tree has no such node under these filters and "
                                              "this grouping; start again from its top");
        at += length;
    }
    return NULL;
}

void tree_walk_release(struct tree_walk *walk)
{
    inversion_release(&walk->inversion);
    branches_release(&walk->tops);
    branches_release(&walk->found);
    limbs_release(&walk->trail);
    arena_release(&walk->arena);
}

void tree_walk_each_node(const struct tree_walk *walk, const struct limb *limb,
                         void (*visit)(void *context, uint32_t node, uint32_t front), void *context)
{
    bool is_frame = limb_is_frame(walk, limb);
    for (size_t i = 0; i < (is_frame ? 1 : limb->branch.count); i++) {
        const struct branch *branch =
            is_frame ? &limb->branch : &walk->tops.list.items[limb->branch.first + i];
        if (!walk->is_bottom_up) {
            visit(context, (uint32_t)branch->first, (uint32_t)branch->first);
            continue;
        }
        const struct climber *climbers = walk->inversion.climbers + branch->first;
        for (const struct climber *at = climbers; at < climbers + branch->count; at++)
            visit(context, at->start, at->node);
    }
}

static size_t naming_key(const struct tree_walk *walk, const struct limb *limb)
{
    return limb_is_frame(walk, limb) ? walk->name_key : walk->levels[limb->level - 1];
}

bool limb_has_key(const struct tree_walk *walk, const struct limb *limb, size_t key)
{
    return limb_is_frame(walk, limb) ? walk->index->grouping.uses[key].key->of_frame != NULL
                                     : key == naming_key(walk, limb);
}

struct cell limb_cell(const struct tree_walk *walk, const struct limb *limb, size_t key)
{
    return key_use_cell(&walk->index->grouping.uses[key], value_of(walk, &limb->branch, key));
}

const char *limb_name(struct tree_walk *walk, const struct limb *limb)
{
    const char *name = key_spell_cell(limb_cell(walk, limb, naming_key(walk, limb)), &walk->arena);
    return *name ? name : "[none]";
}

void limb_key(struct tree_walk *walk, const struct limb *limb, char out[LIMB_KEY_LENGTH + 1])
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    uint64_t hash = 0;
    for (size_t key = 0; key < walk->index->grouping.count; key++) {
        if (!limb_has_key(walk, limb, key))
            continue;
        const char *text = key_spell_cell(limb_cell(walk, limb, key), &walk->arena);
        hash = hash_u64(hash + hash_bytes(text, strlen(text)));
    }
    for (size_t i = 0; i < LIMB_KEY_LENGTH; i++, hash /= sizeof digits - 1)
        out[i] = digits[hash % (sizeof digits - 1)];
    out[LIMB_KEY_LENGTH] = '\0';
}
