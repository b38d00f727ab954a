/* object_file.h: an ELF or PE file's layout: segments, sections and build id. A `_vaddr` here is an
 * address as the file states it, before loading.
 * Threads: an open object never changes, so any number may share it. */
#pragma once

#include "base/os_file.h"

struct object_file;

/* A PE file's sections are described in ELF's terms. */
struct object_section {
    const char *name;
    uint64_t vaddr, size_bytes;
    uint32_t type;       /* SHT_* */
    uint32_t link;       /* The index of the section that it refers to, such as its strings. */
    uint64_t flags;      /* SHF_* */
    struct bytes stored; /* As in the file; empty if it has no contents there. */
};

/* Keeps the file open, so that it outlives its name. */
struct error *object_file_open(const char *path, struct object_file **out);
/* Copies `image`. For code that has no file, such as the vDSO. */
struct error *object_file_open_image(const char *name, struct bytes image,
                                     struct object_file **out);
void object_file_close(struct object_file *object);
DEFINE_CLEANUP(object_file, object_file_close)

/* The path or name that it was opened by. */
const char *object_file_name(const struct object_file *object);
struct bytes object_file_image(const struct object_file *object);
/* NULL for an image. */
const struct os_mapping *object_file_mapping(const struct object_file *object);
/* Empty if it has none. */
struct bytes object_file_build_id(const struct object_file *object);
/* Borrows the build id among ELF notes. Empty if there is none. */
struct bytes object_notes_build_id(struct bytes notes);
/* NULL for an ELF file; see object/pe.h. */
const struct pe_image *object_file_pe(const struct object_file *object);
bool object_file_is_32_bit(const struct object_file *object);
/* Whether its code is not for x86. */
bool object_file_is_foreign(const struct object_file *object);
/* Fails if its headers describe more than the file holds. */
struct error *object_file_check_whole(const struct object_file *object);
uint64_t object_file_entry_vaddr(const struct object_file *object);

/* By the segment that holds the position. False if none does. Windows maps a PE file whole, so
 * there a position counts from the start of the loaded image. */
bool object_file_vaddr_at(const struct object_file *object, uint64_t file_offset,
                          uint64_t *vaddr_out);
/* Of the start of a mapping of code, which may begin in the page of another segment. */
bool object_file_mapping_vaddr(const struct object_file *object, uint64_t file_offset,
                               uint64_t size_bytes, uint64_t *vaddr_out);
/* Whether a segment includes the address, if only with zeros that the file does not hold. */
bool object_file_loads(const struct object_file *object, uint64_t vaddr);
/* What is loaded from `vaddr` to the end of its segment. Empty if nothing is. */
struct bytes object_file_bytes_at(const struct object_file *object, uint64_t vaddr);
/* Where .eh_frame_hdr is loaded, or 0. Needs no section headers. */
uint64_t object_file_unwind_index_vaddr(const struct object_file *object);

/* Indexed as in the file. */
const struct object_section *object_file_sections(const struct object_file *object,
                                                  size_t *count_out);
/* NULL if absent. ".debug_x" also finds ".zdebug_x". Of several it gives the last, because in a
 * .dwo file gcc puts the sections of type units first. */
const struct object_section *object_file_section(const struct object_file *object,
                                                 const char *name);
bool object_section_is_compressed(const struct object_section *section);
/* A section's contents. If they are compressed, `storage` holds them and must outlive `out`. */
struct error *object_file_section_contents(const struct object_file *object,
                                           const struct object_section *section,
                                           struct text *storage, struct bytes *out);
/* Fails if a compressed section may not unpack to that size. */
struct error *object_file_check_growth(const struct object_file *object,
                                       const struct object_section *section, uint64_t size_bytes);
/* The error for a section whose contents make no sense. */
struct error *object_file_section_damaged(const struct object_file *object, const char *name);
