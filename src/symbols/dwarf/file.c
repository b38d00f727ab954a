#include "symbols/dwarf/file.h"

#include <dwarf.h>
#include <elf.h>

#include "base/os_thread.h"
#include "base/units.h"

enum {
    /* Below this, a thread takes longer to start than the sections to inflate. */
    PARALLEL_INFLATE_BYTES = 128 * KIB,
    /* Shorter readings are not counted, so that threads seldom meet at the counter. */
    SHORT_READING_BYTES = 256,
    REREAD_ALLOWANCE_BYTES = 64 * MIB,
    REREADS_PER_INFO_BYTE = 256,
};

#define AS_NAME(id, name) name,
static const char *const section_names[] = {DWARF_SECTIONS(AS_NAME)};

struct loading {
    struct dwarf_file *file;
    const struct object_section *sections[DWARF_SECTION_COUNT];
    struct error *errors[DWARF_SECTION_COUNT];
};

struct error *dwarf_file_damaged(const struct dwarf_file *file, enum dwarf_section section)
{
    return object_file_section_damaged(file->object, section_names[section]);
}

static void load_section(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct loading *loading = context;
    struct dwarf_file *file = loading->file;
    struct bytes *bytes = &file->sections[index];
    if (!loading->sections[index])
        return;
    loading->errors[index] = object_file_section_contents(file->object, loading->sections[index],
                                                          &file->storage[index], bytes);
    bool holds_strings = index == DWARF_STR || index == DWARF_LINE_STR;
    if (holds_strings && bytes->size_bytes && bytes->data[bytes->size_bytes - 1] != 0)
        loading->errors[index] = dwarf_file_damaged(file, index);
}

static void find_code(struct dwarf_file *file)
{
    size_t count = 0;
    const struct object_section *sections = object_file_sections(file->object, &count);
    file->code_start_vaddr = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        if (sections[i].flags & SHF_EXECINSTR) {
            file->code_start_vaddr = MIN(file->code_start_vaddr, sections[i].vaddr);
            file->code_end_vaddr =
                MAX(file->code_end_vaddr, sections[i].vaddr + sections[i].size_bytes);
        }
    }
}

struct error *dwarf_file_load(const struct object_file *object, const char *suffix,
                              struct dwarf_file *out)
{
    struct loading loading = {.file = out};
    out->object = object;
    find_code(out);
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%s", section_names[i], suffix);
        loading.sections[i] = object_file_section(object, name);
    }
    const struct object_section *info = loading.sections[DWARF_INFO];
    if (info && object_section_is_compressed(info) && info->size_bytes > PARALLEL_INFLATE_BYTES) {
        os_thread_for_each(DWARF_SECTION_COUNT, load_section, &loading);
    } else {
        for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
            load_section(&loading, i, 0);
    }
    struct error *first = NULL;
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
        error_keep_first(&first, loading.errors[i]);
    return first;
}

uint64_t dwarf_read_length(struct cursor *in, struct dwarf_format *format)
{
    uint64_t length = cursor_u32(in);
    format->offset_bytes = length == DWARF3_LENGTH_64_BIT ? 8 : 4;
    return length == DWARF3_LENGTH_64_BIT ? cursor_u64(in) : length;
}

static bool read_header(struct cursor *section, struct dwarf_header *out)
{
    *out = (struct dwarf_header){.offset = section->pos_bytes, .type = DW_UT_compile};
    struct dwarf_format *format = &out->format;
    uint64_t length = dwarf_read_length(section, format);
    size_t length_bytes = section->pos_bytes - out->offset;
    cursor_bytes(section, length);
    if (section->failed)
        return false;
    out->bytes = (struct bytes){section->data + out->offset, length_bytes + length};

    struct cursor in = cursor_over(out->bytes);
    cursor_seek(&in, length_bytes);
    format->version = cursor_u16(&in);
    if (format->version >= 5) {
        out->type = cursor_u8(&in);
        format->address_bytes = cursor_u8(&in);
    }
    out->abbrev_offset = cursor_uint(&in, format->offset_bytes);
    if (format->version < 5)
        format->address_bytes = cursor_u8(&in);
    if (out->type != DW_UT_compile && out->type != DW_UT_partial)
        out->split_id = cursor_u64(&in);
    if (out->type == DW_UT_type || out->type == DW_UT_split_type)
        cursor_bytes(&in, format->offset_bytes);
    out->root_pos = in.pos_bytes;
    return !in.failed && format->version >= 2 && format->version <= 5 &&
           (format->address_bytes == 4 || format->address_bytes == 8);
}

struct error *dwarf_file_list_units(struct dwarf_file *file)
{
    struct cursor in = cursor_over(file->sections[DWARF_INFO]);
    while (cursor_left(&in)) {
        struct dwarf_header header;
        if (!read_header(&in, &header))
            return dwarf_file_damaged(file, DWARF_INFO);
        if (header.type != DW_UT_type && header.type != DW_UT_split_type)
            VEC_PUSH(&file->headers, header);
    }
    return NULL;
}

void dwarf_file_release(struct dwarf_file *file)
{
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
        text_release(&file->storage[i]);
    vec_release(&file->headers);
    *file = (struct dwarf_file){0};
}

const char *dwarf_file_string(const struct dwarf_file *file, enum dwarf_section section,
                              uint64_t offset)
{
    if (!file || offset >= file->sections[section].size_bytes)
        return NULL;
    return (const char *)file->sections[section].data + offset;
}

void dwarf_file_count_reading(const struct dwarf_file *file, const struct cursor *in,
                              uint64_t offset)
{
    if (in->pos_bytes > offset + SHORT_READING_BYTES)
        ((struct dwarf_file *)file)->reread_bytes += in->pos_bytes - offset;
}

struct cursor dwarf_file_shared_table(const struct dwarf_file *file, enum dwarf_section section,
                                      uint64_t offset)
{
    uint64_t info_bytes = file->sections[DWARF_INFO].size_bytes;
    if (file->reread_bytes > REREAD_ALLOWANCE_BYTES + REREADS_PER_INFO_BYTE * info_bytes)
        return (struct cursor){.failed = true};
    return dwarf_file_cursor(file, section, offset);
}

struct cursor dwarf_file_cursor(const struct dwarf_file *file, enum dwarf_section section,
                                uint64_t offset)
{
    struct cursor in = cursor_over(file->sections[section]);
    cursor_seek(&in, offset);
    return in;
}

bool dwarf_file_is_live(const struct dwarf_file *file, uint64_t start_vaddr)
{
    return start_vaddr >= file->code_start_vaddr && start_vaddr < file->code_end_vaddr;
}
