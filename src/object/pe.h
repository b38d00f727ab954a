/* pe.h: what a PE file has besides the layout of object_file.h.
 *
 * Its addresses are those of the base that the file asks for; an `_rva` counts from that base. Its
 * build id is the GUID and age of its PDB, as they are stored, or else a checksum of what it loads.
 * Sections are numbered from 1, as COFF and PDB do. */
#pragma once

#include "object/object_file.h"

enum {
    PE_GUID_BYTES = 16,
    PE_PDB_ID_BYTES = PE_GUID_BYTES + 4,
    PE_COFF_SYMBOL_BYTES = 18,
};

struct pe_directory {
    uint32_t rva, size_bytes;
};

struct pe_image {
    uint64_t base_vaddr;
    const char *pdb_path; /* As the linker wrote it, or NULL. */
    struct pe_directory exports, imports;
    struct bytes functions;        /* The table of .pdata; empty unless the code is x86-64. */
    struct bytes symbols, strings; /* COFF's, which only MinGW leaves in. */
};

/* What is loaded from there to the end of its section. */
static inline struct bytes pe_bytes_at(const struct object_file *object, uint32_t rva)
{
    return object_file_bytes_at(object, object_file_pe(object)->base_vaddr + rva);
}

/* One entry of .pdata. */
struct pe_function {
    uint32_t start_rva, end_rva, unwind_rva;
};

size_t pe_function_count(const struct pe_image *pe);
/* Zeroed past the end. */
struct pe_function pe_function(const struct pe_image *pe, size_t index);
/* How many entries start at or before the address. */
size_t pe_functions_up_to(const struct pe_image *pe, uint32_t rva);
