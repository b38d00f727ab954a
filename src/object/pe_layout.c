/* pe_layout.c: reads the headers of a PE file of either width. */
#include <elf.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "object/layout.h"

enum {
    DOS_MAGIC = 0x5a4d,
    DOS_HEADER_LINK_AT = 0x3c,
    PE_MAGIC = 0x4550,
    MACHINE_I386 = 0x14c,
    MACHINE_AMD64 = 0x8664,
    OPTIONAL_MAGIC_32 = 0x10b,
    OPTIONAL_MAGIC_64 = 0x20b,

    /* In the optional header. */
    ENTRY_AT = 16,
    BASE_AT_32 = 28,
    BASE_AT_64 = 24,
    DIRECTORY_COUNT_AT_32 = 92,
    DIRECTORY_COUNT_AT_64 = 108,

    DIRECTORY_EXPORTS = 0,
    DIRECTORY_IMPORTS = 1,
    DIRECTORY_EXCEPTIONS = 3,
    DIRECTORY_DEBUG = 6,
    DIRECTORY_COUNT = 7,

    SECTION_NAME_BYTES = 8,
    SECTION_DISCARDABLE = 0x02000000,
    SECTION_EXECUTABLE = 0x20000000,

    DEBUG_ENTRY_BYTES = 28,
    DEBUG_TYPE_AT = 12,
    DEBUG_TYPE_CODEVIEW = 2,
    CODEVIEW_RSDS = 0x53445352,
};

bool pe_layout_fits(struct bytes image)
{
    struct cursor in = cursor_over(image);
    return cursor_u16(&in) == DOS_MAGIC;
}

static void find_coff_symbols(struct object_file *object, struct pe_image *pe, uint64_t file_offset,
                              uint64_t count)
{
    if (!file_offset)
        return;
    uint64_t strings_offset = file_offset + count * PE_COFF_SYMBOL_BYTES;
    struct cursor length = cursor_over(layout_range(object, strings_offset, sizeof(uint32_t)));
    uint32_t strings_bytes = cursor_u32(&length);
    pe->strings = layout_range(object, strings_offset, strings_bytes);
    if (length.failed || pe->strings.size_bytes < strings_bytes)
        object->is_damaged = true;
    else
        pe->symbols = layout_range(object, file_offset, count * PE_COFF_SYMBOL_BYTES);
}

/* A name that does not fit, as those of DWARF, is a slash and its offset among the strings. */
static const char *section_name(struct object_file *object, struct bytes field)
{
    const size_t longest_bytes = 64;
    const char *name = arena_copy(&object->arena, field.data, field.size_bytes);
    if (name[0] != '/')
        return name;
    struct cursor in = cursor_over(object->pe->strings);
    cursor_seek(&in, strtoul(name + 1, NULL, 10));
    struct bytes text = cursor_bytes(&in, MIN(cursor_left(&in), longest_bytes));
    return text.data ? arena_copy(&object->arena, text.data, text.size_bytes) : name;
}

static bool read_section(struct object_file *object, struct cursor *in)
{
    struct bytes name = cursor_bytes(in, SECTION_NAME_BYTES);
    uint32_t loaded_bytes = cursor_u32(in);
    uint32_t rva = cursor_u32(in);
    uint32_t padded_bytes = cursor_u32(in);
    uint32_t file_offset = cursor_u32(in);
    cursor_bytes(in, 12); /* Relocations and line numbers, which only objects have. */
    uint32_t traits = cursor_u32(in);
    if (in->failed)
        return false;

    loaded_bytes = loaded_bytes ? loaded_bytes : padded_bytes;
    uint32_t stored_bytes = file_offset ? MIN(loaded_bytes, padded_bytes) : 0;
    struct object_section section = {
        .name = section_name(object, name),
        .vaddr = object->pe->base_vaddr + rva,
        .size_bytes = loaded_bytes,
        .type = stored_bytes ? SHT_PROGBITS : SHT_NOBITS,
        .flags = (traits & SECTION_DISCARDABLE ? 0 : SHF_ALLOC) |
                 (traits & SECTION_EXECUTABLE ? SHF_EXECINSTR : 0),
        .stored = layout_range(object, file_offset, stored_bytes),
    };
    object->is_damaged |= section.stored.size_bytes < stored_bytes;
    VEC_PUSH(&object->sections, section);
    if (section.flags)
        VEC_PUSH(&object->segments, (struct segment){section.vaddr, file_offset, section.stored,
                                                     loaded_bytes, section.flags & SHF_EXECINSTR});
    return true;
}

static struct bytes directory_contents(struct object_file *object, struct pe_directory directory)
{
    struct bytes bytes = directory.rva ? pe_bytes_at(object, directory.rva) : (struct bytes){0};
    bytes.size_bytes = MIN(bytes.size_bytes, directory.size_bytes);
    return bytes;
}

