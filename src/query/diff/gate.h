/* gate.h: whether one number grew by more than is allowed, for a CI job to fail on. */
#pragma once

#include "query/diff/runs.h"

#define GATE_METRICS "cpu|elapsed|task-p50|task-p99|frame-p50|frame-p99"

struct verdict {
    bool fails;
    const char *sentence; /* In the arena. After a failure it names what grew most. */
};

/* `metric` is one of GATE_METRICS, or NULL for the first. */
struct error *gate_check_metric(const char *metric);
struct error *gate_judge(const struct runs *runs, const struct query *query, const char *metric,
                         double allowed_percent, struct arena *arena, struct verdict *out);
