/* task_stack_tree.h: folds the task stacks, of which there may be several for each sample, into a
 * tree of labels, without loading them. It takes 4 bytes for each. */
#pragma once

#include "profile/profile.h"

struct task_stack_node {
    uint32_t parent; /* Below its own id. */
    uint32_t label;
};

struct task_stack_tree {
    VEC(struct task_stack_node) nodes; /* Node 0 is that of no task. */
    uint32_t *by_task_stack;
};

/* Gets each block of TASK_STACKS in turn, and gives each row a label. */
typedef void task_stack_labeller(void *context, const struct profile_scan *block,
                                 uint32_t *labels_out);

/* `scan` needs only the profile and the labeller's columns, and gets the count of damaged rows. */
void task_stack_tree_build(struct profile_scan *scan, task_stack_labeller *label, void *context,
                           struct task_stack_tree *out);
void task_stack_tree_release(struct task_stack_tree *tree);
