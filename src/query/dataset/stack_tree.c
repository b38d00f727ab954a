#include "query/dataset/stack_tree.h"

#include "base/text.h"

void stack_tree_start(const struct profile *profile, bool inlines, enum tree_detail detail,
                      struct stack_tree *out)
{
    *out = (struct stack_tree){.profile = profile, .inlines = inlines, .detail = detail};
    VEC_EXTEND(&out->nodes, 1);
    VEC_PUSH(&out->functions, (struct tree_function){"", "", "", "", 0});
    VEC_EXTEND(&out->nodes_by_stack, (size_t)profile_count(profile, TABLE_STACKS) + 1);
}

void stack_tree_release(struct stack_tree *tree)
{
    vec_release(&tree->nodes);
    vec_release(&tree->functions);
    interner_release(&tree->frames);
    interner_release(&tree->function_keys);
    interner_release(&tree->paths);
    id_map_release(&tree->children);
    id_map_release(&tree->chains_by_site);
    id_map_release(&tree->nodes_by_skid);
    vec_release(&tree->chains);
    vec_release(&tree->nodes_by_stack);
    vec_release(&tree->path);
    arena_release(&tree->arena);
}

/* Equal paths have equal pointers. */
static const char *path_of(struct stack_tree *tree, uint32_t file)
{
    const struct file_row *files = profile_rows(tree->profile, TABLE_FILES);
    return interner_key(&tree->paths, interner_add_string(&tree->paths, files[file].path));
}

static uint32_t function_of(struct stack_tree *tree, const struct frame *frame)
{
    const struct function_row *rows = profile_rows(tree->profile, TABLE_FUNCTIONS);
    const struct function_row *row = &rows[frame->function];
    struct tree_function function = {
        .name = frame_function_name(tree->profile, frame, &tree->arena),
        .parameters = row->parameters,
        .module = frame_module_name(tree->profile, frame),
        .file = path_of(tree, row->file),
        .line = row->line,
    };
    CLEANUP(text_release) struct text key = {0};
    const char *parts[] = {function.name, function.parameters, function.module, function.file};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text_append(&key, parts[i], strlen(parts[i]) + 1);
    uint32_t id = interner_add(&tree->function_keys, key.data, key.length);
    if (id == tree->functions.count)
        VEC_PUSH(&tree->functions, function);
    return id;
}

static uint32_t frame_of(struct stack_tree *tree, const struct frame *frame)
{
    struct tree_frame key = {.function = function_of(tree, frame)};
    if (tree->detail == TREE_BY_INSTRUCTION)
        key = (struct tree_frame){frame->offset, path_of(tree, frame->file), key.function,
                                  frame->line, frame->host != 0};
    return interner_add(&tree->frames, &key, sizeof key);
}

/* The place in `chains` of the site's outermost frame. */
static uint32_t chain_of(struct stack_tree *tree, struct site site)
{
    uint64_t key = id_map_pair(site.address, site.skid);
    if (!id_map_get(&tree->chains_by_site, key)) {
        VEC_PUSH(&tree->chains, 0);
        struct frame frame = frame_at(tree->profile, site, tree->inlines);
        do
            VEC_PUSH(&tree->chains, frame_of(tree, &frame));
        while (frame_step_out(tree->profile, &frame));
        id_map_put(&tree->chains_by_site, key, (uint32_t)tree->chains.count - 1);
    }
    return id_map_get(&tree->chains_by_site, key);
}

static uint32_t add_site(struct stack_tree *tree, uint32_t node, struct site site)
{
    for (uint32_t at = chain_of(tree, site); tree->chains.items[at]; at--) {
        uint32_t frame = tree->chains.items[at], parent = node;
        node = id_map_intern(&tree->children, id_map_pair(parent, frame));
        if (node == tree->nodes.count)
            VEC_PUSH(&tree->nodes,
                     (struct tree_node){parent, frame, stack_tree_frame(tree, frame)->function,
                                        parent ? tree->nodes.items[parent].depth + 1 : 0});
    }
    return node;
}

/* 0 for stack 0. */
static uint32_t node_of_stack(struct stack_tree *tree, uint32_t stack)
{
    const struct stack_row *stacks = profile_rows(tree->profile, TABLE_STACKS);
    uint32_t *known = tree->nodes_by_stack.items;
    for (; stack && !known[stack]; stack = stacks[stack].parent)
        VEC_PUSH(&tree->path, stack);
    uint32_t node = known[stack];
    while (tree->path.count > 0) {
        stack = tree->path.items[--tree->path.count];
        node = known[stack] = add_site(tree, node, (struct site){.address = stacks[stack].address});
    }
    return node;
}

uint32_t stack_tree_node(struct stack_tree *tree, uint32_t stack, uint32_t skid)
{
    if (stack && !skid)
        return node_of_stack(tree, stack);
    uint32_t node = id_map_get(&tree->nodes_by_skid, id_map_pair(stack, skid));
    if (!node) {
        const struct stack_row *stacks = profile_rows(tree->profile, TABLE_STACKS);
        node = add_site(tree, node_of_stack(tree, stacks[stack].parent),
                        (struct site){stacks[stack].address, skid});
        id_map_put(&tree->nodes_by_skid, id_map_pair(stack, skid), node);
    }
    return node;
}

void stack_tree_add_all(struct stack_tree *tree)
{
    if (tree->is_whole)
        return;
    const struct stack_row *stacks = profile_rows(tree->profile, TABLE_STACKS);
    const struct symbol_row *symbols = profile_rows(tree->profile, TABLE_SYMBOLS);
    const struct skid_row *skids = profile_rows(tree->profile, TABLE_SKIDS);
    for (uint32_t stack = 0; stack < tree->nodes_by_stack.count; stack++) {
        stack_tree_node(tree, stack, 0);
        for (uint32_t skid = symbols[stacks[stack].address].skid; skid; skid = skids[skid].next)
            stack_tree_node(tree, stack, skid);
    }
    tree->is_whole = true;
}
