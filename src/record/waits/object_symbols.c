#include "record/waits/object_symbols.h"

void object_symbols_write(struct resolution *resolution)
{
    const struct store_reader *result = resolution_result(resolution);
    const struct wait_object_row *objects = store_reader_rows(result, TABLE_WAIT_OBJECTS);
    const struct object_symbol_row *named = store_reader_rows(result, TABLE_OBJECT_SYMBOLS);
    CLEANUP(text_release) struct text name = {0};
    for (uint32_t id = 1; id <= store_reader_count(result, TABLE_WAIT_OBJECTS); id++) {
        bool has_name = id <= store_reader_count(result, TABLE_OBJECT_SYMBOLS) && *named[id].name;
        text_set_length(&name, 0);
        if (!has_name &&
            resolution_variable_at(resolution, objects[id].module, objects[id].offset, &name))
            store_batch_add(resolution_batch(resolution), TABLE_OBJECT_SYMBOLS,
                            &(struct object_symbol_row){id, text_string(&name)});
    }
}
