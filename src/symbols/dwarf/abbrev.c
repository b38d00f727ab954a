#include "symbols/dwarf/abbrev.h"

#include <dwarf.h>

#include "base/key_sort.h"

enum {
    /* Attributes may take no bytes, so without a limit a small unit could take long to read. */
    ATTRIBUTE_LIMIT = 256
};

static enum dwarf_field field_of(uint64_t attribute)
{
    switch (attribute) {
    case DW_AT_name:
        return AT_NAME;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
        return AT_LINKAGE_NAME;
    case DW_AT_low_pc:
        return AT_LOW_PC;
    case DW_AT_high_pc:
        return AT_HIGH_PC;
    case DW_AT_ranges:
        return AT_RANGES;
    case DW_AT_abstract_origin:
    case DW_AT_specification:
        return AT_ORIGIN;
    case DW_AT_decl_file:
        return AT_DECL_FILE;
    case DW_AT_decl_line:
        return AT_DECL_LINE;
    case DW_AT_call_file:
        return AT_CALL_FILE;
    case DW_AT_call_line:
        return AT_CALL_LINE;
    case DW_AT_artificial:
        return AT_ARTIFICIAL;
    case DW_AT_producer:
        return AT_PRODUCER;
    case DW_AT_language:
        return AT_LANGUAGE;
    case DW_AT_comp_dir:
        return AT_COMP_DIR;
    case DW_AT_stmt_list:
        return AT_STMT_LIST;
    case DW_AT_str_offsets_base:
        return AT_STR_OFFSETS_BASE;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base:
        return AT_ADDR_BASE;
    case DW_AT_rnglists_base:
        return AT_RNGLISTS_BASE;
    case DW_AT_GNU_ranges_base:
        return AT_RANGES_BASE;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name:
        return AT_DWO_NAME;
    case DW_AT_GNU_dwo_id:
        return AT_DWO_ID;
    default:
        return AT_COUNT;
    }
}

static void note_build(struct dwarf_abbrevs *table, uint16_t tag, uint64_t name, uint16_t form)
{
    bool is_location = name == DW_AT_location;
    table->has_frame_bases |= name == DW_AT_frame_base;
    table->has_placed_parameters |= is_location && tag == DW_TAG_formal_parameter;
    table->has_optimiser_marks |=
        name == DW_AT_call_all_calls || name == DW_AT_GNU_all_call_sites ||
        (is_location && (form == DW_FORM_sec_offset || form == DW_FORM_loclistx));
}

static void read_abbrev(struct dwarf_abbrevs *table, struct cursor *in, uint64_t code)
{
    struct dwarf_abbrev abbrev = {
        .code = code, .first_attribute = (uint32_t)table->attributes.count, .has_fixed_size = true};
    abbrev.tag = (uint16_t)cursor_uleb(in);
    abbrev.has_children = cursor_u8(in);
    for (;;) {
        uint64_t name = cursor_uleb(in);
        uint16_t form = (uint16_t)cursor_uleb(in);
        if (!name)
            break;
        struct dwarf_attribute attribute = {
            .implicit_value = form == DW_FORM_implicit_const ? cursor_sleb(in) : 1,
            .form = form,
            .size_bytes = dwarf_form_bytes(form, table->format),
            .field = field_of(name),
        };
        VEC_PUSH(&table->attributes, attribute);
        abbrev.fields |= 1U << attribute.field;
        abbrev.size_bytes += attribute.size_bytes;
        abbrev.has_fixed_size &= attribute.size_bytes != DWARF_VARIABLE_BYTES;
        note_build(table, abbrev.tag, name, form);
        if (++abbrev.attribute_count > ATTRIBUTE_LIMIT)
            cursor_fail(in);
    }
    VEC_PUSH(&table->abbrevs, abbrev);
}

static void skip_abbrev(struct cursor *in)
{
    cursor_uleb(in);
    cursor_u8(in);
    for (uint64_t name = 1; name;) {
        name = cursor_uleb(in);
        if (cursor_uleb(in) == DW_FORM_implicit_const)
            cursor_sleb(in);
    }
}

bool dwarf_abbrevs_read(struct dwarf_abbrevs *table, struct cursor *in, struct dwarf_format format,
                        uint64_t only_code)
{
    table->format = format;
    for (uint64_t code; !(only_code && table->abbrevs.count) && (code = cursor_uleb(in));) {
        if (only_code && code != only_code)
            skip_abbrev(in);
        else
            read_abbrev(table, in, code);
    }
    VEC_SORT_BY_KEY(&table->abbrevs);
    return !in->failed;
}

void dwarf_abbrevs_release(struct dwarf_abbrevs *table)
{
    vec_release(&table->abbrevs);
    vec_release(&table->attributes);
}

const struct dwarf_abbrev *dwarf_abbrevs_next(const struct dwarf_abbrevs *table, struct cursor *in)
{
    uint64_t code = cursor_uleb(in);
    if (!code)
        return NULL;
    /* Compilers number them from 1, without gaps. */
    if (code <= table->abbrevs.count && table->abbrevs.items[code - 1].code == code)
        return &table->abbrevs.items[code - 1];
    size_t position = VEC_COUNT_UP_TO(&table->abbrevs, code);
    if (position && table->abbrevs.items[position - 1].code == code)
        return &table->abbrevs.items[position - 1];
    cursor_fail(in);
    return NULL;
}

void dwarf_abbrevs_skip_values(const struct dwarf_abbrevs *table, const struct dwarf_abbrev *abbrev,
                               struct cursor *in)
{
    if (abbrev->has_fixed_size) {
        cursor_bytes(in, abbrev->size_bytes);
        return;
    }
    for (uint32_t i = 0; i < abbrev->attribute_count; i++) {
        const struct dwarf_attribute *attribute =
            &table->attributes.items[abbrev->first_attribute + i];
        if (attribute->size_bytes == DWARF_VARIABLE_BYTES)
            dwarf_form_read(in, attribute->form, table->format);
        else
            cursor_bytes(in, attribute->size_bytes);
    }
}

void dwarf_abbrevs_read_values(const struct dwarf_abbrevs *table, const struct dwarf_abbrev *abbrev,
                               struct cursor *in, struct dwarf_entry *out)
{
    out->abbrev = abbrev;
    for (uint32_t i = 0; i < abbrev->attribute_count; i++) {
        const struct dwarf_attribute *attribute =
            &table->attributes.items[abbrev->first_attribute + i];
        struct dwarf_value value = {(uint64_t)attribute->implicit_value, attribute->form};
        if (attribute->size_bytes)
            value = dwarf_form_read(in, attribute->form, table->format);
        if (attribute->field < AT_COUNT)
            out->values[attribute->field] = value;
    }
}
