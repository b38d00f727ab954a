/* jit_methods.h: the methods of ITT's JIT interface, which later events refer to by number. */
#pragma once

#include "symbols/jit_index.h"

struct jit_region;

/* Those of one process. A zeroed one is empty. */
struct jit_methods {
    VEC(struct jit_region) regions;
    struct id_map newest_regions; /* By method. Inlined code is listed under its parent. */
    struct id_map newest_loads;   /* By method. */
};

void jit_methods_release(struct jit_methods *methods);

/* `line_table` has ITT's form: pairs of 32-bit numbers, the offset where a line ends and the line.
 * A name or file that `code` lacks is that of the method's earlier code. */
void jit_methods_load(struct jit_methods *methods, struct jit_index *index, struct jit_code code,
                      struct bytes line_table);
void jit_methods_unload(struct jit_methods *methods, struct jit_index *index, uint32_t method,
                        uint64_t time_ns);
