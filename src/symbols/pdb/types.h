/* types.h: the tables of types and of ids, as far as names need them. */
#pragma once

#include "symbols/pdb/state.h"

enum pdb_leaf_kind {
    LF_MODIFIER = 0x1001,
    LF_POINTER = 0x1002,
    LF_PROCEDURE = 0x1008,
    LF_MFUNCTION = 0x1009,
    LF_ARGLIST = 0x1201,
    LF_ARRAY = 0x1503,
    LF_CLASS = 0x1504,
    LF_STRUCTURE = 0x1505,
    LF_UNION = 0x1506,
    LF_ENUM = 0x1507,
    LF_INTERFACE = 0x1519,
    LF_FUNC_ID = 0x1601,
    LF_MFUNC_ID = 0x1602,
    LF_BUILDINFO = 0x1603,
    LF_SUBSTR_LIST = 0x1604,
    LF_STRING_ID = 0x1605,
    LF_CLASS2 = 0x1608,
    LF_STRUCTURE2 = 0x1609,
};

enum {
    PDB_FIRST_INDEX = 0x1000, /* Those below stand for built-in types. */
};

/* Of kind 0 if the table has no such record. */
struct pdb_record pdb_table_get(struct pdb *pdb, struct pdb_table *table, uint32_t index);
/* The text of an LF_STRING_ID; "" for any other id. */
const char *pdb_id_text(struct pdb *pdb, struct speller *speller, uint32_t id);

/* As the compiler wrote it; "" if the type is no class, union or enum. */
const char *pdb_class_name(struct pdb *pdb, uint32_t type);
/* As in "(int) const"; "" if the type is no function's. */
const char *pdb_parameters(struct pdb *pdb, struct speller *speller, uint32_t type);
