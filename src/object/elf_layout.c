/* elf_layout.c: reads the headers of a little-endian ELF file of either width. */
#include <elf.h>

#include "object/layout.h"

struct table {
    uint64_t file_offset, count;
    uint16_t entry_bytes;
};

struct section_header {
    uint32_t name_offset;
    uint64_t file_offset;
    struct object_section section;
};

static uint64_t read_word(const struct object_file *object, struct cursor *in)
{
    return cursor_uint(in, object->is_32_bit ? 4 : 8);
}

static struct cursor entry_of(const struct object_file *object, struct table table, uint64_t index)
{
    return cursor_over(
        layout_range(object, table.file_offset + index * table.entry_bytes, table.entry_bytes));
}

static bool is_in_file(const struct object_file *object, struct table table)
{
    return table.file_offset && table.entry_bytes &&
           table.count <=
               layout_range(object, table.file_offset, UINT64_MAX).size_bytes / table.entry_bytes;
}

struct bytes object_notes_build_id(struct bytes notes)
{
    struct cursor in = cursor_over(notes);
    while (cursor_left(&in)) {
        uint32_t name_bytes = cursor_u32(&in);
        uint32_t value_bytes = cursor_u32(&in);
        uint32_t type = cursor_u32(&in);
        struct bytes name = cursor_bytes(&in, name_bytes);
        cursor_bytes(&in, -name_bytes & 3);
        struct bytes value = cursor_bytes(&in, value_bytes);
        if (type == NT_GNU_BUILD_ID && value.data && name.size_bytes == sizeof ELF_NOTE_GNU &&
            memcmp(name.data, ELF_NOTE_GNU, name.size_bytes) == 0)
            return value;
        cursor_bytes(&in, -value_bytes & 3);
    }
    return (struct bytes){0};
}

static void find_build_id(struct object_file *object, struct bytes notes)
{
    struct bytes id = object->build_id.data ? (struct bytes){0} : object_notes_build_id(notes);
    if (id.data)
        object->build_id =
            (struct bytes){arena_copy(&object->arena, id.data, id.size_bytes), id.size_bytes};
}

static struct section_header read_section_header(const struct object_file *object,
                                                 struct table table, uint64_t index)
{
    struct cursor in = entry_of(object, table, index);
    struct section_header header = {.name_offset = cursor_u32(&in)};
    header.section.type = cursor_u32(&in);
    header.section.flags = read_word(object, &in);
    header.section.vaddr = read_word(object, &in);
    header.file_offset = read_word(object, &in);
    header.section.size_bytes = read_word(object, &in);
    header.section.link = cursor_u32(&in);
    if (header.section.type != SHT_NOBITS && header.section.type != SHT_NULL)
        header.section.stored = layout_range(object, header.file_offset, header.section.size_bytes);
    return header;
}

static void read_sections(struct object_file *object, struct table table, uint32_t names_index)
{
    /* What is too large for the file's header is in that of the first section. */
    struct object_section first = read_section_header(object, table, 0).section;
    table.count = table.count ? table.count : first.size_bytes;
    names_index = names_index == SHN_XINDEX ? first.link : names_index;
    if (table.entry_bytes < sizeof(Elf32_Shdr) || !is_in_file(object, table) ||
        names_index >= table.count)
        return;
    struct bytes names = read_section_header(object, table, names_index).section.stored;
    names.data =
        arena_copy(&object->arena, names.data ? names.data : (const uint8_t *)"", names.size_bytes);
    for (uint64_t i = 0; i < table.count; i++) {
        struct section_header header = read_section_header(object, table, i);
        struct object_section *section = VEC_PUSH(&object->sections, header.section);
        struct cursor name = cursor_over(names);
        cursor_seek(&name, header.name_offset);
        section->name = cursor_string(&name);
        bool has_contents = section->type != SHT_NOBITS && section->type != SHT_NULL;
        object->is_damaged |=
            name.failed || (has_contents && section->stored.size_bytes < section->size_bytes);
        if (section->type == SHT_NOTE)
            find_build_id(object, section->stored);
    }
}

static void read_segment(struct object_file *object, struct cursor in)
{
    uint32_t type = cursor_u32(&in);
    uint32_t flags = object->is_32_bit ? 0 : cursor_u32(&in);
    uint64_t file_offset = read_word(object, &in);
    uint64_t vaddr = read_word(object, &in);
    read_word(object, &in); /* The physical address. */
    struct bytes bytes = layout_range(object, file_offset, read_word(object, &in));
    uint64_t loaded_bytes = read_word(object, &in);
    if (object->is_32_bit)
        flags = cursor_u32(&in);
    if (type == PT_LOAD)
        VEC_PUSH(&object->segments,
                 (struct segment){vaddr, file_offset, bytes, loaded_bytes, flags & PF_X});
    else if (type == PT_GNU_EH_FRAME)
        object->unwind_index_vaddr = vaddr;
    else if (type == PT_NOTE)
        find_build_id(object, bytes);
}

struct error *elf_layout_read(struct object_file *object)
{
    struct cursor in = cursor_over(object->image);
    const uint8_t *identity = cursor_bytes(&in, EI_NIDENT).data;
    object->is_32_bit = identity && identity[EI_CLASS] == ELFCLASS32;
    cursor_u16(&in); /* The type. */
    uint16_t machine = cursor_u16(&in);
    object->is_foreign = machine != EM_X86_64 && machine != EM_386;
    cursor_u32(&in); /* The version. */
    object->entry_vaddr = read_word(object, &in);
    struct table segments = {.file_offset = read_word(object, &in)};
    struct table sections = {.file_offset = read_word(object, &in)};
    cursor_bytes(&in, 6); /* The flags, and the header's size. */
    segments.entry_bytes = cursor_u16(&in);
    segments.count = cursor_u16(&in);
    sections.entry_bytes = cursor_u16(&in);
    sections.count = cursor_u16(&in);
    uint16_t names_index = cursor_u16(&in);
    if (!identity || in.failed || memcmp(identity, ELFMAG, SELFMAG) != 0 ||
        identity[EI_DATA] != ELFDATA2LSB ||
        (!object->is_32_bit && identity[EI_CLASS] != ELFCLASS64))
        return error_new(ERROR_CORRUPT,
                         "%s is not a little-endian ELF file or a PE file, or is damaged",
                         object->name);

    read_sections(object, sections, names_index);
    for (uint64_t i = 0; i < segments.count && is_in_file(object, segments); i++)
        read_segment(object, entry_of(object, segments, i));
    object->is_damaged |= sections.file_offset && !object->sections.count;
    return NULL;
}
