/* state.h: what the files of the PDB reader share. A unit is what the format calls a module: the
 * debug info of one object file. */
#pragma once

#include "base/id_map.h"
#include "base/vec.h"
#include "symbols/msvc/speller.h"
#include "symbols/pdb/pdb.h"

enum pdb_symbol_kind {
    S_LDATA32 = 0x110c,
    S_GDATA32 = 0x110d,
    S_PUB32 = 0x110e,
    S_LPROC32 = 0x110f,
    S_GPROC32 = 0x1110,
    S_SEPCODE = 0x1132,
    S_COMPILE3 = 0x113c,
    S_BUILDINFO = 0x114c,
    S_INLINESITE = 0x114d,
    S_INLINESITE_END = 0x114e,
    S_INLINESITE2 = 0x115d,
};

enum {
    PDB_FIRST_SYMBOL_AT = 4, /* In a unit's stream, after its signature. */
};

/* A symbol, a type or an id. Its kind is 0 and `in` has failed if it could not be read. */
struct pdb_record {
    uint16_t kind;
    struct cursor in;
    uint32_t next_at;
};

/* A run of the binary that came from one section of one unit. */
struct pdb_piece {
    uint64_t start_vaddr, end_vaddr;
    uint32_t unit;
    bool is_single; /* It is a COMDAT, and so holds one function or variable. */
};

struct pdb_procedure {
    uint64_t start_vaddr, end_vaddr;
    uint64_t parent_vaddr; /* For separated code, an address in its function; else 0. */
    uint64_t cold_vaddr;   /* Where the first code that was separated from it starts, or 0. */
    const char *name;
    uint32_t type;
    uint32_t body_at, end_at; /* The symbols nested in it. */
    struct named_code *named;
};

struct pdb_unit {
    const char *name;
    struct msf_stream stream;
    uint32_t symbols_bytes, old_lines_bytes, lines_bytes;

    bool has_procedures;
    VEC(struct pdb_procedure) procedures; /* Sorted. */
    bool is_cpp;
    bool describes_optimisation; /* It was built with /Zo. */
    enum debug_compiler compiler;
    uint32_t build_info; /* An id. */
};

/* The stream of types, or that of ids. */
struct pdb_table {
    struct msf_stream stream;
    uint32_t first_index, count;
    bool is_stripped;
    uint32_t *positions; /* 0 where not known yet. */
};

struct pdb_variable {
    uint64_t vaddr;
    const char *name;
};

struct pdb_variables {
    VEC(struct pdb_variable) list;
};

struct pdb {
    struct arena arena;
    struct msf *file;
    const struct object_file *object;
    bool is_32_bit, is_damaged, is_partial;
    VEC(struct object_section) sections; /* By number, with addresses, sizes and flags alone. */
    VEC(struct pdb_piece) pieces;        /* Sorted. */
    VEC(struct pdb_unit) units;
    struct msf_stream strings, globals, publics;
    struct cursor strings_text, publics_by_address;
    struct pdb_table types, ids;

    struct id_map positions_by_public, positions_by_inlinee, positions_by_source;
    VEC(const struct named_code *) named_publics;
    VEC(const struct debug_function *) inlinees;
    VEC(const struct debug_source *) sources;
    bool has_variables;
    struct pdb_variables variables;
};

/* Notes the damage if the cursor has failed. */
static inline bool pdb_is_sound(struct pdb *pdb, const struct cursor *in)
{
    pdb->is_damaged |= in->failed;
    return !in->failed;
}

struct pdb_record pdb_record_at(struct pdb *pdb, const struct msf_stream *stream, uint32_t at);
/* Fails the cursor if the name has characters that no compiler writes. */
const char *pdb_read_name(struct cursor *in);
/* 0 if the place is in no section. */
uint64_t pdb_vaddr(const struct pdb *pdb, uint16_t section, uint32_t offset_bytes);
/* Reads an offset and then a section. */
uint64_t pdb_read_vaddr(const struct pdb *pdb, struct cursor *in);
/* From the table of strings; "" if it has none there. */
const char *pdb_string(struct pdb *pdb, uint32_t at);
/* NULL if there is none. */
const struct pdb_piece *pdb_piece_at(const struct pdb *pdb, uint64_t vaddr);

/* NULL if there is none. Sets `*unit_out` otherwise. */
struct pdb_procedure *pdb_find_procedure(struct pdb *pdb, uint64_t vaddr,
                                         struct pdb_unit **unit_out);
/* Names as users see them, from one that the compiler wrote out and a type, which may be 0. */
struct function_name pdb_function_name(struct pdb *pdb, const char *name, uint32_t type);
/* Lists the other public functions that start at the same address as folded. */
void pdb_add_folded(struct pdb *pdb, struct named_code *code);
struct debug_build pdb_unit_build(struct pdb *pdb, const struct pdb_unit *unit);
