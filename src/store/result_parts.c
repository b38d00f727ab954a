#include "store/result_parts.h"

#include <string.h>

#include "base/os_file.h"
#include "base/path.h"

static void look_for_vtune(void *context, const char *name)
{
    static const char *const endings[] = {".vtune",      ".amplxe", ".vtuneproj",
                                          ".amplxeproj", ".tb6",    ".tb7"};
    bool *is_closed = context;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        *is_closed |= text_ends_with(name, endings[i]);
    *is_closed |= strcmp(name, "sqlite-db") == 0 || strcmp(name, "data.0") == 0;
}

struct error *result_parts_refuse_closed(const char *path)
{
    struct os_file_info info;
    bool is_closed = false;
    if (!os_file_info(path, &info))
        return NULL;
    if (info.is_folder)
        error_destroy(os_file_list(path, look_for_vtune, &is_closed));
    else
        look_for_vtune(&is_closed, path);
    if (!is_closed)
        return NULL;
    return error_new(ERROR_UNSUPPORTED,
                     "%s is VTune's own result, a closed format that hotspur cannot read; record "
                     "the program again under another name, with 'hotspur -collect hotspots'",
                     path);
}

struct error *result_parts_list(const char *path, struct result_parts *out)
{
    struct os_file_info info;
    if (!os_file_info(path, &info) || !info.is_folder) {
        VEC_PUSH(&out->paths, arena_copy_string(&out->arena, path));
        return NULL;
    }
    size_t earlier_count = out->paths.count;
    CLEANUP(vec_release) struct path_list children = {0};
    TRY(path_list_folder(path, &out->arena, &children));
    VEC_EACH(child, &children.paths) {
        if (text_ends_with(*child, ".hsp"))
            VEC_PUSH(&out->paths, *child);
    }
    if (out->paths.count > earlier_count)
        return NULL;
    TRY(result_parts_refuse_closed(path));
    return error_new(ERROR_NOT_FOUND,
                     "the folder %s holds no result (*.hsp); 'hotspur record' makes one", path);
}

bool result_parts_is_in_job(const char *path)
{
    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(vec_release) struct path_list siblings = {0};
    const char *mark = path_beside(path, RESULT_JOB_FILE, &arena);
    struct os_file_info info;
    if (!os_file_info(mark, &info) || !info.is_regular)
        return false;
    error_destroy(path_list_folder(path_beside(path, ".", &arena), &arena, &siblings));
    VEC_EACH(sibling, &siblings.paths) {
        if (text_starts_with(text_base_name(*sibling), "rank-") && text_ends_with(*sibling, ".hsp"))
            return true;
    }
    return false;
}

void result_parts_release(struct result_parts *parts)
{
    vec_release(&parts->paths);
    arena_release(&parts->arena);
}
