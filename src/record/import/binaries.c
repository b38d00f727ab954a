#include "record/import/binaries.h"

#include "capture/machine.h"
#include "record/import/origin.h"

#define GIVE_A_COPY "give the folder of the build that ran to 'hotspur import --search-dir'"

void past_binaries_release(struct past_binaries *binaries)
{
    interner_release(&binaries->identities);
    vec_release(&binaries->all);
    id_map_release(&binaries->positions_by_module);
}

static struct module *module_for_map(void *context, const struct capture_map *map)
{
    struct past_binaries *binaries = context;
    bool is_vdso = map->kind == CAPTURE_MAP_VDSO;
    if (map->kind == CAPTURE_MAP_ANONYMOUS || text_starts_with(map->path, "/memfd:"))
        return NULL;
    /* A 32-bit process has a vDSO of its own, under the same name. */
    uint64_t numbers[] = {map->device, map->inode, is_vdso && map->start_vaddr <= UINT32_MAX};
    CLEANUP(text_release) struct text identity = {0};
    text_append(&identity, numbers, sizeof numbers);
    text_append(&identity, map->path, strlen(map->path) + 1);
    if (map->build_id.size_bytes)
        text_append(&identity, map->build_id.data, map->build_id.size_bytes);
    uint32_t position = interner_add(&binaries->identities, identity.data, identity.length);
    if (position <= binaries->all.count)
        return binaries->all.items[position - 1].module;

    struct module *module = modules_add(binaries->modules, is_vdso ? MODULE_VDSO : MODULE_FILE,
                                        numbers[2] ? "[vdso32]" : map->path);
    module->is_pending = true;
    if (map->build_id.size_bytes)
        module->row.build_id = (struct bytes){
            arena_copy(&binaries->modules->arena, map->build_id.data, map->build_id.size_bytes),
            map->build_id.size_bytes};
    VEC_PUSH(&binaries->all, (struct past_binary){module, map->inode});
    id_map_put(&binaries->positions_by_module, (uintptr_t)module, position);
    return module;
}

/* Without a build id, only the very file that was mapped will do, and only if it is unchanged. A
 * stacked file system may add upper bits to an inode. */
static const char *doubt_about(const struct past_binaries *binaries,
                               const struct past_binary *binary)
{
    const struct perf_facts *facts = binaries->facts;
    struct os_file_info info;
    if (!os_file_info(binary->module->row.path, &info))
        return NULL;
    if (binary->inode ? *facts->host && !origin_is_this_host(facts) : !origin_is_this_system(facts))
        return "it may come from another machine";
    if (binary->inode && (uint32_t)binary->inode != (uint32_t)info.inode)
        return "the file there is not the one that ran";
    return info.modified_ns > facts->written_ns ? "the file has changed since" : NULL;
}

static struct error *find_file(const struct past_binaries *binaries,
                               const struct past_binary *binary, struct object_file **out)
{
    struct module_row *row = &binary->module->row;
    const char *doubt = row->build_id.size_bytes ? NULL : doubt_about(binaries, binary);
    struct binary_identity identity = {
        .path = row->path, .build_id = row->build_id, .distrusts_path = doubt != NULL};
    TRY(debug_search_binary(binaries->search, &identity, out));
    if (*out)
        return NULL;
    if (doubt)
        return error_new(ERROR_FAILED,
                         "%s gets no names, as the perf.data has no build id for it and %s; record "
                         "with 'perf record --buildid-mmap', or " GIVE_A_COPY,
                         row->path, doubt);
    return error_new(ERROR_NOT_FOUND, "%s was not found, so it gets no names; " GIVE_A_COPY,
                     row->path);
}

static bool take_if_built(struct object_file *object, struct bytes build_id,
                          struct object_file **out)
{
    if (object && (!build_id.size_bytes || bytes_equal(object_file_build_id(object), build_id)))
        *out = object;
    else
        object_file_close(object);
    return *out;
}

static struct error *find_vdso(const struct past_binaries *binaries, const struct module_row *row,
                               struct object_file **out)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct object_file *cached = NULL, *own = NULL;
    const char *path = debug_search_in_perf_cache(row->build_id, "vdso", &arena);
    if (path)
        error_destroy(object_file_open(path, &cached));
    if (take_if_built(cached, row->build_id, out))
        return NULL;
    if (row->build_id.size_bytes ||
        (strcmp(row->path, "[vdso]") == 0 && origin_is_this_system(binaries->facts)))
        error_destroy(object_file_open_image(row->path, machine_vdso(), &own));
    if (take_if_built(own, row->build_id, out))
        return NULL;
    return error_new(ERROR_NOT_FOUND,
                     "%s may be that of another kernel, so it gets no names; run 'perf archive' "
                     "where it was recorded, and unpack that into ~/.debug",
                     row->path);
}

static struct error *open_module(void *context, struct module *module)
{
    struct past_binaries *binaries = context;
    struct module_row *row = &module->row;
    struct perf_build listed = perf_facts_build(binaries->facts, row->path);
    if (!row->build_id.size_bytes && !listed.is_one_of_several)
        row->build_id = listed.id;
    uint32_t position = id_map_get(&binaries->positions_by_module, (uintptr_t)module);
    return row->kind == MODULE_VDSO
               ? find_vdso(binaries, row, &module->object)
               : find_file(binaries, &binaries->all.items[position - 1], &module->object);
}

struct module_finder past_binaries_finder(struct past_binaries *binaries)
{
    return (struct module_finder){module_for_map, open_module, binaries};
}
