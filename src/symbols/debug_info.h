/* debug_info.h: from addresses to inline chains, files and lines, by a module's DWARF. A PDB
 * gives the same answers through pdb/pdb.h.
 * Threads: one caller, for which it works on several. */
#pragma once

#include "object/debug_search.h"
#include "symbols/debug_source.h"

enum debug_compiler {
    DEBUG_COMPILER_OTHER,
    DEBUG_COMPILER_GCC,
    DEBUG_COMPILER_CLANG,
    DEBUG_COMPILER_RUSTC,
    DEBUG_COMPILER_MSVC,
};

struct debug_build {
    enum debug_compiler compiler;
    bool is_unoptimised, is_fortran;
    bool omits_inlines; /* The compiler inlined calls without describing them. */
};

struct debug_function {
    const char *symbol;                /* Its linkage name, or NULL. */
    const char *name;                  /* With its scopes; may be NULL where there is a symbol. */
    const char *parameters;            /* NULL unless `name` is just as users should see it. */
    uint64_t code_vaddr;               /* The start of a copy that was not inlined, or 0. */
    const struct debug_source *source; /* Where it is defined, or NULL. */
    uint32_t line;
    struct debug_build build;
    bool is_wrapper; /* Its author marked it as artificial. */
};

struct debug_frame {
    const struct debug_function *function; /* NULL where only a line is known. */
    const struct debug_source *source;     /* NULL, with line 0, where no line is. */
    uint32_t line;
    const struct debug_frame *caller; /* The line that the function was inlined into, or NULL. */
};

struct debug_query {
    uint64_t vaddr;
    struct debug_frame frame; /* The answer: the innermost frame that is no intrinsic or wrapper. */
};

struct debug_info;

/* Borrows its arguments. `file` has the DWARF of the binary at `binary_path`. */
struct debug_info *debug_info_create(const struct object_file *file, const char *binary_path,
                                     const struct debug_search *search);
void debug_info_destroy(struct debug_info *info);
DEFINE_CLEANUP(debug_info, debug_info_destroy)

/* Call once, with the queries zeroed but for `vaddr`, and sorted. The answers last as long as
 * `info`. A failure names a file that is damaged or missing; the rest is answered all the same. */
struct error *debug_info_answer(struct debug_info *info, struct debug_query *queries, size_t count);
