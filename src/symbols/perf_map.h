/* perf_map.h: reads a perf map, whose lines are "START SIZE NAME" with hexadecimal numbers. */
#pragma once

#include "symbols/jit_index.h"

/* Adds the whole lines as undated code from `time_ns`, and gives the number of bytes that they
 * take. If `is_all`, no more can be had, so a last line without its end counts too. */
size_t perf_map_parse(struct bytes text, bool is_all, uint64_t time_ns, struct jit_index *index,
                      uint64_t *malformed_count);
