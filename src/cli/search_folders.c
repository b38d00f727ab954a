#include "cli/search_folders.h"

#include <string.h>

struct resolver_list search_folders_values(const struct arguments *arguments, const char *option,
                                           struct arena *arena)
{
    const char **values = ARENA_ARRAY(arena, const char *, arguments->options.count);
    size_t count = 0;
    VEC_EACH(argument, &arguments->options) {
        if (strcmp(argument->option->name, option) == 0)
            values[count++] = argument->value;
    }
    return (struct resolver_list){values, count};
}

struct error *search_folders_index(const struct arguments *arguments, const char *option,
                                   struct arena *arena, struct file_index **out)
{
    struct resolver_list folders = search_folders_values(arguments, option, arena);
    for (size_t i = 0; i < folders.count; i++) {
        struct os_file_info info;
        if (!os_file_info(folders.items[i], &info))
            return error_new(ERROR_NOT_FOUND, "--%s %s: no such folder; check the path", option,
                             folders.items[i]);
    }
    *out = file_index_create(folders.items, folders.count);
    return NULL;
}
