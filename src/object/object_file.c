#include "object/object_file.h"

#include <gelf.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/cursor.h"
#include "base/memory.h"
#include "base/vec.h"

struct segment {
    uint64_t vaddr, file_offset;
    struct bytes bytes;
    uint64_t loaded_bytes; /* With the zeros that follow `bytes`. */
    bool is_code;
};

struct object_file {
    struct arena arena;
    const char *name;
    struct os_mapping *mapping;
    struct bytes image, build_id;
    bool is_32_bit, is_foreign, is_damaged;
    uint64_t entry_vaddr, unwind_index_vaddr;
    VEC(struct segment) segments;
    VEC(struct object_section) sections;
};

__attribute__((constructor)) static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

DEFINE_CLEANUP(Elf, elf_end)

/* As much of the range as the file has. */
static struct bytes image_range(const struct object_file *object, uint64_t file_offset,
                                uint64_t size_bytes)
{
    struct cursor in = cursor_over(object->image);
    cursor_seek(&in, file_offset);
    return cursor_bytes(&in, MIN(size_bytes, cursor_left(&in)));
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

static void read_sections(struct object_file *object, Elf *elf)
{
    size_t count = 0, names_index = 0;
    if (elf_getshdrnum(elf, &count) != 0 || elf_getshdrstrndx(elf, &names_index) != 0)
        return;
    GElf_Shdr header;
    for (size_t i = 0; i < count && gelf_getshdr(elf_getscn(elf, i), &header); i++) {
        const char *name = elf_strptr(elf, names_index, header.sh_name);
        struct object_section section = {
            .name = arena_copy_string(&object->arena, name ? name : ""),
            .vaddr = header.sh_addr,
            .size_bytes = header.sh_size,
            .type = header.sh_type,
            .link = header.sh_link,
            .flags = header.sh_flags,
        };
        if (header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL) {
            section.stored = image_range(object, header.sh_offset, header.sh_size);
            object->is_damaged |= section.stored.size_bytes < header.sh_size;
        }
        object->is_damaged |= !name;
        if (header.sh_type == SHT_NOTE)
            find_build_id(object, section.stored);
        VEC_PUSH(&object->sections, section);
    }
}

static void read_segments(struct object_file *object, Elf *elf)
{
    size_t count = 0;
    if (elf_getphdrnum(elf, &count) != 0)
        return;
    GElf_Phdr header;
    for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &header); i++) {
        struct bytes bytes = image_range(object, header.p_offset, header.p_filesz);
        if (header.p_type == PT_LOAD)
            VEC_PUSH(&object->segments, (struct segment){header.p_vaddr, header.p_offset, bytes,
                                                         header.p_memsz, header.p_flags & PF_X});
        else if (header.p_type == PT_GNU_EH_FRAME)
            object->unwind_index_vaddr = header.p_vaddr;
        else if (header.p_type == PT_NOTE)
            find_build_id(object, bytes);
    }
}

static struct error *read_layout(struct object_file *object, const char *name)
{
    object->name = arena_copy_string(&object->arena, name);
    CLEANUP(Elf_cleanup)
    Elf *elf = elf_memory((char *)object->image.data, object->image.size_bytes);
    GElf_Ehdr header;
    if (!elf || !gelf_getehdr(elf, &header) || header.e_ident[EI_DATA] != ELFDATA2LSB)
        return error_new(ERROR_CORRUPT, "%s is not a little-endian ELF file, or is damaged", name);
    object->is_32_bit = header.e_ident[EI_CLASS] == ELFCLASS32;
    object->is_foreign = header.e_machine != EM_X86_64 && header.e_machine != EM_386;
    object->entry_vaddr = header.e_entry;
    read_sections(object, elf);
    read_segments(object, elf);
    object->is_damaged |= header.e_shoff && !object->sections.count;
    return NULL;
}

