#include "object/pdb_search.h"

#include <inttypes.h>

#include "object/symbol_store.h"

struct hunt {
    struct arena arena;
    const struct binary_identity *binary;
    struct msf *found;
    struct error *refusal; /* The first. */
};

/* As a symbol store names the folder of a build: the GUID's fields, and then the age. */
static const char *store_key(struct bytes id, struct arena *arena)
{
    struct cursor in = cursor_over(id);
    uint32_t first = cursor_u32(&in), second = cursor_u16(&in), third = cursor_u16(&in);
    uint64_t rest = __builtin_bswap64(cursor_u64(&in));
    return arena_printf(arena, "%08" PRIX32 "%04" PRIX32 "%04" PRIX32 "%016" PRIX64 "%" PRIX32,
                        first, second, third, rest, cursor_u32(&in));
}

static struct error *open_checked(struct hunt *hunt, const char *path)
{
    CLEANUP(msf_cleanup) struct msf *file = NULL;
    TRY(msf_open(path, &file));
    if (!bytes_equal(msf_id(file), hunt->binary->build_id))
        return error_new(ERROR_FAILED,
                         "%s was refused, as it does not match the recorded build of %s: its GUID "
                         "and age are %s, not %s; give the right file's folder to 'hotspur resolve "
                         "--search-dir'",
                         path, text_base_name(hunt->binary->path),
                         store_key(msf_id(file), &hunt->arena),
                         store_key(hunt->binary->build_id, &hunt->arena));
    hunt->found = TAKE(file);
    return NULL;
}

static void consider(struct hunt *hunt, const char *path)
{
    if (path && !hunt->found)
        error_keep_first(&hunt->refusal, open_checked(hunt, path));
}

static void consider_any_case(struct hunt *hunt, const char *path)
{
    if (!hunt->found)
        consider(hunt, path_find_any_case(path, &hunt->arena));
}

static void consider_stored(struct hunt *hunt, const char *name)
{
    CLEANUP(vec_release) struct path_list stored = {0};
    if (!hunt->found)
        symbol_store_find(name, store_key(hunt->binary->build_id, &hunt->arena), &hunt->arena,
                          &stored);
    VEC_EACH(path, &stored.paths)
        consider(hunt, *path);
}

static void consider_indexed(struct hunt *hunt, struct file_index *files, const char *name)
{
    const char *path = NULL;
    for (size_t at = 0; !hunt->found && (path = file_index_next_any_case(files, name, &at));)
        consider(hunt, path);
    for (size_t at = 0;
         !hunt->found && (path = file_index_next_pdb(files, hunt->binary->build_id, &at));)
        consider(hunt, path);
}

/* A store may keep a file as a cabinet, with an underscore as the last character of its name. */
static void notice_compressed(struct hunt *hunt, struct file_index *files, const char *name)
{
    const char *packed = arena_printf(&hunt->arena, "%.*s_", (int)strlen(name) - 1, name);
    size_t position = 0;
    const char *path = file_index_next_any_case(files, packed, &position);
    if (path)
        hunt->refusal = error_new(ERROR_UNSUPPORTED,
                                  "%s is compressed; unpack it with expand or cabextract, then run "
                                  "'hotspur resolve' again",
                                  path);
}

struct error *pdb_search(const struct debug_search *search, const struct binary_identity *binary,
                         const struct object_file *object, struct msf **out)
{
    struct hunt hunt = {.binary = binary};
    const char *name = text_base_name(binary->pdb_path);
    const char *place = object ? object_file_name(object) : binary->path;
    consider_any_case(&hunt, path_beside(place, name, &hunt.arena));
    /* A binary is no reason to log in to the server that it names. */
    if (path_is_absolute(binary->pdb_path) && !path_is_remote(binary->pdb_path))
        consider_any_case(&hunt, binary->pdb_path);
    consider_stored(&hunt, name);
    consider_indexed(&hunt, search->files, name);
    if (!hunt.found && !hunt.refusal)
        notice_compressed(&hunt, search->files, name);

    CLEANUP(error_cleanup) struct error *refusal = hunt.refusal;
    arena_release(&hunt.arena);
    *out = hunt.found;
    return hunt.found ? NULL : TAKE(refusal);
}
