/* loop_survey.h: what the views of loops start from: each loop's time, and what bursts saw in it.
 */
#pragma once

#include "query/code/loop_times.h"
#include "query/hazards/evidence.h"

struct loop_survey {
    struct subject subject;
    struct evidence evidence;
    struct code_times code;
    struct timed_loops loops;
};

/* `out` must be zeroed, must not move, and must be released also after a failure. */
struct error *loop_survey_make(const struct profile *profile, const struct query *query,
                               struct report *report, struct loop_survey *out);
void loop_survey_release(struct loop_survey *survey);
