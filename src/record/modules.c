#include "record/modules.h"

#include <string.h>

#include "base/hash.h"
#include "capture/live_process.h"
#include "object/pe.h"
#include "record/notes.h"
#include "unwind/known_code.h"

enum {
    SITES_PER_CHUNK = 512
};

void modules_release(struct modules *modules)
{
    VEC_EACH(module, &modules->all) {
        unwind_table_destroy((*module)->unwind);
        object_file_close((*module)->object);
        id_map_release(&(*module)->sites);
    }
    vec_release(&modules->new_objects);
    id_map_release(&modules->positions_by_file);
    vec_release(&modules->all);
    vec_release(&modules->site_chunks);
    arena_release(&modules->arena);
}

struct module *modules_add(struct modules *modules, enum module_kind kind, const char *path)
{
    struct module *module = ARENA_ARRAY(&modules->arena, struct module, 1);
    module->row.kind = kind;
    module->row.path = arena_copy_string(&modules->arena, path);
    VEC_PUSH(&modules->all, module);
    return module;
}

void modules_describe_file(const struct object_file *object, struct module_row *row)
{
    row->build_id = object_file_build_id(object);
    row->flags = object_file_is_32_bit(object) ? MODULE_32_BIT : 0;
    row->flags |= object_file_is_foreign(object) ? MODULE_FOREIGN : 0;
    const struct os_mapping *mapping = object_file_mapping(object);
    if (mapping) {
        row->size_bytes = os_mapping_info(mapping)->size_bytes;
        row->modified_ns = os_mapping_info(mapping)->modified_ns;
    }
    const struct pe_image *pe = object_file_pe(object);
    row->image_base = pe ? pe->base_vaddr : 0;
    row->pdb_path = pe ? pe->pdb_path : NULL;
}

static void describe_object(struct modules *modules, struct module *module, struct error *failure)
{
    if (failure) {
        module->row.flags = MODULE_UNREAD;
        module->problem = arena_copy_string(&modules->arena, error_message(failure));
        error_destroy(failure);
        return;
    }
    modules_describe_file(module->object, &module->row);
}

static struct error *open_file(const struct capture_event *event, struct object_file **out)
{
    CLEANUP(text_release) struct text path = {0};
    if (!live_process_find_file(event, &path))
        return error_new(ERROR_NOT_FOUND, "it was deleted, replaced or out of reach when mapped");
    return object_file_open(text_string(&path), out);
}

static struct module *file_module(struct modules *modules, const struct capture_event *event)
{
    const struct capture_map *map = &event->map;
    /* An open file keeps its inode from being reused. The path guards those that are not open. */
    uint64_t key =
        hash_u64(hash_u64(map->device) + map->inode) + hash_bytes(map->path, strlen(map->path));
    uint32_t position = id_map_get(&modules->positions_by_file, key);
    struct module *module = position ? modules->all.items[position - 1] : NULL;
    if (module && module->object && !os_mapping_changed(object_file_mapping(module->object)))
        return module;

    struct object_file *object = NULL;
    struct error *failure = open_file(event, &object);
    if (failure && module && !module->object) {
        error_destroy(failure);
        return module;
    }
    module = modules_add(modules, MODULE_FILE, map->path);
    module->object = object;
    describe_object(modules, module, failure);
    id_map_put(&modules->positions_by_file, key, (uint32_t)modules->all.count);
    return module;
}

static struct module *vdso_module(struct modules *modules, const struct capture_event *event)
{
    struct module **known = &modules->vdsos[event->map.start_vaddr > UINT32_MAX];
    CLEANUP(text_release) struct text image = {0};
    if (!*known && live_process_vdso(event, &image)) {
        *known = modules_add(modules, MODULE_VDSO, event->map.path);
        struct bytes bytes = {(const uint8_t *)image.data, image.length};
        describe_object(modules, *known,
                        object_file_open_image(event->map.path, bytes, &(*known)->object));
    }
    return *known;
}

struct module *modules_for_map(struct modules *modules, const struct capture_event *map_event)
{
    if (modules_are_past(modules))
        return modules->finder.for_map(modules->finder.context, &map_event->map);
    if (map_event->map.kind == CAPTURE_MAP_VDSO)
        return vdso_module(modules, map_event);
    /* Every process lists the kernel's old page of system calls. */
    modules->has_anonymous_code |= map_event->map.kind == CAPTURE_MAP_ANONYMOUS &&
                                   strcmp(map_event->map.path, "[vsyscall]") != 0;
    if (map_event->map.kind == CAPTURE_MAP_ANONYMOUS)
        return NULL;
    struct module *module = file_module(modules, map_event);
    /* Some JIT compilers write their code to a file that exists only in memory. */
    return module->object || !text_starts_with(module->row.path, "/memfd:") ? module : NULL;
}

