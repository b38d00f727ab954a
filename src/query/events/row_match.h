/* row_match.h: finds the rows of a report again in another answer of the same view. */
#pragma once

#include "base/id_map.h"
#include "query/query.h"

/* Names one row after the other, by its naming cells and, in a tree, those of its ancestors. */
struct row_namer {
    VEC(size_t) columns;
    VEC(uint64_t) path;
    struct id_map repeats;
};

struct row_match {
    struct id_map rows; /* Of the first report, by name, counting from 1. */
    struct row_namer namer;
    VEC(uint32_t) found; /* For each row of the other so far: that of the first, or 0. */
};

/* `naming_columns` is ids between commas, or NULL for every key. */
void row_match_start(const struct report *first, const char *naming_columns, struct row_match *out);
void row_match_release(struct row_match *match);

/* Call before each other answer. */
void row_match_restart(struct row_match *match);
/* Brings `found` up to the other report's last row. Gives whether the first has that one too, and
 * so serves as a row_guide. */
bool row_match_follow(void *match, const struct report *other);
