#include "object/debug_search.h"

#include <elf.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/cursor.h"
#include "base/path.h"
#include "object/pe.h"
#include "object/symbol_store.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

/* The search for one file. */
struct hunt {
    struct arena arena;
    const struct debug_search *search;
    struct binary_identity wanted;
    bool wants_code; /* Rather than debug info. */
    bool checks_crc;
    uint32_t crc;
    struct object_file *found;
    struct error *refusal; /* The first. */
};

bool debug_search_has_dwarf(const struct object_file *object)
{
    const struct object_section *section = object_file_section(object, ".debug_info");
    return section && section->stored.size_bytes;
}

bool debug_search_is_system_file(const struct object_file *object)
{
    return path_below(SYSTEM_DEBUG_FOLDER, object_file_name(object));
}

static bool has_code(const struct object_file *object)
{
    const struct object_section *text = object_file_section(object, ".text");
    return !text || text->type != SHT_NOBITS;
}

static bool has_debug_info(const struct object_file *object)
{
    const struct pe_image *pe = object_file_pe(object);
    return (pe && pe->symbols.size_bytes) || object_file_section(object, ".symtab") ||
           object_file_section(object, ".debug_str") || debug_search_has_dwarf(object);
}

const char *debug_search_in_perf_cache(struct bytes build_id, const char *part, struct arena *arena)
{
    const char *chosen = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
    if (!build_id.size_bytes || (!chosen && !home))
        return NULL;
    const char *id = arena_hexadecimal(arena, build_id);
    const char *entry = arena_printf(arena, "%s%s/.build-id/%.2s/%s", chosen ? chosen : home,
                                     chosen ? "" : "/.debug", id, id + 2);
    struct os_file_info info;
    bool is_old_style = os_file_info(entry, &info) && info.is_regular;
    return is_old_style ? entry : arena_printf(arena, "%s/%s", entry, part);
}

/* DWARF 5's own link to a shared file. That file has the section too, with the same checksum. */
static struct binary_identity read_supplement_link(const struct object_file *file,
                                                   bool is_shared_file)
{
    const struct object_section *section = object_file_section(file, ".debug_sup");
    struct cursor in = cursor_over(section ? section->stored : (struct bytes){0});
    cursor_u16(&in);
    if (cursor_u8(&in) != is_shared_file)
        cursor_fail(&in);
    struct binary_identity link = {.path = cursor_string(&in)};
    link.build_id = cursor_bytes(&in, cursor_uleb(&in));
    return link;
}

static struct binary_identity read_shared_link(const struct object_file *file)
{
    const struct object_section *section = object_file_section(file, ".gnu_debugaltlink");
    if (!section)
        return read_supplement_link(file, false);
    struct cursor in = cursor_over(section->stored);
    struct binary_identity link = {.path = cursor_string(&in)};
    link.build_id = cursor_bytes(&in, cursor_left(&in));
    return link;
}

/* How the file differs from the wanted build, or NULL. */
static const char *difference(struct hunt *hunt, const struct object_file *file)
{
    struct bytes id = object_file_build_id(file), wanted_id = hunt->wanted.build_id;
    if (!id.size_bytes)
        id = read_supplement_link(file, true).build_id;
    struct bytes image = object_file_image(file);
    /* A debug file has none of the code from which a PE file's id may have been made. */
    bool has_own_id = !(hunt->checks_crc && object_file_pe(file));
    if (has_own_id && wanted_id.size_bytes && !bytes_equal(id, wanted_id))
        return arena_printf(&hunt->arena, "its build id is %s, not %s",
                            id.size_bytes ? arena_hexadecimal(&hunt->arena, id) : "missing",
                            arena_hexadecimal(&hunt->arena, wanted_id));
    if (hunt->checks_crc && libdeflate_crc32(0, image.data, image.size_bytes) != hunt->crc)
        return "its CRC is not the one in the binary's debug link";
    const struct os_file_info *info = os_mapping_info(object_file_mapping(file));
    if (hunt->wants_code && !wanted_id.size_bytes && hunt->wanted.size_bytes &&
        (info->size_bytes != hunt->wanted.size_bytes ||
         info->modified_ns != hunt->wanted.modified_ns))
        return "its size or time differs, and there is no build id to go by";
    return NULL;
}

