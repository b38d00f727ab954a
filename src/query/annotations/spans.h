/* spans.h: stretches of time that cover every thread of a process, as frames and regions do. */
#pragma once

#include <stdbool.h>

#include "profile/profile.h"

struct span {
    uint64_t start_ns, duration_ns; /* Since the target started. */
    uint64_t id;
    uint64_t label; /* A frame's number, or a region's task type. */
    uint32_t process, domain;
    uint32_t outer; /* The latest span that was open at its start, counting from 1; or 0. */
};

/* Add to `list`, and then call spans_order(). A zeroed set is empty. */
struct spans {
    VEC(struct span) list;
    VEC(size_t) process_starts;
};

void spans_order(struct spans *spans, const struct profile *profile);
/* The span that began last among those that hold the moment, or NULL. */
const struct span *spans_at(const struct spans *spans, const struct profile *profile,
                            const struct sample_row *moment);
#define SPANS_SAMPLE_COLUMNS (COLUMN_OF(sample, time_ns) | COLUMN_OF(sample, thread))
void spans_release(struct spans *spans);

static inline const struct span *spans_outer(const struct spans *spans, const struct span *span)
{
    return span->outer ? &spans->list.items[span->outer - 1] : NULL;
}

static inline bool span_holds(const struct span *span, uint64_t time_ns)
{
    return time_ns >= span->start_ns && time_ns - span->start_ns < span->duration_ns;
}
