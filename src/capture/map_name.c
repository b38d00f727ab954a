#include "capture/map_name.h"

#include <string.h>

#include "base/text.h"

void map_name_classify(char *name, struct capture_map *map)
{
    static const char deleted[] = " (deleted)";
    static const char *const not_files[] = {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV"};
    if (text_ends_with(name, deleted))
        name[strlen(name) - strlen(deleted)] = '\0';
    map->path = name;
    map->kind = *name == '/' ? CAPTURE_MAP_FILE : CAPTURE_MAP_ANONYMOUS;
    for (size_t i = 0; i < COUNT_OF(not_files); i++) {
        if (text_starts_with(name, not_files[i]))
            map->kind = CAPTURE_MAP_ANONYMOUS;
    }
    if (strcmp(name, "[vdso]") == 0)
        map->kind = CAPTURE_MAP_VDSO;
}