static struct error *open_checked(struct hunt *hunt, const char *path, struct object_file **out)
{
    TRY(object_file_open(path, out));
    TRY(object_file_check_whole(*out));
    const char *reason = difference(hunt, *out);
    if (reason)
        return error_new(ERROR_FAILED,
                         "%s was refused, as it does not match the recorded build of %s: %s; give "
                         "the right file's folder to 'hotspur resolve --search-dir'",
                         path, text_base_name(hunt->wanted.path), reason);
    return NULL;
}

/* A file with symbols alone will do, until one with DWARF turns up. */
static bool is_satisfied(const struct hunt *hunt)
{
    return hunt->found && (hunt->wants_code || debug_search_has_dwarf(hunt->found));
}

static void consider(struct hunt *hunt, const char *path)
{
    struct os_file_info info;
    if (!path || is_satisfied(hunt) || !os_file_info(path, &info))
        return;
    CLEANUP(object_file_cleanup) struct object_file *file = NULL;
    struct error *error = open_checked(hunt, path, &file);
    if (error) {
        error_keep_first(&hunt->refusal, error);
    } else if (hunt->wants_code ? has_code(file) : has_debug_info(file)) {
        object_file_close(hunt->found);
        hunt->found = TAKE(file);
    }
}

static void consider_named(struct hunt *hunt, const char *name)
{
    size_t position = 0;
    for (const char *path; !is_satisfied(hunt) &&
                           (path = file_index_next_named(hunt->search->files, name, &position));)
        consider(hunt, path);
}

/* `root` is the root folder of the process that loaded the binary. */
static void consider_build_id(struct hunt *hunt, const char *root)
{
    if (!hunt->wanted.build_id.size_bytes)
        return;
    const char *id = arena_hexadecimal(&hunt->arena, hunt->wanted.build_id);
    const char *path =
        arena_printf(&hunt->arena, SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2);
    if (!hunt->wants_code) {
        consider(hunt, path);
        if (*root)
            consider(hunt, arena_printf(&hunt->arena, "%s%s", root, path));
    }
    size_t position = 0;
    while (!is_satisfied(hunt) &&
           (path = file_index_next_built(hunt->search->files, hunt->wanted.build_id, &position)))
        consider(hunt, path);
    consider(hunt, debug_search_in_perf_cache(hunt->wanted.build_id,
                                              hunt->wants_code ? "elf" : "debug", &hunt->arena));
}

static void consider_remote(struct hunt *hunt)
{
    if (!is_satisfied(hunt))
        consider(hunt,
                 debuginfod_fetch(hunt->search->remote,
                                  hunt->wants_code ? DEBUGINFOD_PROGRAM : DEBUGINFOD_DEBUG_FILE,
                                  hunt->wanted.build_id, hunt->wanted.path));
}

static void consider_debug_link(struct hunt *hunt, const struct object_file *object,
                                const char *root)
{
    const struct object_section *link = object_file_section(object, ".gnu_debuglink");
    struct cursor in = cursor_over(link ? link->stored : (struct bytes){0});
    const char *name = cursor_string(&in);
    cursor_bytes(&in, -in.pos_bytes & 3);
    hunt->crc = cursor_u32(&in);
    if (in.failed)
        return;
    hunt->checks_crc = true;
    struct arena *arena = &hunt->arena;
    const char *recorded = path_beside(hunt->wanted.path, "", arena);
    const char *folders[] = {
        path_beside(object_file_name(object), "", arena),
        arena_printf(arena, "%s%s", root, recorded),
        recorded,
        arena_printf(arena, "%s" SYSTEM_DEBUG_FOLDER "%s", root, recorded),
    };
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        /* A debug file may have the binary's own name, in another folder. */
        if (i == COUNT_OF(folders) - 1 || strcmp(name, text_base_name(hunt->wanted.path)) != 0)
            consider(hunt, arena_printf(arena, "%s%s", folders[i], name));
        consider(hunt, arena_printf(arena, "%s.debug/%s", folders[i], name));
    }
    consider_named(hunt, name);
    hunt->checks_crc = false;
}

