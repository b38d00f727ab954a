/* flame_tree.h: an export's call tree, with a name and a sample count for each node. */
#pragma once

#include "export/export.h"
#include "query/trees/call_tree.h"

struct flame_tree {
    struct call_tree calls;
    uint64_t *self_counts; /* By node. */
    /* Harmless as display.h has it. NULL for node 0, and for a root unless keys make contexts. */
    const char **names;
    struct interner texts;
};

void flame_tree_build(struct export_job *job, struct flame_tree *out);
void flame_tree_release(struct flame_tree *tree);
