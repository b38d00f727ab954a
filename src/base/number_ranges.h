/* number_ranges.h: a set of numbers, written as in "0,4-7". A zeroed one is empty. */
#pragma once

#include <stdint.h>

#include "base/text.h"
#include "base/vec.h"

struct number_range {
    uint32_t first, last;
};

struct number_ranges {
    VEC(struct number_range) list;
};

/* Adds those of a text. False if it is malformed. */
bool number_ranges_parse(struct number_ranges *ranges, const char *text);
/* Add numbers in rising order. */
void number_ranges_add(struct number_ranges *ranges, uint32_t number);
bool number_ranges_hold(const struct number_ranges *ranges, uint32_t number);
/* Writes at most `limit` ranges, and then "...". */
void number_ranges_append(const struct number_ranges *ranges, size_t limit, struct text *out);
void number_ranges_release(struct number_ranges *ranges);
