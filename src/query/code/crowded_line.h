/* crowded_line.h: a hot line that stands for too many instructions to say where its time goes. */
#pragma once

#include "query/code/code_times.h"
#include "query/code/line_times.h"

/* If the line is hot and stands for a whole loop or many instructions, warns of that and gives its
 * hottest instructions, one a line. Otherwise NULL. */
const char *crowded_line_explain(const struct line_times *lines, const struct code_times *code,
                                 const struct line_time *line, struct report *report);
