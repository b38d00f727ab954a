#include "symbols/dwarf/unit.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/memory.h"
#include "symbols/dwarf/line_table.h"
#include "symbols/dwarf/nesting.h"

struct cursor dwarf_unit_cursor(const struct dwarf_unit *unit, uint64_t pos)
{
    struct cursor in = cursor_over(unit->header->bytes);
    cursor_seek(&in, pos);
    return in;
}

bool dwarf_unit_read_entry(const struct dwarf_unit *unit, uint64_t pos, struct dwarf_entry *out)
{
    struct cursor in = dwarf_unit_cursor(unit, pos);
    const struct dwarf_abbrev *abbrev = dwarf_abbrevs_next(&unit->abbrevs, &in);
    if (abbrev)
        dwarf_abbrevs_read_values(&unit->abbrevs, abbrev, &in, out);
    return abbrev && !in.failed;
}

/* One item of an array of numbers that starts at `base` in a section. All ones if there is none. */
static uint64_t array_item(const struct dwarf_file *file, enum dwarf_section section, uint64_t base,
                           uint64_t index, size_t item_bytes)
{
    struct cursor in = dwarf_file_cursor(file, section, base + index * item_bytes);
    uint64_t item = cursor_uint(&in, item_bytes);
    return in.failed ? UINT64_MAX : item;
}

static uint64_t indexed_address(const struct dwarf_unit *unit, uint64_t index)
{
    const struct dwarf_unit *skeleton = unit->skeleton;
    return array_item(skeleton->file, DWARF_ADDR,
                      dwarf_entry_get(&skeleton->root, AT_ADDR_BASE).number, index,
                      unit->header->format.address_bytes);
}

static uint64_t address_of(const struct dwarf_unit *unit, struct dwarf_value value)
{
    bool is_indexed = value.form != DW_FORM_addr && dwarf_form_is_address(value.form);
    return is_indexed ? indexed_address(unit, value.number) : value.number;
}

static void find_bases(struct dwarf_unit *unit)
{
    struct dwarf_format format = unit->header->format;
    if (unit->skeleton == unit) {
        unit->str_offsets_base = dwarf_entry_get(&unit->root, AT_STR_OFFSETS_BASE).number;
        unit->rnglists_base = dwarf_entry_get(&unit->root, AT_RNGLISTS_BASE).number;
        unit->base_vaddr = address_of(unit, dwarf_entry_get(&unit->root, AT_LOW_PC));
        return;
    }
    unit->base_vaddr = unit->skeleton->base_vaddr;
    if (format.version >= 5) { /* A split unit's arrays follow their sections' headers. */
        size_t length_bytes = format.offset_bytes == 8 ? 12 : 4;
        unit->str_offsets_base = length_bytes + 4;
        unit->rnglists_base = length_bytes + 8;
    }
}

struct dwarf_unit *dwarf_unit_open(const struct dwarf_file *file, const struct dwarf_header *header,
                                   struct dwarf_unit *skeleton, bool root_only)
{
    CLEANUP(dwarf_unit_cleanup) struct dwarf_unit *unit = MEMORY_NEW(struct dwarf_unit);
    unit->file = file;
    unit->header = header;
    unit->skeleton = skeleton ? skeleton : unit;
    struct cursor root = dwarf_unit_cursor(unit, header->root_pos);
    struct cursor abbrevs = dwarf_file_shared_table(file, DWARF_ABBREV, header->abbrev_offset);
    bool has_abbrevs = dwarf_abbrevs_read(&unit->abbrevs, &abbrevs, header->format,
                                          root_only ? cursor_uleb(&root) : 0);
    dwarf_file_count_reading(file, &abbrevs, header->abbrev_offset);
    if (!has_abbrevs || !dwarf_unit_read_entry(unit, header->root_pos, &unit->root))
        return NULL;
    find_bases(unit);
    return TAKE(unit);
}

void dwarf_unit_close(struct dwarf_unit *unit)
{
    if (!unit)
        return;
    dwarf_line_table_destroy(unit->lines);
    dwarf_nesting_destroy(unit->nesting);
    dwarf_abbrevs_release(&unit->abbrevs);
    free(unit);
}

