/* resolution_sources.c: finds the source file that the debug info names. */
#include <ctype.h>
#include <string.h>

#include "base/path.h"
#include "object/package_owner.h"
#include "record/resolve/resolution_state.h"
#include "record/resolve/source_check.h"

struct source_hunt {
    struct resolver *resolver;
    const struct module_row *module;
    const struct object_file *object;
    const struct debug_checksum *checksum;
    bool is_of_windows; /* Then a path may have either slash, and any case. */
    const char *best;
    bool is_certain; /* `best` is the text that was compiled, as far as anyone can tell. */
};

const struct debug_checksum *resolution_file_checksum(const struct resolution *resolution,
                                                      uint32_t file)
{
    bool is_known =
        file < resolution->checksums.count && resolution->checksums.items[file].size_bytes;
    return is_known ? &resolution->checksums.items[file] : NULL;
}

/* A file that changed after the build is kept only until a better one turns up. */
static void consider(struct source_hunt *hunt, const char *path, bool is_chosen_by_user)
{
    CLEANUP(arena_release) struct arena scratch = {0};
    if (hunt->is_of_windows && !hunt->is_certain && path)
        path = path_find_any_case(path, &scratch);
    struct os_file_info info;
    if (hunt->is_certain || !path || !os_file_info(path, &info) || !info.is_regular)
        return;
    CLEANUP(text_release) struct text text = {0};
    hunt->is_certain = hunt->checksum
                           ? source_check_read(path, hunt->checksum, 0, &text) == SOURCE_CURRENT
                           : is_chosen_by_user || info.modified_ns <= hunt->module->modified_ns;
    if (hunt->is_certain || !hunt->best)
        hunt->best = arena_copy_string(&hunt->resolver->arena, path);
}

static void consider_mapped(struct source_hunt *hunt, const char *path, const char *map)
{
    CLEANUP(text_release) struct text old = {0};
    CLEANUP(text_release) struct text mapped = {0};
    text_append(&old, map, strcspn(map, "="));
    text_append_string(&mapped, map + old.length + 1);
    if (hunt->is_of_windows)
        path_use_slashes(&old);
    path_normalise(&old);
    const char *rest =
        (hunt->is_of_windows ? path_below_any_case : path_below)(text_string(&old), path);
    if (rest) {
        path_append(&mapped, rest);
        consider(hunt, mapped.data, true);
    }
}

static size_t common_end_length(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b), length = 0;
    while (length < MIN(a_length, b_length) && tolower((unsigned char)a[a_length - 1 - length]) ==
                                                   tolower((unsigned char)b[b_length - 1 - length]))
        length++;
    return length;
}

/* Of the files with its name, the one whose folders are most like its own. For a system's library,
 * the name alone is not enough: the user's project may well have a random.c of its own. */
static const char *find_in_folders(const struct source_hunt *hunt, const char *path)
{
    const char *name = text_base_name(path), *best = NULL;
    size_t best_length =
        package_owner_is_likely(hunt->module->path) ? strlen(name) + strlen("ab/") : 0;
    size_t position = 0;
    __auto_type find = hunt->is_of_windows ? file_index_next_any_case : file_index_next_named;
    for (const char *next; (next = find(hunt->resolver->options.source_files, name, &position));) {
        if (common_end_length(next, path) > best_length) {
            best = next;
            best_length = common_end_length(next, path);
        }
    }
    return best;
}

static void consider_own_path(struct source_hunt *hunt, const char *path, const char *directory)
{
    CLEANUP(arena_release) struct arena scratch = {0};
    if (path_is_absolute(path)) {
        const char *root = debug_search_root(hunt->object, &scratch);
        if (*root)
            consider(hunt, arena_printf(&scratch, "%s%s", root, path), false);
        consider(hunt, path, false);
        /* Normalising /bin/../include overlooks that /bin is a link into /usr. */
        if (text_starts_with(path, "/include/"))
            consider(hunt, arena_printf(&scratch, "/usr%s", path), false);
    } else {
        consider(hunt, path_beside(hunt->module->path, path, &scratch), false);
        consider(hunt, arena_printf(&scratch, "%s/%s", directory, path), false);
    }
}

const char *resolution_find_source(struct resolution *resolution, uint32_t module, uint32_t file)
{
    struct resolver *resolver = resolution->resolver;
    const char *path = resolution_file_path(resolution, file);
    struct source_hunt hunt = {.resolver = resolver,
                               .module = &resolution->modules.items[module].symbols->row,
                               .object = resolution->modules.items[module].symbols->object,
                               .checksum = resolution_file_checksum(resolution, file)};
    hunt.is_of_windows = hunt.module->image_base != 0;
    for (size_t i = 0; i < resolver->options.source_maps.count; i++)
        consider_mapped(&hunt, path, resolver->options.source_maps.items[i]);
    consider_own_path(&hunt, path, store_reader_property(resolution->result, PROPERTY_DIRECTORY));
    if (!hunt.is_certain)
        consider(&hunt, find_in_folders(&hunt, path), true);
    if (!hunt.is_certain && path[0] == '/')
        consider(&hunt,
                 debuginfod_fetch(resolver->options.search.remote, DEBUGINFOD_SOURCE,
                                  hunt.module->build_id, path),
                 true);
    return hunt.best;
}
