#include "symbols/dwarf/form.h"

#include <dwarf.h>

uint8_t dwarf_form_bytes(uint16_t form, struct dwarf_format format)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
        return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
        return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
        return 8;
    case DW_FORM_data16:
        return 16;
    case DW_FORM_addr:
        return format.address_bytes;
    case DW_FORM_ref_addr:
        return format.version == 2 ? format.address_bytes : format.offset_bytes;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return format.offset_bytes;
    default:
        return DWARF_VARIABLE_BYTES;
    }
}

static uint64_t skip_block(struct cursor *in, uint64_t size_bytes)
{
    size_t start = in->pos_bytes;
    cursor_bytes(in, size_bytes);
    return start;
}

static uint64_t read_variable(struct cursor *in, uint16_t form)
{
    size_t start = in->pos_bytes;
    switch (form) {
    case DW_FORM_exprloc:
    case DW_FORM_block:
        return skip_block(in, cursor_uleb(in));
    case DW_FORM_block1:
        return skip_block(in, cursor_u8(in));
    case DW_FORM_block2:
        return skip_block(in, cursor_u16(in));
    case DW_FORM_block4:
        return skip_block(in, cursor_u32(in));
    case DW_FORM_string:
        cursor_string(in);
        return start;
    case DW_FORM_sdata:
        return (uint64_t)cursor_sleb(in);
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        return cursor_uleb(in);
    default:
        cursor_fail(in);
        return 0;
    }
}

struct dwarf_value dwarf_form_read(struct cursor *in, uint16_t form, struct dwarf_format format)
{
    if (form == DW_FORM_indirect)
        form = (uint16_t)cursor_uleb(in);
    uint8_t size_bytes = dwarf_form_bytes(form, format);
    if (size_bytes == DWARF_VARIABLE_BYTES)
        return (struct dwarf_value){read_variable(in, form), form};
    if (size_bytes > sizeof(uint64_t))
        return (struct dwarf_value){skip_block(in, size_bytes), form};
    return (struct dwarf_value){cursor_uint(in, size_bytes), form};
}

bool dwarf_form_is_address(uint16_t form)
{
    return form == DW_FORM_addr || form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
           (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}
