#include "object/package_owner.h"

#include <string.h>
#include <strings.h>

#include "base/os_file.h"
#include "base/units.h"

#define PACKAGE_LISTS "/var/lib/dpkg/info"

enum {
    LIKE_LETTER_COUNT = 4,
    LIST_LIMIT_BYTES = 256 * KIB,
};

struct owner_search {
    const char *file_name;
    struct text line; /* How the file's line in a list ends. */
    struct text *name_out;
    bool is_found;
};

bool package_owner_is_likely(const char *path)
{
    static const char *const folders[] = {"/usr/", "/lib", "/bin/", "/sbin/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (text_starts_with(path, folders[i]))
            return !text_starts_with(path, "/usr/local/");
    }
    return false;
}

static void search_list(void *context, const char *name)
{
    struct owner_search *search = context;
    size_t letter_count = MIN(LIKE_LETTER_COUNT, strcspn(search->file_name, ".-"));
    bool is_like = strncasecmp(name, search->file_name, letter_count) == 0 ||
                   text_starts_with(name, "coreutils.") || text_starts_with(name, "libc6:");
    if (search->is_found || !is_like || !text_ends_with(name, ".list"))
        return;
    CLEANUP(text_release) struct text path = {0};
    CLEANUP(text_release) struct text list = {0};
    text_printf(&path, PACKAGE_LISTS "/%s", name);
    error_destroy(os_file_read(path.data, LIST_LIMIT_BYTES, &list));
    search->is_found = strstr(text_string(&list), search->line.data);
    if (search->is_found) /* The name is PACKAGE[:ARCHITECTURE].list */
        text_append(search->name_out, name,
                    MIN(strcspn(name, ":"), strlen(name) - strlen(".list")));
}

bool package_owner_find(const char *path, struct text *name_out)
{
    if (!package_owner_is_likely(path))
        return false;
    struct owner_search search = {.file_name = text_base_name(path), .name_out = name_out};
    /* A package may list as /lib/x what is loaded as /usr/lib/x. */
    text_printf(&search.line, "%s\n",
                path + (text_starts_with(path, "/usr/") ? strlen("/usr") : 0));
    error_destroy(os_file_list(PACKAGE_LISTS, search_list, &search));
    text_release(&search.line);
    return search.is_found;
}
