/* paused_spans.h: when recording was paused. */
#pragma once

#include "profile/profile.h"

struct paused_span {
    uint64_t start_ns, end_ns; /* Since the target started. */
    const struct profile_part *part;
};

/* Part by part, in order of time. They live in the arena. */
const struct paused_span *paused_spans(const struct profile *profile, struct arena *arena,
                                       size_t *count_out);
