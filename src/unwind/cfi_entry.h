/* cfi_entry.h: parses the entries of .eh_frame and .debug_frame. */
#pragma once

#include "base/cursor.h"

struct cfi_section {
    struct bytes bytes;
    uint64_t vaddr;
    uint8_t pointer_bytes;
    bool is_debug_frame;
};

/* A frame description entry, with what it takes from its common entry. */
struct cfi_entry {
    uint64_t start_vaddr, end_vaddr;
    struct bytes common_program, program;
    uint64_t code_factor;
    int64_t data_factor;
    bool is_signal_frame;
};

/* False if what lies at `offset` is malformed or describes no code. *next_offset_out is that of the
 * following entry, or 0 at the end. */
bool cfi_entry_parse(const struct cfi_section *section, uint64_t offset, struct cfi_entry *out,
                     uint64_t *next_offset_out);

/* Reads a pointer in a DW_EH_PE encoding. `in` is over the section's bytes. */
uint64_t cfi_read_pointer(const struct cfi_section *section, struct cursor *in, uint8_t encoding);
