#include "record/window/lasting_metadata.h"

#include "base/text.h"

enum {
    KEY_LIMIT = 1 << 16
};

struct lasting_value {
    struct metadata_row row;
    struct text text;
    uint64_t batch_number;
};

void lasting_metadata_release(struct lasting_metadata *metadata)
{
    VEC_EACH(value, &metadata->values)
        text_release(&value->text);
    vec_release(&metadata->values);
    interner_release(&metadata->keys);
}

void lasting_metadata_note(struct lasting_metadata *metadata, const struct store_batch *batch,
                           uint64_t batch_number)
{
    size_t count = 0;
    const struct metadata_row *rows = store_batch_rows(batch, TABLE_METADATA, &count);
    for (size_t i = 0; i < count; i++) {
        if (rows[i].scope == SCOPE_TASK)
            continue;
        const uint64_t key[] = {rows[i].scope, rows[i].owner, rows[i].domain, rows[i].key};
        uint32_t id = metadata->values.count < KEY_LIMIT
                          ? interner_add(&metadata->keys, key, sizeof key)
                          : interner_find(&metadata->keys, key, sizeof key);
        if (!id)
            continue;
        VEC_EXTEND(&metadata->values, id);
        struct lasting_value *value = &metadata->values.items[id - 1];
        text_set_length(&value->text, 0);
        text_append_string(&value->text, rows[i].text);
        value->row = rows[i];
        value->row.text = text_string(&value->text);
        value->batch_number = batch_number;
    }
}

void lasting_metadata_add_rows(const struct lasting_metadata *metadata, uint64_t batch_number,
                               struct store_batch *batch)
{
    VEC_EACH(value, &metadata->values) {
        if (value->batch_number < batch_number)
            store_batch_add(batch, TABLE_METADATA, &value->row);
    }
}
