#include "object/package_owner.h"

#include <string.h>
#include <strings.h>

#include "base/arena.h"
#include "base/os_file.h"
#include "base/units.h"

#define PACKAGE_DATABASE "/var/lib/dpkg"

enum {
    LIKE_LETTER_COUNT = 4,
    LIST_LIMIT_BYTES = 256 * KIB,
    STATUS_LIMIT_BYTES = 64 * MIB,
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

static bool is_like(const char *package, const char *file_name)
{
    size_t letter_count = MIN(LIKE_LETTER_COUNT, strcspn(file_name, ".-"));
    return strncasecmp(package, file_name, letter_count) == 0 ||
           strcmp(package, "coreutils") == 0 || strcmp(package, "libc6") == 0;
}

static bool has_file(const char *package, const char *path)
{
    static const char *const architectures[] = {"", ":amd64", ":i386"};
    CLEANUP(arena_release) struct arena arena = {0};
    /* A package may list as /lib/x what is loaded as /usr/lib/x. */
    const char *line_end =
        arena_printf(&arena, "%s\n", path + (text_starts_with(path, "/usr/") ? strlen("/usr") : 0));
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        CLEANUP(text_release) struct text list = {0};
        const char *list_path =
            arena_printf(&arena, PACKAGE_DATABASE "/info/%s%s.list", package, architectures[i]);
        error_destroy(os_file_read(list_path, LIST_LIMIT_BYTES, &list));
        if (strstr(text_string(&list), line_end))
            return true;
    }
    return false;
}

/* Reading the names from the status file is several times as quick as listing the folder. */
bool package_owner_find(const char *path, struct text *name_out)
{
    static const char field[] = "Package: ";
    if (!package_owner_is_likely(path))
        return false;
    CLEANUP(text_release) struct text status = {0};
    error_destroy(os_file_read(PACKAGE_DATABASE "/status", STATUS_LIMIT_BYTES, &status));
    for (char *at = status.data; at && (at = strstr(at, field));) {
        char *package = at + strlen(field);
        at = strchr(package, '\n');
        if (at)
            *at++ = '\0';
        if (is_like(package, text_base_name(path)) && has_file(package, path)) {
            text_append_string(name_out, package);
            return true;
        }
    }
    return false;
}
