/* setup.h: what the command line gives every query of a server. */
#pragma once

#include "query/diff/runs.h"

/* Either may be NULL. Queries use them until the process ends, so they are never released. */
struct server_setup {
    const struct code_rules *rules;
    const struct runs *runs; /* To compare. */
};
