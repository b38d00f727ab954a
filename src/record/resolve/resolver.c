/* resolver.c: the first pass. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/os_mapped_pages.h"
#include "record/page_limit.h"
#include "record/resolve/resolver_state.h"

struct resolver *resolver_create(const struct resolver_options *options)
{
    struct resolver *resolver = MEMORY_NEW(struct resolver);
    resolver->options = *options;
    if (!options->page_limit_bytes)
        resolver->options.page_limit_bytes = PAGE_LIMIT_USUAL_BYTES;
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
    arena_release(&resolver->arena);
    free(resolver);
}

void resolver_add_module(struct resolver *resolver, const struct module_row *module,
                         const struct object_file *object)
{
    uint32_t id = (uint32_t)resolver->modules.count + 1;
    struct module_symbols *symbols = module_symbols_create(id, module, object);
    symbols->kernel_table = resolver->options.kernel_table;
    VEC_PUSH(&resolver->modules, symbols);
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
        if (module->row.kind == MODULE_FILE && resolver->options.leaves_files)
            continue;
        if (!id_map_get(&checked, module->id)) {
            id_map_intern(&checked, module->id);
            module_symbols_load_live(module, &resolver->options.search);
        }
        uint64_t vaddr = module_symbols_vaddr(module, &addresses[i]);
        struct symbol_row symbol = {
            .address = id, .location = module_symbols_location(module, vaddr, &resolver->rows)};
        store_batch_add(batch, TABLE_SYMBOLS, &symbol);
    }
    if (count) /* Only a new address makes the recorder read a file. */
        os_mapped_pages_trim(resolver->options.page_limit_bytes);
}
