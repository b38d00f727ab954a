#include "base/path.h"

#include <ctype.h>
#include <string.h>

#include "base/os_file.h"

static bool has_drive(const char *path)
{
    return isalpha((unsigned char)path[0]) && path[1] == ':' && (path[2] == '/' || path[2] == '\\');
}

/* The length of "/", "C:/" or the two backslashes before a server's name; else 0. */
static size_t root_length(const char *path)
{
    if (has_drive(path))
        return strlen("C:/");
    return text_starts_with(path, "\\\\") ? 2 : path[0] == '/';
}

bool path_is_absolute(const char *path)
{
    return root_length(path) > 0;
}

bool path_is_remote(const char *path)
{
    return strspn(path, "/\\") >= 2;
}

void path_use_slashes(struct text *path)
{
    for (size_t i = root_length(text_string(path)) == 2 ? 2 : 0; i < path->length; i++) {
        if (path->data[i] == '\\')
            path->data[i] = '/';
    }
}

void path_append(struct text *path, const char *next)
{
    if (path_is_absolute(next))
        text_set_length(path, 0);
    else if (path->length && path->data[path->length - 1] != '/')
        text_append_char(path, '/');
    text_append_string(path, next);
}

void path_normalise(struct text *path)
{
    CLEANUP(text_release) struct text old = *path;
    *path = (struct text){0};
    const char *at = text_string(&old);
    size_t root = root_length(at);
    bool is_absolute = root > 0;
    /* Elsewhere a backslash may be part of a name. */
    if (root > 1)
        path_use_slashes(&old);
    text_append(path, at, root);
    at += root;
    size_t fixed_length = path->length; /* What ".." cannot take away. */
    for (size_t length; *(at += strspn(at, "/")); at += length) {
        length = strcspn(at, "/");
        bool goes_up = length == 2 && at[0] == '.' && at[1] == '.';
        if (goes_up && path->length > fixed_length) {
            const char *slash = strrchr(path->data + fixed_length, '/');
            text_set_length(path, slash ? (size_t)(slash - path->data) : fixed_length);
        } else if (!(length == 1 && at[0] == '.') && !(goes_up && is_absolute)) {
            if (path->length > root)
                text_append_char(path, '/');
            text_append(path, at, length);
            fixed_length = goes_up ? path->length : fixed_length;
        }
    }
}

const char *path_beside(const char *file, const char *name, struct arena *arena)
{
    int folder_length = path_is_absolute(name) ? 0 : (int)(text_base_name(file) - file);
    return arena_printf(arena, "%.*s%s", folder_length, file, name);
}

const char *path_below(const char *folder, const char *path)
{
    if (!*folder)
        return path_is_absolute(path) ? NULL : path;
    if (!text_starts_with(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    return !*rest || *rest == '/' || rest[-1] == '/' ? rest + strspn(rest, "/") : NULL;
}

const char *path_below_any_case(const char *folder, const char *path)
{
    CLEANUP(text_release) struct text start = {0};
    text_append(&start, path, MIN(strlen(folder), strlen(path)));
    bool is_alike = text_equal_ignoring_case(text_string(&start), folder);
    return is_alike ? path_below(text_string(&start), path) : NULL;
}

/* Only the case of the name's letters changes. */
static void take_spelling(void *name, const char *actual)
{
    if (text_equal_ignoring_case(name, actual))
        memcpy(name, actual, strlen(actual));
}

/* Makes the last name in the path that of something in its folder. False if there is none. */
static bool respell_last(char *path, struct arena *arena)
{
    struct os_file_info info;
    if (os_file_info(path, &info))
        return true;
    const char *folder = path_beside(path, ".", arena);
    error_destroy(os_file_list(folder, take_spelling, path + (text_base_name(path) - path)));
    return os_file_info(path, &info);
}

const char *path_find_any_case(const char *path, struct arena *arena)
{
    struct os_file_info info;
    if (os_file_info(path, &info))
        return arena_copy_string(arena, path);
    CLEANUP(text_release) struct text own = {0};
    text_append_string(&own, path + (has_drive(path) && strchr("Zz", path[0]) ? strlen("Z:") : 0));
    path_use_slashes(&own);
    char *found = arena_copy_string(arena, text_string(&own));
    for (char *end = found + root_length(found); (end = strchr(end, '/')); *end++ = '/') {
        *end = 0;
        if (!respell_last(found, arena))
            return NULL;
    }
    return respell_last(found, arena) ? found : NULL;
}

struct listing {
    const char *folder;
    struct arena *arena;
    struct path_list *out;
};

static void list_name(void *context, const char *name)
{
    struct listing *listing = context;
    const char *slash = text_ends_with(listing->folder, "/") ? "" : "/";
    VEC_PUSH(&listing->out->paths,
             arena_printf(listing->arena, "%s%s%s", listing->folder, slash, name));
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct error *path_list_folder(const char *folder, struct arena *arena, struct path_list *out)
{
    TRY(os_file_list(folder, list_name, &(struct listing){folder, arena, out}));
    VEC_SORT(&out->paths, compare_paths);
    return NULL;
}
