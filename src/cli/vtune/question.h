/* question.h: the part of a query that all of VTune's reports share: filters and modes. */
#pragma once

#include "cli/vtune/request.h"
#include "query/query.h"

/* `out` is zeroed. Release it also after a failure. */
struct error *question_read(const struct vtune_request *request, struct query *out);
