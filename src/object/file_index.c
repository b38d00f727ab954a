#include "object/file_index.h"

#include <stdlib.h>
#include <string.h>

#include "base/interner.h"
#include "base/memory.h"
#include "base/path.h"
#include "object/msf.h"

struct indexed_file {
    const char *path;
    uint32_t name, build_id; /* In `keys`. */
    bool is_pdb;
};

struct file_index {
    struct arena arena;
    const char *const *folders;
    size_t folder_count;
    bool has_files, has_build_ids;
    VEC(struct indexed_file) files;
    struct interner keys;
};

struct file_index *file_index_create(const char *const *folders, size_t folder_count)
{
    struct file_index *index = MEMORY_NEW(struct file_index);
    index->folders = folders;
    index->folder_count = folder_count;
    return index;
}

void file_index_destroy(struct file_index *index)
{
    if (!index)
        return;
    vec_release(&index->files);
    interner_release(&index->keys);
    arena_release(&index->arena);
    free(index);
}

static void add_path(struct file_index *index, const char *path, struct interner *visited)
{
    struct os_file_info info;
    if (!os_file_info(path, &info))
        return;
    if (info.is_regular)
        VEC_PUSH(&index->files, (struct indexed_file){.path = path,
                                                      .name = interner_add_string(
                                                          &index->keys, text_base_name(path))});
    uint64_t identity[] = {info.device, info.inode}; /* Links may lead in a circle. */
    if (!info.is_folder || interner_find(visited, identity, sizeof identity))
        return;
    interner_add(visited, identity, sizeof identity);
    CLEANUP(vec_release) struct path_list children = {0};
    error_destroy(path_list_folder(path, &index->arena, &children));
    VEC_EACH(child, &children.paths) {
        if (!text_ends_with(*child, "/.git"))
            add_path(index, *child, visited);
    }
}

static void list_files(struct file_index *index)
{
    if (index->has_files)
        return;
    CLEANUP(interner_release) struct interner visited = {0};
    for (size_t i = 0; i < index->folder_count; i++)
        add_path(index, index->folders[i], &visited);
    index->has_files = true;
}

static void read_build_ids(struct file_index *index)
{
    list_files(index);
    if (index->has_build_ids)
        return;
    index->has_build_ids = true;
    VEC_EACH(file, &index->files) {
        CLEANUP(object_file_cleanup) struct object_file *object = NULL;
        error_destroy(object_file_open(file->path, &object));
        CLEANUP(msf_cleanup) struct msf *pdb = NULL;
        if (!object)
            error_destroy(msf_open(file->path, &pdb));
        file->is_pdb = pdb != NULL;
        struct bytes id = object ? object_file_build_id(object)
                          : pdb  ? msf_id(pdb)
                                 : (struct bytes){0};
        if (id.size_bytes)
            file->build_id = interner_add(&index->keys, id.data, id.size_bytes);
    }
}

static const char *next_match(const struct file_index *index, uint32_t key, size_t *position)
{
    while (key && *position < index->files.count) {
        const struct indexed_file *file = &index->files.items[(*position)++];
        if (file->name == key || file->build_id == key)
            return file->path;
    }
    return NULL;
}

const char *file_index_next_named(struct file_index *index, const char *base_name, size_t *position)
{
    if (!index)
        return NULL;
    list_files(index);
    return next_match(index, interner_find(&index->keys, base_name, strlen(base_name)), position);
}

const char *file_index_next_any_case(struct file_index *index, const char *base_name,
                                     size_t *position)
{
    if (!index)
        return NULL;
    list_files(index);
    while (*position < index->files.count) {
        const struct indexed_file *file = &index->files.items[(*position)++];
        if (text_equal_ignoring_case(interner_key(&index->keys, file->name), base_name))
            return file->path;
    }
    return NULL;
}

static const char *next_with_id(struct file_index *index, struct bytes build_id, bool is_pdb,
                                size_t *position)
{
    if (!index || !build_id.size_bytes)
        return NULL;
    read_build_ids(index);
    uint32_t key = interner_find(&index->keys, build_id.data, build_id.size_bytes);
    const char *path = NULL;
    do
        path = next_match(index, key, position);
    while (path && index->files.items[*position - 1].is_pdb != is_pdb);
    return path;
}

const char *file_index_next_pdb(struct file_index *index, struct bytes build_id, size_t *position)
{
    return next_with_id(index, build_id, true, position);
}

const char *file_index_next_built(struct file_index *index, struct bytes build_id, size_t *position)
{
    return next_with_id(index, build_id, false, position);
}
