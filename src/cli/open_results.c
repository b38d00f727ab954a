#include "cli/open_results.h"

#include "base/os_file.h"

struct newest {
    struct text name;
    uint64_t modified_ns;
};

static void newest_release(struct newest *newest)
{
    text_release(&newest->name);
}

/* File times are coarse, so among equals the last name wins: r001.hsp over r000.hsp. */
static void consider(void *context, const char *name)
{
    struct newest *newest = context;
    struct os_file_info info;
    if (!text_ends_with(name, ".hsp") || !os_file_info(name, &info) ||
        !(info.is_regular || info.is_folder) || info.modified_ns < newest->modified_ns ||
        (info.modified_ns == newest->modified_ns && strcmp(name, text_string(&newest->name)) < 0))
        return;
    newest->modified_ns = info.modified_ns;
    text_set_length(&newest->name, 0);
    text_append_string(&newest->name, name);
}

struct error *open_results(char *const *paths, size_t path_count, struct profile **out)
{
    if (path_count > 0)
        return profile_open((const char *const *)paths, path_count, out);
    CLEANUP(newest_release) struct newest newest = {0};
    TRY(os_file_list(".", consider, &newest));
    if (newest.name.length == 0)
        return error_new(ERROR_NOT_FOUND, "there is no result (*.hsp) in this folder; name one, or "
                                          "make one with 'hotspur record -- COMMAND'");
    const char *path = text_string(&newest.name);
    return profile_open(&path, 1, out);
}
