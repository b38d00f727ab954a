/* jit_index.h: which code a JIT compiler had put at an address of one process, at any time.
 * Announcements may come long after the fact, and from several sources. Threads: no locking. */
#pragma once

#include <stdbool.h>

#include "base/interner.h"
#include "base/units.h"

#define JIT_MEMORY_LIMIT_BYTES (256 * MIB)

/* It holds up to the next one. Line 0 is none. */
struct jit_line {
    uint64_t offset;
    const char *file;
    uint32_t line;
};

struct jit_code {
    uint64_t time_ns; /* From when it is there. If it is undated: from when it may have been. */
    uint64_t start_vaddr, size_bytes;
    const char *name;             /* NULL says that the earlier code is gone. */
    const char *module;           /* The compiler's name for itself, or NULL. */
    const char *file;             /* May be NULL. */
    const struct jit_line *lines; /* In order. */
    const uint8_t *bytes;         /* May be NULL. */
    uint32_t line_count;
    uint32_t method, inlined_into; /* The compiler's own numbers, or 0. */
    uint32_t child_pid;            /* Not 0 if a forked child announced it through our file. */
    uint32_t serial;               /* Set by the index. */
    bool is_undated, is_32_bit;
};

/* What the indexes of one recording have in common. Starts zeroed. */
struct jit_totals {
    uint64_t used_bytes, code_bytes;
    uint64_t refused_count; /* Announcements that came when the memory was used up. */
    uint32_t code_count;
    uint64_t oldest_news_ns; /* The least time of the code added since its user last reset it. */
};

struct jit_extent;
struct jit_link;

/* Set the first group, and leave the rest zeroed. */
struct jit_index {
    struct jit_totals *totals;
    /* A forked process starts with the code that its parent had. */
    const struct jit_index *parent;
    uint64_t fork_ns;
    uint32_t own_pid; /* As the process sees it. */

    struct arena arena;
    struct interner texts;
    VEC(struct jit_extent) extents;
    VEC(struct jit_link) links;
    struct id_map extents_by_key, links_by_bucket;
    uint64_t latest_ns; /* Of any dated code. */
    uint32_t level_mask;
    bool has_inlined_code;
    uint64_t used_bytes, code_bytes;
};

void jit_index_release(struct jit_index *index);

/* Copies the code with all that it points to. NULL if it has no size, or memory has run out. */
const struct jit_code *jit_index_add(struct jit_index *index, const struct jit_code *code);
/* Says that code of this index is gone, unless other code has taken its place already. */
void jit_index_remove(struct jit_index *index, const struct jit_code *code, uint64_t time_ns);
/* The code of this index has moved. NULL if memory has run out. */
const struct jit_code *jit_index_move(struct jit_index *index, const struct jit_code *code,
                                      uint64_t start_vaddr, uint64_t time_ns);

struct jit_match {
    const struct jit_code *code; /* NULL if nothing is known. It may say that code is gone. */
    /* Undated code of another name at the same address. If they tie, nothing speaks for either. */
    const struct jit_code *rival;
    bool is_tie;
};

/* Dated code counts before undated code. */
struct jit_match jit_index_find(const struct jit_index *index, uint64_t vaddr, uint64_t time_ns);
/* The code that is inlined into `outer` at this address, or NULL. */
const struct jit_code *jit_index_find_inlined(const struct jit_index *index,
                                              const struct jit_code *outer, uint64_t vaddr,
                                              uint64_t time_ns);

/* The least offset above `offset` at which the line can change, or the size. */
uint64_t jit_code_next_line(const struct jit_code *code, uint64_t offset);
/* Zeros where there is none. */
struct jit_line jit_code_line(const struct jit_code *code, uint64_t vaddr);
