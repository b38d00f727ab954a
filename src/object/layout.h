/* layout.h: the inside of an object file, which the reader of its format fills in. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/vec.h"
#include "object/pe.h"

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
    const struct pe_image *pe;
};

/* As much of the range as the file has. */
static inline struct bytes layout_range(const struct object_file *object, uint64_t file_offset,
                                        uint64_t size_bytes)
{
    struct cursor in = cursor_over(object->image);
    cursor_seek(&in, file_offset);
    return cursor_bytes(&in, MIN(size_bytes, cursor_left(&in)));
}

/* These need the name and the image. */
struct error *elf_layout_read(struct object_file *object);
bool pe_layout_fits(struct bytes image);
struct error *pe_layout_read(struct object_file *object);
