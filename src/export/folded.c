/* folded.c: one line for each stack, root first, and then its count. */
#include <inttypes.h>

#include "export/flame_tree.h"

/* The format has no way to hold a semicolon, as in Rust's [u8; 4] or a Java signature. */
static void append_frame(struct text *out, const char *name)
{
    size_t start = out->length;
    text_append_string(out, name);
    for (char *at = out->data + start; (at = strchr(at, ';'));)
        *at = ':';
}

static struct error *write_folded(struct export_job *job)
{
    CLEANUP(flame_tree_release) struct flame_tree tree = {0};
    flame_tree_build(job, &tree);
    const struct call_node *nodes = tree.calls.nodes.items;
    CLEANUP(text_release) struct text buffer = {0};
    CLEANUP(vec_release) VEC(const char *) path = {0};
    for (uint32_t id = 1; id < tree.calls.nodes.count; id++) {
        uint64_t count =
            job->is_weighted ? export_amount(job, nodes[id].self_ns) : tree.self_counts[id];
        if (count == 0)
            continue;
        for (uint32_t at = id; tree.names[at]; at = nodes[at].parent)
            VEC_PUSH(&path, tree.names[at]);
        while (path.count > 0) {
            append_frame(&buffer, path.items[--path.count]);
            text_append_char(&buffer, path.count ? ';' : ' ');
        }
        text_printf(&buffer, "%" PRIu64 "\n", count);
        export_output_drain(job->output, &buffer, false);
    }
    export_output_drain(job->output, &buffer, true);
    return NULL;
}

const struct export_format folded_format = {
    .name = "folded",
    .summary = "One line for each stack, for flamegraph.pl, inferno and scripts",
    .default_keys = "",
    .frame_keys = "function",
    .holds_only_samples = true,
    .write = write_folded,
};
