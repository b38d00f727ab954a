/* leads.h: the usual places that a warning leads to. */
#pragma once

#include "query/report.h"

#define LEAD_TO_TIMELINE ((struct report_lead){.view = "timeline"})
#define LEAD_TO_TASKS ((struct report_lead){.view = "tasks"})
#define LEAD_TO_SAMPLE_COUNTS ((struct report_lead){.view = "hotspots"})
#define LEAD_TO_MODULES ((struct report_lead){.view = "bottom-up", .group_by = "module,function"})
#define LEAD_TO_BROKEN_STACKS ((struct report_lead){.view = "top-down", .search = "[broken stack]"})

/* The samples whose key has that value, each above its callers. */
static inline struct report_lead lead_to_samples(const char *key, const char *value,
                                                 struct report *report)
{
    return (struct report_lead){.view = "bottom-up",
                                .filter = arena_printf(&report->arena, "%s=%s", key, value)};
}

/* For time that has no stack, such as "function=[kernel]". */
static inline struct report_lead lead_to_threads(const char *filter)
{
    return (struct report_lead){.view = "hotspots", .group_by = "thread", .filter = filter};
}
