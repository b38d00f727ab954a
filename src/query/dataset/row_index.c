#include "query/dataset/row_index.h"

#include <stdlib.h>

#include "base/key_sort.h"
#include "base/memory.h"

enum {
    RUN_BITS = 6
};

struct chunk_link {
    uint32_t chunk, next;
};

struct row_index {
    struct dataset *data;
    const struct data_table *table;
    size_t column;
    bool was_asked;
    struct id_map first_links;    /* By run of ids. */
    VEC(struct chunk_link) links; /* From 1. Empty until the index is built. */
    VEC(struct sorted_chunk *) by_number;
    VEC(struct sorted_chunk *) loaded;
    size_t loaded_bytes;
    uint64_t use_count;
};

struct row_index *row_index_of(struct dataset *data, const struct data_table *table, size_t column)
{
    VEC_EACH(known, &data->indexes) {
        if ((*known)->table == table && (*known)->column == column)
            return *known;
    }
    struct row_index *index = MEMORY_NEW(struct row_index);
    *index = (struct row_index){.data = data, .table = table, .column = column};
    return *VEC_PUSH(&data->indexes, index);
}

static void sorted_chunk_destroy(struct sorted_chunk *sorted)
{
    data_chunk_release(&sorted->chunk);
    vec_release(&sorted->keys);
    free(sorted);
}

void row_index_destroy(struct row_index *index)
{
    VEC_EACH(sorted, &index->loaded)
        sorted_chunk_destroy(*sorted);
    vec_release(&index->loaded);
    vec_release(&index->by_number);
    vec_release(&index->links);
    id_map_release(&index->first_links);
    free(index);
}

bool row_index_pays(struct row_index *index)
{
    bool pays = index->was_asked;
    index->was_asked = true;
    return pays;
}

/* With its keys in the order of the rows. */
static void load(const struct row_index *index, size_t number, struct sorted_chunk *out)
{
    const struct data_table *table = index->table;
    data_table_load(index->data, table, number, &out->chunk);
    out->number = number;
    out->keys.count = 0;
    for (size_t row = 0; row < out->chunk.records.length / table->record_bytes; row++) {
        const char *record = out->chunk.records.data + row * table->record_bytes;
        struct cell key = data_table_cell(index->data, table, record, index->column);
        if (key.type == CELL_INTEGER)
            VEC_PUSH(&out->keys, (struct keyed_row){(uint64_t)key.integer, row});
    }
}

/* From the last chunk to the first, so that each list rises. */
static void build(struct row_index *index)
{
    VEC_EXTEND(&index->links, 1);
    VEC_EXTEND(&index->by_number, data_table_chunk_count(index->data, index->table));
    struct sorted_chunk *chunk = MEMORY_NEW(struct sorted_chunk);
    for (size_t number = index->by_number.count; number-- > 0;) {
        load(index, number, chunk);
        VEC_EACH(keyed, &chunk->keys) {
            uint32_t first = id_map_get(&index->first_links, keyed->key >> RUN_BITS);
            if (first && index->links.items[first].chunk == number)
                continue;
            id_map_put(&index->first_links, keyed->key >> RUN_BITS, (uint32_t)index->links.count);
            VEC_PUSH(&index->links, (struct chunk_link){(uint32_t)number, first});
        }
    }
    sorted_chunk_destroy(chunk);
}

uint32_t row_index_first_link(struct row_index *index, uint64_t key)
{
    if (index->links.count == 0)
        build(index);
    return id_map_get(&index->first_links, key >> RUN_BITS);
}

static size_t size_bytes(const struct sorted_chunk *sorted)
{
    return sorted->chunk.records.capacity + sorted->chunk.text_bytes +
           sorted->keys.capacity * sizeof *sorted->keys.items;
}

/* False if all are held. */
static bool drop_oldest(struct row_index *index)
{
    struct sorted_chunk **oldest = NULL;
    VEC_EACH(sorted, &index->loaded) {
        if (!(*sorted)->holder_count && (!oldest || (*sorted)->last_use < (*oldest)->last_use))
            oldest = sorted;
    }
    if (!oldest)
        return false;
    index->loaded_bytes -= size_bytes(*oldest);
    index->by_number.items[(*oldest)->number] = NULL;
    sorted_chunk_destroy(*oldest);
    *oldest = index->loaded.items[--index->loaded.count];
    return true;
}

static struct sorted_chunk *load_sorted(struct row_index *index, size_t number)
{
    while (index->loaded_bytes > index->data->cache_limit_bytes && drop_oldest(index))
        continue;
    struct sorted_chunk *sorted = MEMORY_NEW(struct sorted_chunk);
    load(index, number, sorted);
    VEC_SORT_BY_KEY(&sorted->keys);
    index->loaded_bytes += size_bytes(sorted);
    VEC_PUSH(&index->loaded, sorted);
    return index->by_number.items[number] = sorted;
}

struct sorted_chunk *row_index_hold(struct row_index *index, uint32_t *link)
{
    size_t number = index->links.items[*link].chunk;
    *link = index->links.items[*link].next;
    struct sorted_chunk *sorted = index->by_number.items[number];
    sorted = sorted ? sorted : load_sorted(index, number);
    sorted->holder_count++;
    sorted->last_use = ++index->use_count;
    return sorted;
}
