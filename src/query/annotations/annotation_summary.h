/* annotation_summary.h: the summary's part about tasks, frames and other annotations. It takes
 * about as long for any number of them. */
#pragma once

#include "query/query.h"

/* Adds rows of a name and a value. */
void annotation_summary_add_rows(const struct profile *profile, struct report *report);
/* Whether there are tasks that the next does not list, so that samples must rank them. */
bool annotation_summary_leaves_tasks(const struct profile *profile, const struct query *query);
/* Adds sections for a reader, if there are annotations. */
struct error *annotation_summary_tell(const struct profile *profile, const struct query *query,
                                      struct report *report);
/* The views that have something to show, and then NULL. They live in the arena. */
const struct view **annotation_summary_views(const struct profile *profile, struct arena *arena);
