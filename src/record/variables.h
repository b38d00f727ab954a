/* variables.h: finds the module that holds some data. resolution_variable_at() later names it. */
#pragma once

#include "record/processes.h"

struct variable_place {
    uint32_t module; /* Its id, or 0 for memory that is no part of a module. */
    uint64_t offset; /* The address as the module's file states it. */
};

/* Records the module on first use. Takes time in proportion to the number of mappings. */
struct variable_place variables_locate(struct process *process, uint64_t vaddr);