struct module *modules_new_anonymous(struct modules *modules, const char *name)
{
    return modules_add(modules, MODULE_ANONYMOUS, name);
}

struct module *modules_kernel(struct modules *modules)
{
    if (!modules->kernel)
        modules->kernel = modules_add(modules, MODULE_KERNEL, "[kernel]");
    return modules->kernel;
}

static void study_site(struct site *site)
{
    struct module *module = site->module;
    if (!module->object)
        return;
    bool is_loaded =
        object_file_vaddr_at(module->object, site->offset - site->is_return, &site->offset);
    site->offset += is_loaded && site->is_return;
    if (module->row.flags & (MODULE_32_BIT | MODULE_FOREIGN))
        return;
    if (!module->unwind)
        module->unwind = unwind_table_create(module->object);
    site->rule = unwind_table_rule(module->unwind, site->offset, site->is_return);

    uint64_t unused = 0;
    if (site->rule.is_signal_frame || site->rule.kind == RULE_FIBER_ENTRY)
        site->is_return = false;
    else if (site->is_return)
        site->is_plausible = known_code_follows_call(module->object, site->offset, &unused);
}

static void open_pending(struct modules *modules, struct module *module)
{
    module->is_pending = false;
    describe_object(modules, module, modules->finder.open(modules->finder.context, module));
    if (!module->object && !module->row.build_id.size_bytes)
        module->row.flags |= MODULE_UNPROVEN;
}

static struct site *site_at(const struct modules *modules, uint32_t position)
{
    return &modules->site_chunks.items[position / SITES_PER_CHUNK][position % SITES_PER_CHUNK];
}

struct site *modules_site(struct modules *modules, struct module *module, uint64_t position,
                          bool is_return)
{
    uint64_t key = position << 1 | is_return;
    uint32_t number = id_map_get(&module->sites, key);
    if (number)
        return site_at(modules, number - 1);

    if (module->is_pending)
        open_pending(modules, module);
    if (modules->site_count % SITES_PER_CHUNK == 0)
        VEC_PUSH(&modules->site_chunks, ARENA_ARRAY(&modules->arena, struct site, SITES_PER_CHUNK));
    struct site *site = site_at(modules, modules->site_count++);
    *site = (struct site){
        .module = module, .offset = position, .is_return = is_return, .is_plausible = true};
    study_site(site);
    id_map_put(&module->sites, key, modules->site_count);
    return site;
}

void modules_add_problem(struct modules *modules, const struct module *module, const char *problem)
{
    const char *sentence = arena_printf(&modules->arena, "%s.", problem);
    store_batch_add(modules->batch, TABLE_MODULE_STATES,
                    &(struct module_state_row){.module = module->id, .problem = sentence});
}

static void record_module(struct modules *modules, struct module *module)
{
    module->id = ++modules->module_count;
    store_batch_add(modules->batch, TABLE_MODULES, &module->row);
    VEC_PUSH(&modules->new_objects, module->object);
    if (module->problem && modules_are_past(modules))
        modules_add_problem(modules, module, module->problem);
    else if (module->problem)
        notes_add(modules->batch,
                  "%s could not be read while recording (%s), so stacks break in it; keep the "
                  "file in place and readable, and record again",
                  module->row.path, module->problem);
    if (module->row.flags & MODULE_32_BIT && !modules->has_noted_32_bit &&
        !(module->object && object_file_pe(module->object)) && !modules_are_past(modules)) {
        modules->has_noted_32_bit = true;
        notes_add(modules->batch,
                  "%s is 32-bit code, which gets hotspots but no call stacks; build it for x86-64 "
                  "to see callers",
                  text_base_name(module->row.path));
    }
}

uint32_t modules_id(struct modules *modules, struct module *module)
{
    if (!module->id)
        record_module(modules, module);
    return module->id;
}

uint32_t modules_address_id(struct modules *modules, struct site *site)
{
    if (site->address_id)
        return site->address_id;
    uint32_t module_id = modules_id(modules, site->module);
    store_batch_add(modules->batch, TABLE_ADDRESSES,
                    &(struct address_row){module_id, site->offset,
                                          site->is_return ? ADDRESS_RETURN : ADDRESS_EXACT});
    return site->address_id = ++modules->address_count;
}

uint32_t modules_add_pseudo_address(struct modules *modules, enum address_kind kind)
{
    store_batch_add(modules->batch, TABLE_ADDRESSES, &(struct address_row){.kind = kind});
    return ++modules->address_count;
}
