#include "object/object_file.h"

#include <stdlib.h>

#include "base/memory.h"
#include "object/layout.h"

static struct error *read_layout(struct object_file *object, const char *name)
{
    object->name = arena_copy_string(&object->arena, name);
    if (pe_layout_fits(object->image))
        return pe_layout_read(object);
    return elf_layout_read(object);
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

const struct pe_image *object_file_pe(const struct object_file *object)
{
    return object->pe;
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
    if (object->pe) {
        *vaddr_out = object->pe->base_vaddr + file_offset;
        return true;
    }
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
    if (object->pe)
        return object_file_vaddr_at(object, file_offset, vaddr_out);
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
