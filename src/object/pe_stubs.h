/* pe_stubs.h: what the calls of a PE file go through: the incremental linker's jumps to the file's
 * own functions, the slots that hold the addresses of imported ones, and the jumps through those.
 */
#pragma once

#include "object/pe.h"

struct pe_stubs {
    const struct object_file *object;
    uint64_t jumps_start_vaddr, jumps_end_vaddr; /* The incremental linker's table. */
};

/* It leads to `target_vaddr` or to the import `symbol`. All is zero where there is no stub. */
struct pe_stub {
    uint64_t start_vaddr, end_vaddr;
    uint64_t target_vaddr;
    const char *symbol;
    bool is_slot;
};

struct pe_stubs pe_stubs_open(const struct object_file *object);
/* One of the incremental linker's jumps. */
struct pe_stub pe_stubs_jump_at(const struct pe_stubs *stubs, uint64_t vaddr);
/* A slot, or a jump through one, that starts there. */
struct pe_stub pe_stubs_import_at(const struct pe_stubs *stubs, uint64_t vaddr);
