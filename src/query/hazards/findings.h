/* findings.h: the patterns that held often enough to be called hazards. */
#pragma once

#include "query/hazards/copies.h"

struct finding {
    enum hazard_kind kind;
    const struct met_instruction *instruction;
    const struct met_instruction *other; /* NULL for a split. */
    const struct met_pattern *pattern;   /* The commonest with the other's line. */
    uint64_t hit_count, page_count;      /* With any instruction of that line. */
    uint64_t count;                      /* Of the accesses that could be judged. */
};

struct findings {
    struct evidence evidence;
    struct copies copies;
    VEC(struct finding) all; /* By falling time. */
};

/* The findings that differ only by unrolling. */
struct hazard {
    struct finding sum; /* The one with the most time, but with the counts of all. */
    uint64_t self_ns;
    VEC(const struct met_instruction *) instructions;
};

struct hazards {
    struct hazard *items;
    size_t count, capacity;
};

/* Of all code, whatever --function says. The rules for `out` are those of evidence_gather(). */
struct error *findings_make(const struct subject *subject, struct report *report,
                            struct findings *out);
void findings_release(struct findings *findings);

/* Those that the query shows, by falling time. `out` must be zeroed. */
void findings_list_hazards(struct findings *findings, struct hazards *out);
void hazards_release(struct hazards *hazards);

const char *finding_kind_name(enum hazard_kind kind);

static inline bool finding_is_sharing(const struct finding *finding)
{
    return finding->kind == HAZARD_FALSE_SHARING || finding->kind == HAZARD_TRUE_SHARING;
}
