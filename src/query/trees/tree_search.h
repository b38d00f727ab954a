/* tree_search.h: which parts of a tree have a name that holds some text, in either case. */
#pragma once

#include "query/trees/tree_walk.h"

/* A zeroed search matches nothing. */
struct tree_search {
    const char *text;
    uint64_t matched_ns; /* Of the stacks that have a match. */
    uint8_t *marks;      /* By node. */
};

/* It lives in the walk's arena. */
struct tree_search tree_search_for(struct tree_walk *walk, const char *text);
bool tree_search_matches(const struct tree_search *search, struct tree_walk *walk,
                         const struct limb *limb);
/* Whether a frame below the limb, which is not yet expanded, matches. Callers do not count. */
bool tree_search_lies_below(const struct tree_search *search, const struct tree_walk *walk,
                            const struct limb *limb);
