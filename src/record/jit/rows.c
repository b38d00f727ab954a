#include "record/jit/rows.h"

#include <string.h>

#include "base/text.h"
#include "record/resolve/resolver_state.h"
#include "symbols/demangle.h"

static uint32_t file_id(struct symbol_rows *rows, const char *path)
{
    return *path ? symbol_rows_file(rows, path) : 0;
}

static uint32_t function_id(struct symbol_rows *rows, const struct jit_name *name)
{
    CLEANUP(arena_release) struct arena arena = {0};
    /* Most JIT names are for people already. LLVM gives the linker's. */
    bool is_mangled = text_starts_with(name->name, "_Z") || text_starts_with(name->name, "_R");
    struct function_name shown =
        is_mangled ? demangle(name->name, &arena)
                   : (struct function_name){
                         .name = demangle_copy_plain(name->name, strlen(name->name), &arena)};
    struct function_row function = {.name = shown.name,
                                    .parameters = shown.parameters,
                                    .module = name->place.module,
                                    .start = name->is_inlined ? 0 : name->start_vaddr,
                                    .file = file_id(rows, name->first_line.file),
                                    .line = name->first_line.line,
                                    .flags = name->flags,
                                    .aliases = name->rival};
    return symbol_rows_function(rows, &function);
}

static void add_place(struct store_batch *batch, const struct jit_place *place, uint32_t location)
{
    if (place->address)
        store_batch_add(batch, TABLE_SYMBOLS,
                        &(struct symbol_row){.address = place->address, .location = location});
    else
        store_batch_add(batch, TABLE_CODE_LINES,
                        &(struct code_line_row){place->code, place->position, location});
}

void jit_rows_add(struct resolver *resolver, const struct jit_names *names,
                  struct store_batch *batch)
{
    struct symbol_rows *rows = &resolver->rows;
    rows->batch = batch;
    uint32_t location = 0;
    for (size_t i = 0; i < names->all.count; i++) {
        const struct jit_name *name = &names->all.items[i];
        struct location_row row = {.function = function_id(rows, name),
                                   .line = name->line.line,
                                   .caller = name->is_inlined ? location : 0};
        row.file = file_id(rows, name->line.file);
        location = symbol_rows_location(rows, &row);
        if (i + 1 == names->all.count || !name[1].is_inlined)
            add_place(batch, &name->place, location);
    }
}
