#include "store/result_parts.h"

#include "base/os_file.h"
#include "base/path.h"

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
    if (out->paths.count == earlier_count)
        return error_new(ERROR_NOT_FOUND,
                         "the folder %s holds no result (*.hsp); 'hotspur record' makes one", path);
    return NULL;
}

void result_parts_release(struct result_parts *parts)
{
    vec_release(&parts->paths);
    arena_release(&parts->arena);
}
