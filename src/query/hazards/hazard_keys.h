/* hazard_keys.h: filters and groups hazards. Here `kind` is a hazard's, and not a task's. */
#pragma once

#include "query/hazards/findings.h"

struct hazard_keys {
    struct query query; /* Without the filters on `kind`, and without groups. */
    struct key kind;
    VEC(struct filter) kind_filters;
    VEC(struct key_use) groups;
};

/* `out` must be zeroed, must not move, and must be released also after a failure. */
struct error *hazard_keys_start(const struct profile *profile, const struct query *query,
                                struct report *report, struct hazard_keys *out);
void hazard_keys_release(struct hazard_keys *use);

/* Drops the hazards that a filter on `kind` does not keep. */
void hazard_keys_filter(struct hazard_keys *use, struct hazards *hazards, struct report *report);
/* Adds the columns and a row for each group. */
void hazard_keys_tabulate(struct hazard_keys *use, const struct evidence *evidence,
                          const struct hazards *hazards, struct report *report);
