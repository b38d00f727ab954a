#include "query/code/loop_survey.h"

struct error *loop_survey_make(const struct profile *profile, const struct query *query,
                               struct report *report, struct loop_survey *out)
{
    TRY(subject_select(profile, query, report, &out->subject));
    TRY(evidence_gather(&out->subject, report, &out->evidence));
    code_times_measure(&out->subject, &out->code);
    loop_times_measure(&out->code, &out->loops);
    return NULL;
}

void loop_survey_release(struct loop_survey *survey)
{
    evidence_release(&survey->evidence);
    loop_times_release(&survey->loops);
    code_times_release(&survey->code);
    subject_release(&survey->subject);
}