const char *debug_search_root(const struct object_file *object, struct arena *arena)
{
    /* A binary in another mount namespace was opened through its process's folder in /proc. */
    const char *rest = object ? path_below("/proc", object_file_name(object)) : NULL;
    return rest ? arena_printf(arena, "/proc/%.*s/root", (int)strcspn(rest, "/"), rest) : "";
}

static struct error *finish(struct hunt *hunt, struct object_file **out)
{
    CLEANUP(error_cleanup) struct error *refusal = hunt->refusal;
    arena_release(&hunt->arena);
    *out = hunt->found;
    return hunt->found ? NULL : TAKE(refusal);
}

/* A result names a PE file as Windows does, on whichever system it is resolved. */
static void consider_as_windows(struct hunt *hunt)
{
    const char *path = hunt->wanted.path, *name = text_base_name(path);
    if (!hunt->wanted.distrusts_path)
        consider(hunt, path_find_any_case(path, &hunt->arena));
    CLEANUP(vec_release) struct path_list stored = {0};
    if (!is_satisfied(hunt))
        symbol_store_find(name, NULL, &hunt->arena, &stored);
    VEC_EACH(file, &stored.paths)
        consider(hunt, *file);
    size_t position = 0;
    while (!is_satisfied(hunt) &&
           (path = file_index_next_any_case(hunt->search->files, name, &position)))
        consider(hunt, path);
}

struct error *debug_search_binary(const struct debug_search *search,
                                  const struct binary_identity *binary, struct object_file **out)
{
    struct hunt hunt = {.search = search, .wanted = *binary, .wants_code = true};
    if (binary->is_pe)
        consider_as_windows(&hunt);
    else if (!binary->distrusts_path)
        consider(&hunt, binary->path);
    consider_build_id(&hunt, "");
    consider_named(&hunt, text_base_name(binary->path));
    consider_remote(&hunt);
    return finish(&hunt, out);
}

struct error *debug_search_debug_file(const struct debug_search *search,
                                      const struct binary_identity *binary,
                                      const struct object_file *object, struct object_file **out)
{
    struct hunt hunt = {.search = search, .wanted = *binary};
    const char *root = debug_search_root(object, &hunt.arena);
    consider_build_id(&hunt, root);
    if (object)
        consider_debug_link(&hunt, object, root);
    if (binary->build_id.size_bytes) { /* These are only tried, so that a mismatch is named. */
        consider_named(&hunt, arena_printf(&hunt.arena, "%s.debug", text_base_name(binary->path)));
        consider_named(&hunt, text_base_name(binary->path));
    }
    consider_remote(&hunt);
    return finish(&hunt, out);
}

struct error *debug_search_shared_file(const struct debug_search *search,
                                       const struct object_file *debug_file,
                                       struct object_file **out)
{
    *out = NULL;
    struct hunt hunt = {.search = search, .wanted = read_shared_link(debug_file)};
    if (!hunt.wanted.build_id.size_bytes)
        return NULL;
    const char *path = hunt.wanted.path, *name = object_file_name(debug_file);
    consider(&hunt, path_beside(name, path, &hunt.arena));
    consider_build_id(&hunt, "");
    consider_named(&hunt, text_base_name(path));
    consider_remote(&hunt);
    TRY(finish(&hunt, out));
    if (!*out)
        return error_new(ERROR_NOT_FOUND,
                         "%s needs %s, which is missing, so inlined functions may be too; give its "
                         "folder to 'hotspur resolve --search-dir'",
                         name, path);
    return NULL;
}
