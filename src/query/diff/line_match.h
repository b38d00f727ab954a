/* line_match.h: finds where the lines of a source file are in an edited copy. */
#pragma once

#include <stdint.h>

#include "query/code/source_text.h"

/* By line of `from`, counting from 1: its line in `to`, or 0 if it was removed. A line that was
 * changed in place keeps its place. The caller frees it. */
uint32_t *line_match_find(const struct source_text *from, const struct source_text *to);
