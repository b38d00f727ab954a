/* pdb.h: the names, lines and inline chains in a PDB. Only the parts that a question needs are
 * read. Addresses are those of the PE file at the base that it asks for. What these functions give
 * lasts as long as the PDB is open. Threads: no locking. */
#pragma once

#include "object/msf.h"
#include "symbols/debug_info.h"
#include "symbols/function_symbols.h"

struct pdb;

/* Takes `file`, also if it fails. Borrows `object`, the binary, which is NULL if that is gone. */
struct error *pdb_open(struct msf *file, const struct object_file *object, uint64_t base_vaddr,
                       bool is_32_bit, struct pdb **out);
void pdb_close(struct pdb *pdb);
DEFINE_CLEANUP(pdb, pdb_close)

const struct msf *pdb_file(const struct pdb *pdb);
/* Fails if a question so far met damage, or the PDB leaves its contents in other files. */
struct error *pdb_check(const struct pdb *pdb);

/* A function that has debug info, or a part that was separated from one. NULL if there is none. */
const struct named_code *pdb_procedure_at(struct pdb *pdb, uint64_t vaddr);
/* The first part that was separated from a function, or NULL. */
const struct named_code *pdb_cold_part(struct pdb *pdb, const struct named_code *code);
/* A function that only the linker's public symbols name, or NULL. */
const struct named_code *pdb_public_at(struct pdb *pdb, uint64_t vaddr);
/* The name of the global or static variable around `vaddr`, or NULL. */
const char *pdb_variable_at(struct pdb *pdb, uint64_t vaddr, uint64_t *start_vaddr_out);

/* As debug_info_answer(). */
void pdb_answer(struct pdb *pdb, struct debug_query *queries, size_t count);
