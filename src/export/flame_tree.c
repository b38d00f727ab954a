#include "export/flame_tree.h"

#include <stdlib.h>

#include "base/memory.h"
#include "render/display.h"

/* The values of the keys that describe frames, or else of the others: "parse:120". */
static void append_name(struct text *out, const struct grouping *grouping,
                        const struct call_node *node)
{
    bool is_frame = node->parent != 0;
    uint32_t values[GROUPING_KEY_LIMIT];
    grouping_values(grouping, node->context, node->label, values);
    for (size_t i = 0; i < grouping->asked_count; i++) {
        const struct key_use *use = &grouping->uses[i];
        if ((use->key->of_frame != NULL) != is_frame)
            continue;
        const char *text = key_use_text(use, key_use_cell(use, values[i]));
        if (*text && out->length)
            text_append_string(out, is_frame ? ":" : ", ");
        display_append_harmless(out, text, "");
    }
    if (out->length == 0)
        text_append_string(out, "[none]");
}

static void name_nodes(const struct grouping *grouping, struct flame_tree *tree)
{
    CLEANUP(id_map_release) struct id_map known = {0};
    CLEANUP(text_release) struct text name = {0};
    for (size_t id = 1; id < tree->calls.nodes.count; id++) {
        const struct call_node *node = &tree->calls.nodes.items[id];
        if (!node->parent && !node->context)
            continue;
        uint64_t key = node->parent ? id_map_pair(0, node->label) : id_map_pair(node->context, 0);
        if (!id_map_get(&known, key)) {
            text_set_length(&name, 0);
            append_name(&name, grouping, node);
            id_map_put(&known, key, interner_add_string(&tree->texts, name.data));
        }
        tree->names[id] = interner_key(&tree->texts, id_map_get(&known, key));
    }
}

void flame_tree_build(struct export_job *job, struct flame_tree *out)
{
    const struct selection *selection = &job->selection;
    *out = (struct flame_tree){0};
    call_tree_build(selection, call_labeller_of(&job->grouping), &out->calls);
    out->self_counts = memory_alloc(out->calls.nodes.count, sizeof *out->self_counts);
    for (size_t i = 0; i < selection->bundles.count; i++)
        out->self_counts[out->calls.leaves[i]] += selection->bundles.items[i].sample_count;
    out->names = memory_alloc(out->calls.nodes.count, sizeof *out->names);
    name_nodes(&job->grouping, out);
}

void flame_tree_release(struct flame_tree *tree)
{
    call_tree_release(&tree->calls);
    free(tree->self_counts);
    free(tree->names);
    interner_release(&tree->texts);
}
