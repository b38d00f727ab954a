#include "symbols/dwarf/split.h"

#include <dwarf.h>

#include "base/path.h"

enum {
    INDEX_HEADER_BYTES = 16
};

static bool exists(const char *path)
{
    struct os_file_info info;
    return path && os_file_info(path, &info);
}

static struct error *load(const char *path, struct object_file **object_out, struct dwarf_file *out)
{
    TRY(object_file_open(path, object_out));
    TRY(object_file_check_whole(*object_out));
    return dwarf_file_load(*object_out, ".dwo", out);
}

struct error *dwarf_split_finder_prepare(struct dwarf_split_finder *finder, const char *binary_path,
                                         const char *debug_path, struct file_index *files)
{
    CLEANUP(arena_release) struct arena scratch = {0};
    finder->binary_path = binary_path;
    finder->files = files;
    const char *usual = arena_printf(&scratch, "%s.dwp", binary_path);
    size_t position = 0;
    /* Asking the index here also makes it read its folders, before threads share it. */
    const char *paths[] = {file_index_next_named(files, text_base_name(usual), &position), usual,
                           arena_printf(&scratch, "%s.dwp", debug_path),
                           path_beside(debug_path, text_base_name(usual), &scratch)};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!exists(paths[i]))
            continue;
        TRY(load(paths[i], &finder->package_object, &finder->package));
        const struct object_section *index =
            object_file_section(finder->package_object, ".debug_cu_index");
        if (!index)
            return object_file_section_damaged(finder->package_object, ".debug_cu_index");
        return object_file_section_contents(finder->package_object, index,
                                            &finder->package_index_storage, &finder->package_index);
    }
    return NULL;
}

void dwarf_split_finder_release(struct dwarf_split_finder *finder)
{
    dwarf_file_release(&finder->package);
    text_release(&finder->package_index_storage);
    object_file_close(finder->package_object);
}

static uint64_t number_at(struct cursor *in, uint64_t pos, size_t width_bytes)
{
    cursor_seek(in, pos);
    return cursor_uint(in, width_bytes);
}

/* The index is a hash table of ids with double hashing. Rows count from 1; 0 if absent. */
static uint64_t find_row(struct cursor *in, uint64_t slot_count, uint64_t id)
{
    uint64_t mask = slot_count - 1, slot = id & mask, step = (id >> 32 & mask) | 1;
    for (uint64_t i = 0; i < slot_count && !in->failed; i++, slot = (slot + step) & mask) {
        uint64_t row = number_at(in, INDEX_HEADER_BYTES + 8 * slot_count + 4 * slot, 4);
        if (!row || number_at(in, INDEX_HEADER_BYTES + 8 * slot, 8) == id)
            return row;
    }
    return 0;
}

static enum dwarf_section section_of_column(uint64_t column, uint16_t version)
{
    switch (column) {
    case DW_SECT_INFO:
        return DWARF_INFO;
    case DW_SECT_ABBREV:
        return DWARF_ABBREV;
    case DW_SECT_STR_OFFSETS:
        return DWARF_STR_OFFSETS;
    case DW_SECT_RNGLISTS:
        return version >= 5 ? DWARF_RNGLISTS : DWARF_SECTION_COUNT;
    default:
        return DWARF_SECTION_COUNT;
    }
}

/* Makes `out` look like the .dwo file that went into the package. */
static bool slice_package(const struct dwarf_split_finder *finder, uint64_t id,
                          struct dwarf_file *out)
{
    struct cursor in = cursor_over(finder->package_index);
    uint16_t version = (uint16_t)cursor_u32(&in);
    uint64_t column_count = cursor_u32(&in), row_count = cursor_u32(&in),
             slot_count = cursor_u32(&in);
    uint64_t row = find_row(&in, slot_count, id);
    out->object = finder->package_object;
    out->sections[DWARF_STR] = finder->package.sections[DWARF_STR];
    for (uint64_t column = 0; row && column < column_count && !in.failed; column++) {
        uint64_t top = INDEX_HEADER_BYTES + 12 * slot_count + 4 * column,
                 row_bytes = 4 * column_count;
        enum dwarf_section section = section_of_column(number_at(&in, top, 4), version);
        if (section == DWARF_SECTION_COUNT)
            continue;
        struct cursor part =
            dwarf_file_cursor(&finder->package, section, number_at(&in, top + row * row_bytes, 4));
        out->sections[section] =
            cursor_bytes(&part, number_at(&in, top + (row_count + row) * row_bytes, 4));
    }
    return row && !in.failed;
}

static struct error *open_unit(struct dwarf_unit *skeleton, struct dwarf_split *split)
{
    TRY(dwarf_file_list_units(&split->file));
    VEC_EACH(header, &split->file.headers) {
        CLEANUP(dwarf_unit_cleanup)
        struct dwarf_unit *unit = dwarf_unit_open(&split->file, header, skeleton, false);
        if (!unit)
            return dwarf_file_damaged(&split->file, DWARF_INFO);
        if (dwarf_unit_split_id(unit) == dwarf_unit_split_id(skeleton)) {
            split->unit = TAKE(unit);
            return NULL;
        }
    }
    return error_new(
        ERROR_FAILED,
        "%s was refused, as it does not match the recorded build, so inlined functions "
        "are missing; give the right file's folder to 'hotspur resolve --search-dir'",
        object_file_name(split->file.object));
}

static void try_file(const char *path, struct dwarf_unit *skeleton, struct dwarf_split *out,
                     struct error **refusal)
{
    if (out->unit || !exists(path))
        return;
    dwarf_split_release(out);
    struct error *error = load(path, &out->object, &out->file);
    error_keep_first(refusal, error ? error : open_unit(skeleton, out));
}

struct error *dwarf_split_open(const struct dwarf_split_finder *finder, struct dwarf_unit *skeleton,
                               struct dwarf_split *out)
{
    CLEANUP(error_cleanup) struct error *refusal = NULL;
    if (slice_package(finder, dwarf_unit_split_id(skeleton), &out->file))
        refusal = open_unit(skeleton, out);

    const char *name = dwarf_unit_string(skeleton, &skeleton->root, AT_DWO_NAME);
    const char *folder = dwarf_unit_string(skeleton, &skeleton->root, AT_COMP_DIR);
    if (!name)
        return dwarf_file_damaged(skeleton->file, DWARF_INFO);
    CLEANUP(arena_release) struct arena scratch = {0};
    CLEANUP(text_release) struct text stated = {0};
    path_append(&stated, folder ? folder : "");
    path_append(&stated, name);
    try_file(stated.data, skeleton, out, &refusal);
    try_file(path_beside(finder->binary_path, name, &scratch), skeleton, out, &refusal);
    try_file(path_beside(finder->binary_path, text_base_name(name), &scratch), skeleton, out,
             &refusal);
    size_t position = 0;
    for (const char *path;
         (path = file_index_next_named(finder->files, text_base_name(name), &position));)
        try_file(path, skeleton, out, &refusal);

    if (out->unit)
        return NULL;
    return refusal
               ? TAKE(refusal)
               : error_new(ERROR_NOT_FOUND,
                           "%s is missing, and no %s.dwp holds it, so inlined functions are not "
                           "shown; give the folder of either to 'hotspur resolve --search-dir'",
                           stated.data, text_base_name(finder->binary_path));
}

void dwarf_split_release(struct dwarf_split *split)
{
    dwarf_unit_close(TAKE(split->unit));
    dwarf_file_release(&split->file);
    object_file_close(TAKE(split->object));
}
