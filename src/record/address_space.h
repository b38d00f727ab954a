/* address_space.h: which module is at each address of a process. A zeroed one is empty. */
#pragma once

#include <stdint.h>

#include "base/vec.h"

struct mapping {
    uint64_t start_vaddr, end_vaddr;
    uint64_t file_offset;  /* Of the start. */
    struct module *module; /* NULL for code that has no object file. */
};

struct address_space {
    VEC(struct mapping) mappings; /* In order, and without overlap. */
    size_t last_hit;
    uint32_t change_count;
};

/* Cuts what it covers out of the earlier mappings. */
void address_space_map(struct address_space *space, struct mapping mapping);
/* NULL if there is none. Valid until the space changes. */
const struct mapping *address_space_find(struct address_space *space, uint64_t vaddr);
void address_space_copy(struct address_space *to, const struct address_space *from);
void address_space_release(struct address_space *space);
