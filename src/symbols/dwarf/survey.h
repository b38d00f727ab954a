/* survey.h: one pass over a unit's lines and one over its entries, for all addresses in question.
 * It finds each one's row and innermost function, and names nothing yet. */
#pragma once

#include "symbols/dwarf/describe.h"

enum {
    DWARF_NEIGHBOUR_COUNT = 2
};

struct dwarf_probe {
    uint64_t vaddr;
    struct debug_query *query; /* NULL for a probe that only serves as a neighbour. */
    bool has_row;
    uint32_t file, line;
    uint32_t instance; /* The innermost; 0 if none. */
    /* Where its own line says nothing: the nearest code before and after that has one, or 0. */
    uint64_t neighbour_vaddrs[DWARF_NEIGHBOUR_COUNT];
};

/* A function's own code, or an inlined copy of it. */
struct dwarf_instance {
    uint32_t parent, host; /* What it was inlined into, or 0; and the outermost of those. */
    struct dwarf_place origin;
    uint64_t start_vaddr; /* Of a host. */
    uint64_t call_file;   /* All ones if it is not stated. */
    uint32_t call_line;
};

struct dwarf_survey {
    struct dwarf_unit *unit;
    struct dwarf_describer *describer;
    VEC(struct dwarf_probe) probes;       /* Sorted. The caller adds those with queries. */
    VEC(struct dwarf_instance) instances; /* By id. */
    /* The functions that have code of their own in this unit. */
    struct id_map hosts_by_origin;
};

/* A key that tells entries apart. */
uint64_t dwarf_place_key(struct dwarf_place place);

/* Fails if the unit is damaged, and keeps what it found all the same. */
struct error *dwarf_survey_run(struct dwarf_survey *survey);
/* Writes the answers to the probes' queries. */
void dwarf_survey_answer(const struct dwarf_survey *survey);
void dwarf_survey_release(struct dwarf_survey *survey);