static void find_pdb(struct object_file *object, struct pe_image *pe, struct bytes directory)
{
    for (struct cursor all = cursor_over(directory); cursor_left(&all) && !object->build_id.data;) {
        struct cursor entry = cursor_over(cursor_bytes(&all, DEBUG_ENTRY_BYTES));
        cursor_seek(&entry, DEBUG_TYPE_AT);
        uint32_t type = cursor_u32(&entry);
        uint32_t size_bytes = cursor_u32(&entry);
        cursor_u32(&entry); /* Where it is loaded, if it is. */
        struct cursor in = cursor_over(layout_range(object, cursor_u32(&entry), size_bytes));
        uint32_t magic = cursor_u32(&in);
        struct bytes id = cursor_bytes(&in, PE_PDB_ID_BYTES);
        if (type != DEBUG_TYPE_CODEVIEW || magic != CODEVIEW_RSDS || in.failed)
            continue;
        object->build_id =
            (struct bytes){arena_copy(&object->arena, id.data, id.size_bytes), id.size_bytes};
        const char *path = cursor_string(&in);
        pe->pdb_path = *path ? arena_copy_string(&object->arena, path) : NULL;
    }
}

/* MinGW writes no id unless asked, and a file's time does not survive the copy to another system.
 * This one also survives strip. */
static void make_build_id(struct object_file *object)
{
    uint32_t id[2] = {0};
    VEC_EACH(segment, &object->segments) {
        if (segment->bytes.size_bytes > object->image.size_bytes - id[1])
            break; /* Sections that overlap could make this take hours. */
        if (segment->bytes.data)
            id[0] = libdeflate_crc32(id[0], segment->bytes.data, segment->bytes.size_bytes);
        id[1] += (uint32_t)segment->bytes.size_bytes;
    }
    object->build_id = (struct bytes){arena_copy(&object->arena, id, sizeof id), sizeof id};
}

static bool read_optional_header(struct object_file *object, struct pe_image *pe, struct cursor in,
                                 struct pe_directory *directories)
{
    uint16_t magic = cursor_u16(&in);
    bool is_32_bit = object->is_32_bit = magic == OPTIONAL_MAGIC_32;
    cursor_seek(&in, is_32_bit ? BASE_AT_32 : BASE_AT_64);
    pe->base_vaddr = cursor_uint(&in, is_32_bit ? 4 : 8);
    cursor_seek(&in, ENTRY_AT);
    object->entry_vaddr = pe->base_vaddr + cursor_u32(&in);
    cursor_seek(&in, is_32_bit ? DIRECTORY_COUNT_AT_32 : DIRECTORY_COUNT_AT_64);
    uint32_t count = cursor_u32(&in);
    for (uint32_t i = 0; i < MIN(count, DIRECTORY_COUNT); i++) {
        directories[i].rva = cursor_u32(&in);
        directories[i].size_bytes = cursor_u32(&in);
    }
    return !in.failed && (is_32_bit || magic == OPTIONAL_MAGIC_64);
}

struct error *pe_layout_read(struct object_file *object)
{
    struct pe_image *pe = ARENA_ARRAY(&object->arena, struct pe_image, 1);
    object->pe = pe;
    struct cursor in = cursor_over(object->image);
    cursor_seek(&in, DOS_HEADER_LINK_AT);
    cursor_seek(&in, cursor_u32(&in));
    uint32_t magic = cursor_u32(&in);
    uint16_t machine = cursor_u16(&in);
    uint16_t section_count = cursor_u16(&in);
    cursor_u32(&in); /* The time stamp. */
    uint32_t symbols_offset = cursor_u32(&in);
    uint32_t symbol_count = cursor_u32(&in);
    uint16_t optional_bytes = cursor_u16(&in);
    cursor_u16(&in); /* The file's traits. */
    struct cursor optional = cursor_over(cursor_bytes(&in, optional_bytes));
    struct pe_directory directories[DIRECTORY_COUNT] = {0};
    if (magic != PE_MAGIC || !read_optional_header(object, pe, optional, directories))
        return error_new(ERROR_CORRUPT, "%s is not a PE file, or is damaged", object->name);

    find_coff_symbols(object, pe, symbols_offset, symbol_count);
    VEC_PUSH(&object->sections, (struct object_section){.name = ""});
    for (uint16_t i = 0; i < section_count && !in.failed; i++)
        object->is_damaged |= !read_section(object, &in);
    object->is_foreign = machine != MACHINE_AMD64 && machine != MACHINE_I386;
    pe->exports = directories[DIRECTORY_EXPORTS];
    pe->imports = directories[DIRECTORY_IMPORTS];
    if (machine == MACHINE_AMD64)
        pe->functions = directory_contents(object, directories[DIRECTORY_EXCEPTIONS]);
    find_pdb(object, pe, directory_contents(object, directories[DIRECTORY_DEBUG]));
    if (!object->build_id.data)
        make_build_id(object);
    return NULL;
}
