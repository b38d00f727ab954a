/* pdata.h: unwind rules for x86-64 code in a PE file, from .pdata and the code itself. */
#pragma once

#include "object/pe.h"
#include "unwind/rule.h"

enum {
    PDATA_ROOT_COUNT = 3
};

struct pdata {
    const struct object_file *object;
    uint64_t root_vaddrs[PDATA_ROOT_COUNT]; /* Of the functions that start a stack, or 0. */
};

/* Borrows `object`, which must be a PE file. */
struct pdata pdata_open(const struct object_file *object);

/* As in unwind_table.h. Chained entries of one function that adjoin are one range. */
bool pdata_range(const struct pdata *pdata, uint64_t vaddr, uint64_t *start_vaddr_out,
                 uint64_t *end_vaddr_out);
struct unwind_rule pdata_rule(const struct pdata *pdata, uint64_t vaddr, bool is_return,
                              struct arena *rows);
