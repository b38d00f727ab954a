/* annotation_facts.h: what can be said of a result's annotations without reading them. */
#pragma once

#include "profile/profile.h"
#include "query/report.h"

/* Of an EVENTS table. */
uint64_t annotation_facts_row_count(const struct profile *profile, enum table table);

void annotation_facts_warn_of_loss(const struct profile *profile, struct report *report);
/* Says that the result has no such thing, why that may be, and how to get some. */
void annotation_facts_warn_of_absence(const struct profile *profile, const char *noun,
                                      struct report *report);
/* Of stray ends, tasks never ended, calls that were only counted, and pauses. */
void annotation_facts_warn_of_oddities(const struct profile *profile, struct report *report);

uint64_t annotation_facts_unserved_count(const struct profile *profile);
/* Such as "__itt_heap_record (12), __itt_sync_prepare (3)". */
const char *annotation_facts_unserved_list(const struct profile *profile, struct arena *arena);

/* A row for each block of TASKS, from block 0 on. NULL if a part lacks them. */
const struct task_block_row *annotation_facts_task_blocks(const struct profile *profile);
