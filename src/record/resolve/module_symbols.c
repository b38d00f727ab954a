#include "record/resolve/module_symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "object/pdb_search.h"
#include "symbols/kernel_symbols.h"

enum {
    /* Code with neither symbol nor unwind entry is named after the block of this size around it. */
    UNKNOWN_BLOCK_BYTES = 4096
};

struct module_symbols *module_symbols_create(uint32_t id, const struct module_row *row,
                                             const struct object_file *object)
{
    struct module_symbols *module = MEMORY_NEW(struct module_symbols);
    *module = (struct module_symbols){.id = id, .row = *row, .object = object};
    module->row.path = arena_copy_string(&module->arena, row->path ? row->path : "");
    module->row.pdb_path = arena_copy_string(&module->arena, row->pdb_path ? row->pdb_path : "");
    if (row->build_id.size_bytes)
        module->row.build_id.data =
            arena_copy(&module->arena, row->build_id.data, row->build_id.size_bytes);
    return module;
}

void module_symbols_destroy(struct module_symbols *module)
{
    function_symbols_destroy(module->functions);
    unwind_table_destroy(module->unwind);
    pdb_close(module->pdb);
    pdb_close(module->stale_pdb);
    object_file_close(module->found_object);
    object_file_close(module->debug_file);
    object_file_close(module->embedded_symbols);
    text_release(&module->kernel_symbols);
    text_release(&module->problems);
    id_map_release(&module->locations_by_start);
    arena_release(&module->arena);
    free(module);
}

void module_symbols_add_problem(struct module_symbols *module, struct error *error)
{
    if (error && !strstr(text_string(&module->problems), error_message(error)))
        text_printf(&module->problems, "%s%s.", module->problems.length ? " " : "",
                    error_message(error));
    error_destroy(error);
}

const struct object_file *module_symbols_dwarf_file(const struct module_symbols *module)
{
    const struct object_file *file = module->debug_file ? module->debug_file : module->object;
    return file && debug_search_has_dwarf(file) ? file : NULL;
}

bool module_symbols_have_debug_info(const struct module_symbols *module)
{
    return module->pdb || module_symbols_dwarf_file(module);
}

static bool is_image(const struct module_symbols *module)
{
    return module->row.kind == MODULE_FILE || module->row.kind == MODULE_VDSO;
}

static struct binary_identity identity_of(const struct module_row *row)
{
    return (struct binary_identity){.path = row->path,
                                    .build_id = row->build_id,
                                    .size_bytes = row->size_bytes,
                                    .modified_ns = row->modified_ns,
                                    .distrusts_path = row->flags & MODULE_UNPROVEN,
                                    .is_pe = row->image_base != 0,
                                    .pdb_path = row->pdb_path};
}

static struct error *open_pdb(struct module_symbols *module, const struct debug_search *search)
{
    const struct module_row *row = &module->row;
    struct binary_identity identity = identity_of(row);
    struct msf *file = NULL;
    if (*row->pdb_path)
        TRY(pdb_search(search, &identity, module->object, &file));
    if (!file)
        return NULL;
    TRY(pdb_open(file, module->object, row->image_base, row->flags & MODULE_32_BIT, &module->pdb));
    module->state_flags |= MODULE_STATE_SYMBOLS;
    return NULL;
}

static bool add_full_table(struct module_symbols *module, const struct object_file *file,
                           struct symbol_table *table)
{
    if (file)
        module_symbols_add_problem(module, symbol_table_add_section(table, file, ".symtab"));
    return table->symbols.count;
}

static void read_file_symbols(struct module_symbols *module, const struct debug_search *search,
                              struct symbol_table *table)
{
    const struct object_file *object = module->object;
    if (object)
        module_symbols_add_problem(module, object_file_check_whole(object));
    /* Positions in a file say nothing without the file. */
    bool has_vaddrs = object || !(module->row.flags & MODULE_UNREAD);
    struct binary_identity identity = identity_of(&module->row);
    if (has_vaddrs && !module_symbols_dwarf_file(module))
        module_symbols_add_problem(module, open_pdb(module, search));
    if (has_vaddrs && !module_symbols_have_debug_info(module))
        module_symbols_add_problem(
            module, debug_search_debug_file(search, &identity, object, &module->debug_file));

    if (add_full_table(module, module->debug_file, table) ||
        add_full_table(module, object, table)) {
        module->state_flags |= MODULE_STATE_SYMBOLS;
    } else if (object) {
        module_symbols_add_problem(
            module, debug_search_embedded_symbols(object, &module->embedded_symbols));
        if (add_full_table(module, module->embedded_symbols, table))
            module->state_flags |= MODULE_STATE_SYMBOLS;
        module_symbols_add_problem(module, symbol_table_add_section(table, object, ".dynsym"));
    }
}

static void load(struct module_symbols *module, const struct debug_search *search, bool is_live)
{
    struct symbol_table table = {0};
    if (is_image(module)) {
        read_file_symbols(module, search, &table);
    } else if (module->row.kind == MODULE_KERNEL && is_live) {
        if (module->kernel_table) {
            table = *module->kernel_table;
            *module->kernel_table = (struct symbol_table){0};
        } else {
            module_symbols_add_problem(
                module,
                kernel_symbols_read(KERNEL_SYMBOLS_RUNNING, &module->kernel_symbols, &table));
        }
        module->state_flags = table.symbols.count ? MODULE_STATE_SYMBOLS : 0;
    }
    module->functions = function_symbols_create(&table, module->object, module->pdb);
    module->unwind = module->object ? unwind_table_create(module->object) : NULL;
    module->is_loaded = true;
}

