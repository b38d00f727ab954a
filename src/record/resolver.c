/* resolver.c: the first pass. */
#include <stdlib.h>

#include "base/memory.h"
#include "record/resolver_state.h"

struct resolver *resolver_create(const struct resolver_options *options)
{
    struct resolver *resolver = MEMORY_NEW(struct resolver);
    resolver->options = *options;
    resolver->search.files =
        file_index_create(options->search_folders.items, options->search_folders.count);
    resolver->search.remote = options->is_later ? debuginfod_create(options->listener) : NULL;
    resolver->source_files =
        file_index_create(options->source_folders.items, options->source_folders.count);
    symbol_rows_init(&resolver->rows);
    return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
    if (!resolver)
        return;
    VEC_EACH(module, &resolver->modules)
        module_symbols_destroy(*module);
    vec_release(&resolver->modules);
    symbol_rows_release(&resolver->rows);
    file_index_destroy(resolver->search.files);
    file_index_destroy(resolver->source_files);
    debuginfod_destroy(resolver->search.remote);
    arena_release(&resolver->arena);
    free(resolver);
}

void resolver_add_module(struct resolver *resolver, const struct module_row *module,
                         const struct object_file *object)
{
    uint32_t id = (uint32_t)resolver->modules.count + 1;
    VEC_PUSH(&resolver->modules, module_symbols_create(id, module, object));
}

void resolver_name_addresses(struct resolver *resolver, struct store_batch *batch)
{
    CLEANUP(id_map_release) struct id_map checked = {0};
    size_t count = 0;
    const struct address_row *addresses = store_batch_rows(batch, TABLE_ADDRESSES, &count);
    resolver->rows.batch = batch;
    for (size_t i = 0; i < count; i++) {
        uint32_t id = ++resolver->address_count;
        if (!addresses[i].module)
            continue;
        struct module_symbols *module = resolver->modules.items[addresses[i].module - 1];
        if (module->row.kind == MODULE_ANONYMOUS) /* See jit/rows.h. */
            continue;
        if (!id_map_get(&checked, module->id)) {
            id_map_intern(&checked, module->id);
            module_symbols_load_live(module, &resolver->search);
        }
        uint64_t vaddr = module_symbols_vaddr(module, &addresses[i]);
        struct symbol_row symbol = {
            .address = id, .location = module_symbols_location(module, vaddr, &resolver->rows)};
        store_batch_add(batch, TABLE_SYMBOLS, &symbol);
    }
}
