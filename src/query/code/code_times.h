/* code_times.h: lays a selection's time onto the embedded instructions. */
#pragma once

#include "query/code/listing.h"
#include "query/code/subject.h"
#include "query/trees/call_tree.h"

struct code_times {
    const struct subject *subject;
    struct listings listings; /* With their `times` filled. */
    struct call_tree tree;    /* A node's label is an index of `places`. */
    VEC(struct code_place) places;
    struct id_map labels;
    uint64_t unlisted_ns; /* Self time in user-mode code that is not embedded. */
};

/* Covers the subject's function and its hosts, or all code if it has none. `out` must be zeroed,
 * and must not move. */
void code_times_measure(const struct subject *subject, struct code_times *out);
void code_times_release(struct code_times *times);
/* The instruction of a frame: for a caller, its call. */
struct code_place code_times_place(struct code_times *times, const struct frame *frame);
/* Whether the instruction belongs to the subject's function, if it has one. */
bool code_times_shows(const struct code_times *times, const struct listing *listing,
                      uint32_t instruction);

static inline enum instruction_syntax code_times_syntax(const struct code_times *times)
{
    return times->subject->query.is_att_syntax ? SYNTAX_ATT : SYNTAX_INTEL;
}