static bool was_overwritten(const struct object_file *file)
{
    return file && object_file_mapping(file) && os_mapping_changed(object_file_mapping(file));
}

void module_symbols_load_live(struct module_symbols *module, const struct debug_search *search)
{
    if (was_overwritten(module->object) || was_overwritten(module->debug_file) ||
        (module->pdb && os_mapping_changed(msf_mapping(pdb_file(module->pdb))))) {
        module_symbols_add_problem(
            module,
            error_new(ERROR_FAILED,
                      "%s changed during the recording, so names and lines are missing; give "
                      "the folder of the build that ran to 'hotspur resolve --search-dir'",
                      module->row.path));
        if (module->functions)
            function_symbols_freeze(module->functions);
        unwind_table_destroy(TAKE(module->unwind));
        object_file_close(TAKE(module->debug_file));
        module->stale_pdb = TAKE(module->pdb);
        module->object = NULL;
    }
    if (!module->is_loaded)
        load(module, search, true);
}

void module_symbols_load_recorded(struct module_symbols *module, const struct debug_search *search)
{
    if (module->is_loaded)
        return;
    struct binary_identity identity = identity_of(&module->row);
    if (module->row.kind == MODULE_FILE)
        module_symbols_add_problem(module,
                                   debug_search_binary(search, &identity, &module->found_object));
    module->object = module->found_object;
    load(module, search, false);
    if (module->row.kind == MODULE_FILE && !module->object && !module->debug_file && !module->pdb &&
        !module->problems.length)
        module_symbols_add_problem(module,
                                   error_new(ERROR_NOT_FOUND,
                                             "%s was not found; give the folder of a copy, or of "
                                             "its debug file, to 'hotspur resolve --search-dir'",
                                             module->row.path));
}

uint64_t module_symbols_vaddr(const struct module_symbols *module,
                              const struct address_row *address)
{
    uint64_t vaddr = address->offset - (address->kind == ADDRESS_RETURN);
    if ((module->row.flags & MODULE_UNREAD) && module->object)
        object_file_vaddr_at(module->object, vaddr, &vaddr);
    return vaddr;
}

static struct module_code find_code(struct module_symbols *module, uint64_t vaddr)
{
    const struct named_code *named = function_symbols_at(module->functions, vaddr);
    struct module_code entry = {0};
    bool has_entry =
        (!named || named->is_unsized) && module->unwind &&
        unwind_table_range(module->unwind, vaddr, &entry.start_vaddr, &entry.end_vaddr);
    /* A symbol without a size does not reach into the next unwind entry, nor, if it was only
     * exported, past its own. */
    bool is_trusted =
        named && (!named->is_unsized || (has_entry ? entry.start_vaddr <= named->start_vaddr
                                                   : module->state_flags & MODULE_STATE_SYMBOLS));
    if (is_trusted)
        return (struct module_code){named, named->start_vaddr, named->end_vaddr};
    if (has_entry)
        return entry;
    return (struct module_code){.start_vaddr =
                                    is_image(module) ? vaddr - vaddr % UNKNOWN_BLOCK_BYTES : 0};
}

struct module_code module_symbols_code_at(struct module_symbols *module, uint64_t vaddr)
{
    if (vaddr >= module->last_from_vaddr && vaddr < module->last_until_vaddr)
        return module->last_code;
    struct module_code code = find_code(module, vaddr);
    if (!code.named || !code.named->is_unsized) {
        module->last_code = code;
        module->last_from_vaddr = vaddr;
        module->last_until_vaddr =
            MIN(code.end_vaddr, function_symbols_next_start(module->functions, vaddr));
    }
    return code;
}

struct function_row module_symbols_function(const struct module_symbols *module,
                                            const struct function_name *name, uint64_t start_vaddr)
{
    return (struct function_row){.name = name->name,
                                 .parameters = name->parameters,
                                 .module = module->id,
                                 .start = start_vaddr,
                                 .flags = name->is_folded ? FUNCTION_FOLDED : 0,
                                 .aliases = name->aliases};
}

static uint32_t add_function(const struct module_symbols *module, struct module_code code,
                             struct symbol_rows *rows)
{
    if (code.named) {
        struct function_row function =
            module_symbols_function(module, &code.named->function, code.named->entry_vaddr);
        return symbol_rows_function(rows, &function);
    }
    CLEANUP(text_release) struct text name = {0};
    text_append_string(&name, text_base_name(module->row.path));
    if (is_image(module))
        text_printf(&name, "+0x%" PRIx64, code.start_vaddr);
    struct function_row function = {.name = name.data,
                                    .module = module->id,
                                    .start = code.start_vaddr,
                                    .flags = FUNCTION_UNNAMED};
    return symbol_rows_function(rows, &function);
}

uint32_t module_symbols_location(struct module_symbols *module, uint64_t vaddr,
                                 struct symbol_rows *rows)
{
    struct module_code code = module_symbols_code_at(module, vaddr);
    uint64_t key = code.start_vaddr * 2 + (code.named != NULL);
    uint32_t id = id_map_get(&module->locations_by_start, key);
    if (!id) {
        id = symbol_rows_location(
            rows, &(struct location_row){.function = add_function(module, code, rows)});
        id_map_put(&module->locations_by_start, key, id);
    }
    return id;
}
