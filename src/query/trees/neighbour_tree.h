/* neighbour_tree.h: the tree of one function's callees, or of its callers. Its top level is the
 * direct ones, and each sample under the function counts once, also in a recursion. */
#pragma once

#include "query/function_set.h"
#include "query/trees/call_tree.h"

/* As call_tree_build(). A bundle that is not under the function has leaf 0. */
void neighbour_tree_build(const struct selection *selection, struct call_labeller labeller,
                          const struct function_set *subject, bool of_callers,
                          struct call_tree *out);
