/* source_layout.h: which lines the source view shows, file by file. */
#pragma once

#include "query/code/code_times.h"
#include "query/code/line_times.h"
#include "query/code/source_text.h"

struct line_range {
    uint32_t first, last;
};

struct source_page {
    uint32_t file;
    struct source_text text;
    bool is_own; /* Otherwise it holds inlined code, and may overlap a page that is. */
    uint64_t heat_ns;
    VEC(struct line_range) ranges; /* Rising, and apart. */
};

struct source_layout {
    VEC(struct source_page) pages; /* The function's own first, then by time. */
    struct id_map page_ids;
};

/* The function's whole text, and the lines around those of inlined code that have at least
 * `least_ns`. Of a file without text, only the lines with time. `out` must be zeroed. */
void source_layout_make(const struct line_times *lines, const struct code_times *code,
                        uint64_t least_ns, struct arena *arena, struct source_layout *out);
void source_layout_release(struct source_layout *layout);
