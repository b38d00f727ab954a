/* resolution_variables.c: names the variables that accesses went to, and that threads waited for.
 */
#include <inttypes.h>

#include "record/resolve/resolution_state.h"

/* Appends the name of the variable around `vaddr`, with "+0xOFFSET" for a part of it. The module
 * need have no address in the result. */
static bool append_name(struct resolution *resolution, uint32_t module, uint64_t vaddr,
                        struct text *out)
{
    struct module_pass *pass = &resolution->modules.items[module];
    if (module && !pass->has_variables) {
        pass->has_variables = true;
        resolution_load_module(resolution, pass->symbols);
        variable_table_add(&pass->variables, pass->symbols->debug_file);
        variable_table_add(&pass->variables, pass->symbols->object);
    }
    const struct variable *variable = variable_table_at(&pass->variables, vaddr);
    CLEANUP(arena_release) struct arena scratch = {0};
    const char *name = variable ? demangle(variable->name, &scratch).name : NULL;
    uint64_t start_vaddr = variable ? variable->start_vaddr : 0;
    if (module && pass->symbols->pdb)
        name = pdb_variable_at(pass->symbols->pdb, vaddr, &start_vaddr);
    if (!name)
        return false;
    text_append_string(out, name);
    if (vaddr > start_vaddr)
        text_printf(out, "+0x%" PRIx64, vaddr - start_vaddr);
    return true;
}

/* The rows of `table` are an id and a name. One that is known stays. */
static void write_name(struct resolution *resolution, enum table table, uint32_t id,
                       uint32_t module, uint64_t vaddr)
{
    const struct schema_table *schema = &schema_tables[table];
    const char *rows = store_reader_rows(resolution->result, table);
    if (id <= store_reader_count(resolution->result, table) &&
        schema_get_bytes(&schema->columns[1], rows + id * schema->row_bytes).size_bytes)
        return;
    CLEANUP(text_release) struct text name = {0};
    if (!append_name(resolution, module, vaddr, &name))
        return;
    union any_row row;
    if (table == TABLE_DATA_NAMES)
        row.data_name = (struct data_name_row){id, text_string(&name)};
    else
        row.object_symbol = (struct object_symbol_row){id, text_string(&name)};
    store_batch_add(resolution_batch(resolution), table, &row);
}

void resolution_write_variables(struct resolution *resolution)
{
    const struct store_reader *result = resolution->result;
    const struct data_place_row *places = store_reader_rows(result, TABLE_DATA_PLACES);
    for (uint32_t id = 1; id <= store_reader_count(result, TABLE_DATA_PLACES); id++)
        write_name(resolution, TABLE_DATA_NAMES, id, places[id].module, places[id].offset);
    const struct wait_object_row *objects = store_reader_rows(result, TABLE_WAIT_OBJECTS);
    for (uint32_t id = 1; id <= store_reader_count(result, TABLE_WAIT_OBJECTS); id++)
        write_name(resolution, TABLE_OBJECT_SYMBOLS, id, objects[id].module, objects[id].offset);
}
