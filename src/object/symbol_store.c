#include "object/symbol_store.h"

#include <stdlib.h>
#include <string.h>

#include "base/os_file.h"
#include "base/user_text.h"

enum {
    POINTER_LIMIT_BYTES = 4096
};

struct lookup {
    const char *name, *key;
    struct arena *arena;
    struct path_list *out;
};

static const char *find_in(const struct lookup *lookup, const char *folder, const char *name)
{
    return path_find_any_case(arena_printf(lookup->arena, "%s/%s", folder, name), lookup->arena);
}

static void add(const struct lookup *lookup, const char *path)
{
    struct os_file_info info;
    if (path && os_file_info(path, &info) && info.is_regular)
        VEC_PUSH(&lookup->out->paths, path);
}

/* In place of the file, a build's folder may say where it is. */
static void add_build(const struct lookup *lookup, const char *folder)
{
    add(lookup, find_in(lookup, folder, lookup->name));
    const char *pointer = find_in(lookup, folder, "file.ptr");
    CLEANUP(text_release) struct text text = {0};
    if (pointer)
        error_destroy(user_text_read(pointer, POINTER_LIMIT_BYTES, &text));
    char *rest = text.data, *line = user_text_next_line(&rest);
    if (line && text_starts_with(line, "PATH:"))
        add(lookup, path_find_any_case(user_text_trim(line + strlen("PATH:")), lookup->arena));
}

/* `folder` has a folder for each name, and that has one for each build. */
static void add_stored(const struct lookup *lookup, const char *folder)
{
    const char *builds = find_in(lookup, folder, lookup->name);
    const char *wanted = builds && lookup->key ? find_in(lookup, builds, lookup->key) : NULL;
    if (wanted)
        add_build(lookup, wanted);
    if (!builds || lookup->key)
        return;
    CLEANUP(vec_release) struct path_list all = {0};
    error_destroy(path_list_folder(builds, lookup->arena, &all));
    VEC_EACH(build, &all.paths)
        add_build(lookup, *build);
}

static void add_folder(const struct lookup *lookup, const char *folder)
{
    static const char *const below[] = {"dll", "exe", "symbols/dll", "symbols/exe"};
    add(lookup, find_in(lookup, folder, lookup->name));
    add_stored(lookup, folder);
    /* A large store groups the names by their first two characters. */
    add_stored(lookup, arena_printf(lookup->arena, "%s/%.2s", folder, lookup->name));
    for (size_t i = 0; i < COUNT_OF(below); i++)
        add(lookup,
            find_in(lookup, folder, arena_printf(lookup->arena, "%s/%s", below[i], lookup->name)));
}

/* Entries look like "FOLDER", "cache*FOLDER", "srv*FOLDER*URL" or "symsrv*symsrv.dll*FOLDER". */
static void add_listed(const struct lookup *lookup, const char *list)
{
    for (size_t length; list && *(list += strspn(list, ";*")); list += length) {
        length = strcspn(list, ";*");
        const char *part = arena_copy(lookup->arena, list, length);
        bool is_keyword = list[length] == '*' && !strpbrk(part, "/\\");
        const char *folder =
            is_keyword || strstr(part, "://") ? NULL : path_find_any_case(part, lookup->arena);
        if (folder)
            add_folder(lookup, folder);
    }
}

void symbol_store_find(const char *name, const char *key, struct arena *arena,
                       struct path_list *out)
{
    struct lookup lookup = {name, key, arena, out};
    add_listed(&lookup, getenv("_NT_SYMBOL_PATH"));
    add_listed(&lookup, getenv("_NT_ALT_SYMBOL_PATH"));
}