struct error *object_file_open(const char *path, struct object_file **out)
{
    CLEANUP(object_file_cleanup) struct object_file *object = MEMORY_NEW(struct object_file);
    TRY(os_mapping_open(path, &object->mapping));
    object->image = os_mapping_bytes(object->mapping);
    TRY(read_layout(object, path));
    *out = TAKE(object);
    return NULL;
}

struct error *object_file_open_image(const char *name, struct bytes image, struct object_file **out)
{
    CLEANUP(object_file_cleanup) struct object_file *object = MEMORY_NEW(struct object_file);
    object->image =
        (struct bytes){arena_copy(&object->arena, image.data, image.size_bytes), image.size_bytes};
    TRY(read_layout(object, name));
    *out = TAKE(object);
    return NULL;
}

void object_file_close(struct object_file *object)
{
    if (!object)
        return;
    os_mapping_close(object->mapping);
    vec_release(&object->segments);
    vec_release(&object->sections);
    arena_release(&object->arena);
    free(object);
}

const char *object_file_name(const struct object_file *object)
{
    return object->name;
}

struct bytes object_file_image(const struct object_file *object)
{
    return object->image;
}

const struct os_mapping *object_file_mapping(const struct object_file *object)
{
    return object->mapping;
}

struct bytes object_file_build_id(const struct object_file *object)
{
    return object->build_id;
}

bool object_file_is_foreign(const struct object_file *object)
{
    return object->is_foreign;
}

bool object_file_is_32_bit(const struct object_file *object)
{
    return object->is_32_bit;
}

struct error *object_file_check_whole(const struct object_file *object)
{
    if (object->is_damaged)
        return error_new(ERROR_CORRUPT, "%s is truncated or corrupt; build or copy it again",
                         object->name);
    return NULL;
}

uint64_t object_file_entry_vaddr(const struct object_file *object)
{
    return object->entry_vaddr;
}

bool object_file_vaddr_at(const struct object_file *object, uint64_t file_offset,
                          uint64_t *vaddr_out)
{
    VEC_EACH(segment, &object->segments) {
        if (file_offset - segment->file_offset < segment->bytes.size_bytes) {
            *vaddr_out = file_offset - segment->file_offset + segment->vaddr;
            return true;
        }
    }
    return false;
}

bool object_file_mapping_vaddr(const struct object_file *object, uint64_t file_offset,
                               uint64_t size_bytes, uint64_t *vaddr_out)
{
    VEC_EACH(segment, &object->segments) {
        if (segment->is_code && (file_offset - segment->file_offset < segment->bytes.size_bytes ||
                                 segment->file_offset - file_offset < size_bytes)) {
            *vaddr_out = file_offset - segment->file_offset + segment->vaddr;
            return true;
        }
    }
    return false;
}

bool object_file_loads(const struct object_file *object, uint64_t vaddr)
{
    VEC_EACH(segment, &object->segments) {
        if (vaddr - segment->vaddr < segment->loaded_bytes)
            return true;
    }
    return false;
}

struct bytes object_file_bytes_at(const struct object_file *object, uint64_t vaddr)
{
    VEC_EACH(segment, &object->segments) {
        uint64_t skipped_bytes = vaddr - segment->vaddr;
        if (skipped_bytes < segment->bytes.size_bytes)
            return (struct bytes){segment->bytes.data + skipped_bytes,
                                  segment->bytes.size_bytes - skipped_bytes};
    }
    return (struct bytes){0};
}

uint64_t object_file_unwind_index_vaddr(const struct object_file *object)
{
    return object->unwind_index_vaddr;
}

const struct object_section *object_file_sections(const struct object_file *object,
                                                  size_t *count_out)
{
    *count_out = object->sections.count;
    return object->sections.items;
}

const struct object_section *object_file_section(const struct object_file *object, const char *name)
{
    for (size_t i = object->sections.count; i-- > 0;) {
        const struct object_section *section = &object->sections.items[i];
        if (strcmp(section->name, name) == 0 || (text_starts_with(section->name, ".zdebug") &&
                                                 strcmp(section->name + 2, name + 1) == 0))
            return section;
    }
    return NULL;
}
