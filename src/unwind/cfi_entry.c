#include "unwind/cfi_entry.h"

#include <dwarf.h>

enum {
    FORMAT_MASK = 0x0f,
    BASE_MASK = 0x70
};

uint64_t cfi_read_pointer(const struct cfi_section *section, struct cursor *in, uint8_t encoding)
{
    uint64_t value = 0;
    if ((encoding & BASE_MASK) == DW_EH_PE_pcrel)
        value = section->vaddr + in->pos_bytes;
    else if ((encoding & BASE_MASK) == DW_EH_PE_datarel)
        value = section->vaddr;
    else if (encoding & BASE_MASK)
        cursor_fail(in);

    switch (encoding & FORMAT_MASK) { // clang-format off
    case DW_EH_PE_absptr:  return value + cursor_uint(in, section->pointer_bytes);
    case DW_EH_PE_uleb128: return value + cursor_uleb(in);
    case DW_EH_PE_sleb128: return value + (uint64_t)cursor_sleb(in);
    case DW_EH_PE_udata2:  return value + cursor_u16(in);
    case DW_EH_PE_sdata2:  return value + (uint64_t)(int16_t)cursor_u16(in);
    case DW_EH_PE_udata4:  return value + cursor_u32(in);
    case DW_EH_PE_sdata4:  return value + (uint64_t)(int32_t)cursor_u32(in);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:  return value + cursor_u64(in);
    default:               cursor_fail(in); return 0;
    } // clang-format on
}

/* What both kinds of entry start with. */
struct header {
    struct cursor body; /* Ends with the entry, and counts from the section's start. */
    bool is_common;
    uint64_t common_offset;
};

static bool read_header(const struct cfi_section *section, uint64_t offset, struct header *out)
{
    struct cursor in = cursor_over(section->bytes);
    cursor_seek(&in, offset);
    uint64_t length = cursor_u32(&in);
    bool is_wide = length == UINT32_MAX;
    if (is_wide)
        length = cursor_u64(&in);
    if (length == 0 || length > cursor_left(&in))
        return false;
    in.size_bytes = in.pos_bytes + length;

    uint64_t id_offset = in.pos_bytes;
    if (section->is_debug_frame) {
        out->common_offset = is_wide ? cursor_u64(&in) : cursor_u32(&in);
        out->is_common = out->common_offset == (is_wide ? UINT64_MAX : UINT32_MAX);
    } else {
        out->common_offset = id_offset - cursor_u32(&in);
        out->is_common = out->common_offset == id_offset;
    }
    out->body = in;
    return !in.failed;
}

struct augmentation {
    bool has_data;
    uint8_t pointer_encoding;
};

static bool read_augmentation(const struct cfi_section *section, const char *letters,
                              struct cursor *in, struct augmentation *out)
{
    *out = (struct augmentation){.has_data = *letters == 'z'};
    if (!out->has_data)
        return *letters == '\0' || strcmp(letters, "S") == 0;
    struct cursor data = cursor_over(cursor_bytes(in, cursor_uleb(in)));
    for (; *letters; letters++) {
        if (*letters == 'R')
            out->pointer_encoding = cursor_u8(&data);
        else if (*letters == 'L')
            cursor_u8(&data);
        else if (*letters == 'P')
            cfi_read_pointer(section, &data, cursor_u8(&data) & FORMAT_MASK);
    }
    return !data.failed;
}

static bool read_common(const struct cfi_section *section, uint64_t offset, struct cfi_entry *entry,
                        struct augmentation *augmentation_out)
{
    struct header header;
    if (!read_header(section, offset, &header) || !header.is_common)
        return false;
    struct cursor *in = &header.body;
    uint8_t version = cursor_u8(in);
    const char *letters = cursor_string(in);
    if (version >= 4)
        cursor_u16(in); /* The sizes of an address and a segment. */
    entry->code_factor = cursor_uleb(in);
    entry->data_factor = cursor_sleb(in);
    cursor_uleb(in); /* The return address's column, which is always the same on x86. */
    entry->is_signal_frame = strchr(letters, 'S') != NULL;
    if (!read_augmentation(section, letters, in, augmentation_out))
        return false;
    entry->common_program = cursor_bytes(in, cursor_left(in));
    return !in->failed;
}

bool cfi_entry_parse(const struct cfi_section *section, uint64_t offset, struct cfi_entry *out,
                     uint64_t *next_offset_out)
{
    struct header header;
    struct augmentation augmentation;
    *next_offset_out = 0;
    if (!read_header(section, offset, &header))
        return false;
    struct cursor *in = &header.body;
    *next_offset_out = in->size_bytes;
    if (header.is_common || !read_common(section, header.common_offset, out, &augmentation))
        return false;

    out->start_vaddr = cfi_read_pointer(section, in, augmentation.pointer_encoding);
    out->end_vaddr = out->start_vaddr +
                     cfi_read_pointer(section, in, augmentation.pointer_encoding & FORMAT_MASK);
    if (augmentation.has_data)
        cursor_bytes(in, cursor_uleb(in));
    out->program = cursor_bytes(in, cursor_left(in));
    /* A linker leaves the entries of functions that it dropped at address 0. */
    return !in->failed && out->start_vaddr != 0 && out->start_vaddr < out->end_vaddr;
}
