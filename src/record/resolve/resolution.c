/* resolution.c: the course of the resolver's second pass. */
#include "base/key_sort.h"
#include "base/long_work.h"
#include "record/embedding/embedding.h"
#include "record/page_limit.h"
#include "record/resolve/resolution_state.h"

const struct resolver_options *resolution_options(const struct resolution *resolution)
{
    return &resolution->resolver->options;
}

const struct store_reader *resolution_result(const struct resolution *resolution)
{
    return resolution->result;
}

struct store_batch *resolution_batch(const struct resolution *resolution)
{
    return resolution->resolver->rows.batch;
}

uint64_t resolution_sample_count(const struct resolution *resolution)
{
    return resolution->sample_count;
}

const struct object_file *resolution_object(struct resolution *resolution, uint32_t module)
{
    /* Code is filed by vaddr, which the offsets of an unread module are not. Foreign code cannot be
     * decoded. */
    const struct module_symbols *symbols = resolution->modules.items[module].symbols;
    return symbols && !(symbols->row.flags & (MODULE_UNREAD | MODULE_FOREIGN)) ? symbols->object
                                                                               : NULL;
}

struct resolution_address *resolution_addresses(struct resolution *resolution, uint32_t module,
                                                size_t *count_out)
{
    *count_out = resolution->modules.items[module].addresses.count;
    return resolution->modules.items[module].addresses.items;
}

size_t resolution_extent(struct resolution *resolution, uint32_t module, uint64_t vaddr,
                         struct code_range out[2])
{
    struct module_symbols *symbols = resolution->modules.items[module].symbols;
    struct module_code code = module_symbols_code_at(symbols, vaddr);
    if (code.named && code.named->entry_vaddr != code.start_vaddr) {
        struct module_code hot = module_symbols_code_at(symbols, code.named->entry_vaddr);
        if (hot.named && function_symbols_cold_part(symbols->functions, hot.named) == code.named)
            code = hot;
    }
    out[0] = (struct code_range){code.start_vaddr, code.end_vaddr};
    const struct named_code *cold =
        code.named ? function_symbols_cold_part(symbols->functions, code.named) : NULL;
    if (cold)
        out[1] = (struct code_range){cold->start_vaddr, cold->end_vaddr};
    return cold ? 2 : code.end_vaddr != 0;
}

const char *resolution_name_at(struct resolution *resolution, uint32_t module, uint64_t vaddr)
{
    struct module_code code =
        module_symbols_code_at(resolution->modules.items[module].symbols, vaddr);
    return code.named ? code.named->function.name : NULL;
}

struct bytes resolution_code_at(struct resolution *resolution, uint32_t module, uint64_t vaddr)
{
    struct module_symbols *symbols = resolution->modules.items[module].symbols;
    struct module_code code = module_symbols_code_at(symbols, vaddr);
    if (!symbols->object || code.start_vaddr != vaddr || code.end_vaddr <= vaddr)
        return (struct bytes){0};
    struct bytes rest = object_file_bytes_at(symbols->object, vaddr);
    return (struct bytes){rest.data, MIN(rest.size_bytes, code.end_vaddr - vaddr)};
}

bool resolution_has_debug_info(struct resolution *resolution, uint32_t module)
{
    return module_symbols_have_debug_info(resolution->modules.items[module].symbols);
}

void resolution_want(struct resolution *resolution, uint32_t module, uint64_t vaddr)
{
    VEC_PUSH(&resolution->modules.items[module].located, (struct located){.vaddr = vaddr});
}

uint32_t resolution_location(struct resolution *resolution, uint32_t module, uint64_t vaddr)
{
    const struct module_pass *pass = &resolution->modules.items[module];
    size_t position = VEC_COUNT_UP_TO(&pass->located, vaddr);
    const struct located *found = position ? &pass->located.items[position - 1] : NULL;
    if (found && found->vaddr == vaddr && found->location)
        return found->location;
    return module_symbols_location(pass->symbols, vaddr, &resolution->resolver->rows);
}

const struct location_row *resolution_location_row(const struct resolution *resolution,
                                                   uint32_t location)
{
    return &resolution->resolver->rows.locations.items[location];
}

static const struct function_row *function_at(const struct resolution *resolution,
                                              uint32_t function)
{
    return &resolution->resolver->rows.functions.items[function];
}

const char *resolution_file_path(const struct resolution *resolution, uint32_t file)
{
    return resolution->resolver->rows.files.items[file].path;
}

struct symbol_row resolution_old_symbol(const struct resolution *resolution, uint32_t address)
{
    const struct symbol_row *rows = store_reader_rows(resolution->result, TABLE_SYMBOLS);
    return rows[address <= store_reader_count(resolution->result, TABLE_SYMBOLS) ? address : 0];
}