const char *dwarf_unit_value_string(const struct dwarf_unit *unit, struct dwarf_value value,
                                    const struct cursor *source)
{
    switch (value.form) {
    case DW_FORM_string:
        return source->failed ? NULL : (const char *)source->data + value.number;
    case DW_FORM_strp:
        return dwarf_file_string(unit->file, DWARF_STR, value.number);
    case DW_FORM_line_strp:
        return dwarf_file_string(unit->file, DWARF_LINE_STR, value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
        return dwarf_file_string(unit->file->shared, DWARF_STR, value.number);
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index:
        return dwarf_file_string(unit->file, DWARF_STR,
                                 array_item(unit->file, DWARF_STR_OFFSETS, unit->str_offsets_base,
                                            value.number, unit->header->format.offset_bytes));
    default:
        return NULL;
    }
}

const char *dwarf_unit_string(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
                              enum dwarf_field field)
{
    struct cursor source = cursor_over(unit->header->bytes);
    return dwarf_unit_value_string(unit, dwarf_entry_get(entry, field), &source);
}

uint64_t dwarf_unit_split_id(const struct dwarf_unit *unit)
{
    return unit->header->format.version >= 5 ? unit->header->split_id
                                             : dwarf_entry_get(&unit->root, AT_DWO_ID).number;
}

static void add_range(const struct dwarf_unit *unit, uint64_t start_vaddr, uint64_t end_vaddr,
                      struct dwarf_ranges *out)
{
    if (start_vaddr < end_vaddr && dwarf_file_is_live(unit->skeleton->file, start_vaddr))
        VEC_PUSH(&out->list, (struct dwarf_range){start_vaddr, end_vaddr});
}

/* The pairs of addresses of DWARF 4 and before. */
static bool read_range_pairs(const struct dwarf_unit *unit, struct cursor *in,
                             struct dwarf_ranges *out)
{
    size_t address_bytes = unit->header->format.address_bytes;
    uint64_t base_vaddr = unit->base_vaddr, base_mark = UINT64_MAX >> (64 - 8 * address_bytes);
    for (bool is_live = true;;) {
        uint64_t first = cursor_uint(in, address_bytes), second = cursor_uint(in, address_bytes);
        if (!first && !second)
            return !in->failed;
        if (first == base_mark) {
            base_vaddr = second;
            is_live = !base_vaddr || dwarf_file_is_live(unit->skeleton->file, base_vaddr);
        } else if (is_live) {
            add_range(unit, base_vaddr + first, base_vaddr + second, out);
        }
    }
}

static uint64_t read_list_address(const struct dwarf_unit *unit, struct cursor *in, bool is_indexed)
{
    return is_indexed ? indexed_address(unit, cursor_uleb(in))
                      : cursor_uint(in, unit->header->format.address_bytes);
}

static bool read_range_list(const struct dwarf_unit *unit, struct cursor *in,
                            struct dwarf_ranges *out)
{
    uint64_t base_vaddr = unit->base_vaddr;
    bool is_live = true;
    for (uint8_t kind; (kind = cursor_u8(in)) != DW_RLE_end_of_list;) {
        bool is_indexed = kind <= DW_RLE_startx_length;
        if (kind == DW_RLE_base_address || kind == DW_RLE_base_addressx) {
            base_vaddr = read_list_address(unit, in, is_indexed);
            is_live = dwarf_file_is_live(unit->skeleton->file, base_vaddr);
        } else if (kind == DW_RLE_offset_pair) {
            uint64_t first = cursor_uleb(in), second = cursor_uleb(in);
            if (is_live)
                add_range(unit, base_vaddr + first, base_vaddr + second, out);
        } else if (kind == DW_RLE_start_end || kind == DW_RLE_startx_endx) {
            uint64_t start_vaddr = read_list_address(unit, in, is_indexed);
            add_range(unit, start_vaddr, read_list_address(unit, in, is_indexed), out);
        } else if (kind == DW_RLE_start_length || kind == DW_RLE_startx_length) {
            uint64_t start_vaddr = read_list_address(unit, in, is_indexed);
            add_range(unit, start_vaddr, start_vaddr + cursor_uleb(in), out);
        } else {
            return false;
        }
    }
    return !in->failed;
}

static bool read_ranges(const struct dwarf_unit *unit, struct dwarf_value value,
                        struct dwarf_ranges *out)
{
    bool is_list = unit->header->format.version >= 5;
    uint64_t offset = value.number;
    if (!is_list && unit->skeleton != unit)
        offset += dwarf_entry_get(&unit->skeleton->root, AT_RANGES_BASE).number;
    if (is_list && value.form == DW_FORM_rnglistx)
        offset = unit->rnglists_base + array_item(unit->file, DWARF_RNGLISTS, unit->rnglists_base,
                                                  value.number, unit->header->format.offset_bytes);
    const struct dwarf_file *file = is_list ? unit->file : unit->skeleton->file;
    struct cursor in =
        dwarf_file_shared_table(file, is_list ? DWARF_RNGLISTS : DWARF_RANGES, offset);
    bool is_sound = is_list ? read_range_list(unit, &in, out) : read_range_pairs(unit, &in, out);
    dwarf_file_count_reading(file, &in, offset);
    return is_sound;
}

bool dwarf_unit_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
                       struct dwarf_ranges *out)
{
    out->list.count = 0;
    struct dwarf_value ranges = dwarf_entry_get(entry, AT_RANGES);
    if (ranges.form)
        return read_ranges(unit, ranges, out);
    uint64_t start_vaddr = address_of(unit, dwarf_entry_get(entry, AT_LOW_PC));
    struct dwarf_value end = dwarf_entry_get(entry, AT_HIGH_PC);
    add_range(unit, start_vaddr,
              dwarf_form_is_address(end.form) ? address_of(unit, end) : start_vaddr + end.number,
              out);
    return true;
}
