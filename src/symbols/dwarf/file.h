/* file.h: the DWARF sections of one file, and the headers of its units.
 * Threads: any number may share a loaded file. */
#pragma once

#include "base/cursor.h"
#include "base/vec.h"
#include "object/object_file.h"

#define DWARF_SECTIONS(X)                \
    X(INFO, ".debug_info")               \
    X(LINE, ".debug_line")               \
    X(STR, ".debug_str")                 \
    X(ABBREV, ".debug_abbrev")           \
    X(LINE_STR, ".debug_line_str")       \
    X(STR_OFFSETS, ".debug_str_offsets") \
    X(ADDR, ".debug_addr")               \
    X(RANGES, ".debug_ranges")           \
    X(RNGLISTS, ".debug_rnglists")

#define AS_DWARF_SECTION(id, name) DWARF_##id,
enum dwarf_section {
    DWARF_SECTIONS(AS_DWARF_SECTION) DWARF_SECTION_COUNT
};

/* How wide a unit's or a line table's fields are. */
struct dwarf_format {
    uint16_t version;
    uint8_t address_bytes, offset_bytes;
};

struct dwarf_header {
    uint64_t offset; /* In .debug_info. */
    struct bytes bytes;
    size_t root_pos; /* Like every `pos`, counted from the start of `bytes`. */
    struct dwarf_format format;
    uint8_t type; /* DW_UT_* */
    uint64_t abbrev_offset, split_id;
};

struct dwarf_file {
    const struct object_file *object;
    struct bytes sections[DWARF_SECTION_COUNT];
    struct text storage[DWARF_SECTION_COUNT];
    VEC(struct dwarf_header) headers;
    const struct dwarf_file *shared;           /* What dwz moved out, or NULL. */
    uint64_t code_start_vaddr, code_end_vaddr; /* Around all of the executable sections. */
    _Atomic uint64_t reread_bytes;
};

/* Borrows `object`. `suffix` follows each section's name: "" or ".dwo". `out` must be zeroed, and
 * released even on failure. */
struct error *dwarf_file_load(const struct object_file *object, const char *suffix,
                              struct dwarf_file *out);
/* Keeps the headers before a damaged one. */
struct error *dwarf_file_list_units(struct dwarf_file *file);
void dwarf_file_release(struct dwarf_file *file);
struct error *dwarf_file_damaged(const struct dwarf_file *file, enum dwarf_section section);

/* Any number of units or entries may refer to one table of abbreviations or ranges, which would
 * make the work grow as the square of the file's size. This counts each reading of one, and the
 * cursor of dwarf_file_shared_table() has failed once there were too many. */
void dwarf_file_count_reading(const struct dwarf_file *file, const struct cursor *in,
                              uint64_t offset);
struct cursor dwarf_file_shared_table(const struct dwarf_file *file, enum dwarf_section section,
                                      uint64_t offset);

/* NULL if the offset is outside the section. */
const char *dwarf_file_string(const struct dwarf_file *file, enum dwarf_section section,
                              uint64_t offset);
struct cursor dwarf_file_cursor(const struct dwarf_file *file, enum dwarf_section section,
                                uint64_t offset);
/* Linkers leave the debug info of discarded code in place, at address 0 or another tombstone. */
bool dwarf_file_is_live(const struct dwarf_file *file, uint64_t start_vaddr);

/* Reads the length that starts a unit or a line table, which also tells the size of offsets. */
uint64_t dwarf_read_length(struct cursor *in, struct dwarf_format *format);