static bool is_named(const struct resolution *resolution, uint32_t location)
{
    uint32_t function = resolution_location_row(resolution, location)->function;
    return function && !(function_at(resolution, function)->flags & FUNCTION_UNNAMED);
}

unsigned resolution_location_worth(const struct resolution *resolution, uint32_t id)
{
    const struct location_row *location = resolution_location_row(resolution, id);
    const struct function_row *function = function_at(resolution, location->function);
    return (id != 0) + 8 * is_named(resolution, id) + 4 * (location->line != 0) +
           2 * (function->file != 0) + (location->caller != 0);
}

/* The better of what the result has and what was found now. */
static uint32_t choose_location(struct resolution *resolution, const struct module_pass *module,
                                uint64_t vaddr, uint32_t old)
{
    const struct module_symbols *symbols = module->symbols;
    bool may_know_more = resolution->resolver->options.is_later
                             ? symbols->object || symbols->debug_file || symbols->pdb
                             : module->located.count;
    if (old && !may_know_more)
        return old;
    uint32_t found = resolution_location(resolution, symbols->id, vaddr);
    /* Without the binary's unwind entries, the old name may stand for a mere block of code. */
    bool is_closer = symbols->object && !is_named(resolution, old);
    return is_closer || resolution_location_worth(resolution, found) >
                            resolution_location_worth(resolution, old)
               ? found
               : old;
}

uint32_t resolution_address_location(struct resolution *resolution, uint32_t module,
                                     const struct resolution_address *address)
{
    return choose_location(resolution, &resolution->modules.items[module], address->vaddr,
                           resolution_old_symbol(resolution, address->id).location);
}

static void write_symbols(struct resolution *resolution, struct module_pass *module)
{
    VEC_EACH(address, &module->addresses) {
        struct symbol_row old = resolution_old_symbol(resolution, address->id);
        struct symbol_row symbol = {
            .address = address->id,
            .location = choose_location(resolution, module, address->vaddr, old.location),
            .skid = address->skid};
        module->improved_count += symbol.location != old.location;
        if (!is_named(resolution, symbol.location))
            module->unnamed_self_count += address->self_count;
        if (symbol.location != old.location || symbol.skid != old.skid)
            store_batch_add(resolution_batch(resolution), TABLE_SYMBOLS, &symbol);
    }
}

static void resolution_release(struct resolution *resolution)
{
    VEC_EACH(module, &resolution->modules) {
        vec_release(&module->addresses);
        vec_release(&module->located);
        variable_table_release(&module->variables);
    }
    vec_release(&resolution->modules);
    vec_release(&resolution->checksums);
}

static void begin(struct resolution *resolution, struct store_batch *batch)
{
    struct resolver *resolver = resolution->resolver;
    const struct module_row *modules = store_reader_rows(resolution->result, TABLE_MODULES);
    while (resolver->modules.count < store_reader_count(resolution->result, TABLE_MODULES))
        resolver_add_module(resolver, &modules[resolver->modules.count + 1], NULL);
    VEC_PUSH(&resolution->modules, (struct module_pass){0});
    VEC_EACH(symbols, &resolver->modules)
        VEC_PUSH(&resolution->modules, (struct module_pass){.symbols = *symbols});
    resolver->rows.batch = batch;
    symbol_rows_adopt(&resolver->rows, resolution->result);
    resolution_gather_addresses(resolution);
}

struct error *resolver_complete(struct resolver *resolver, const struct store_reader *result,
                                struct store_batch *batch)
{
    CLEANUP(resolution_release)
    struct resolution resolution = {.resolver = resolver, .result = result};
    begin(&resolution, batch);
    CLEANUP(page_limit_stop)
    struct page_limit page_limit = {.limit_bytes = resolver->options.page_limit_bytes};
    page_limit_start(&page_limit);
    CLEANUP(embedding_cleanup) struct embedding *embedding = NULL;
    TRY(embedding_plan(&resolution, &embedding));
    VEC_EACH(module, &resolution.modules) {
        long_work_tell("resolving", "modules", (size_t)(module - resolution.modules.items),
                       resolution.modules.count);
        if (module->addresses.count)
            resolution_locate(&resolution, module);
    }
    embedding_write(embedding);
    resolution_write_variables(&resolution);
    VEC_EACH(module, &resolution.modules) {
        if (module->addresses.count) {
            write_symbols(&resolution, module);
            resolution_write_state(&resolution, module);
        }
    }
    return NULL;
}
