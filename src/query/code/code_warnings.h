/* code_warnings.h: says where debug info or the result falls short, and what fixes it. */
#pragma once

#include "query/code/code_times.h"

/* Of the code with noticeable time, in the subject's function if it has one: functions without
 * lines or optimisation, and source files that changed after the build. */
void code_warnings_add(const struct subject *subject, struct report *report);
/* Of the time in code that the result does not embed. */
void code_warnings_of_unlisted(const struct code_times *times, struct report *report);
/* Why the file's text is missing. Does nothing if it is not. */
void code_warnings_of_missing_source(const struct subject *subject, uint32_t file,
                                     struct report *report);
/* Advice on how to get finer lines in that function. */
const char *code_warnings_finer_lines(const struct profile *profile, uint32_t function);
