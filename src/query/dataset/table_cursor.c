#include "query/dataset/table_cursor.h"

#include "base/key_sort.h"

struct table_cursor table_cursor_for(struct dataset *data, const struct data_table *table)
{
    return (struct table_cursor){data, table, .chunk_count = data_table_chunk_count(data, table)};
}

void table_cursor_release(struct table_cursor *cursor)
{
    row_index_let_go(cursor->held);
    data_chunk_release(&cursor->chunk);
}

void table_cursor_rewind(struct table_cursor *cursor)
{
    row_index_let_go(TAKE(cursor->held));
    text_set_length(&cursor->chunk.records, 0);
    cursor->index = NULL;
    cursor->is_seeking = false;
    cursor->position = cursor->next_chunk = 0;
}

/* A dictionary's id is its record, so it needs no index. */
static void seek_own_id(struct table_cursor *cursor, uint64_t key)
{
    uint32_t id = (uint32_t)key;
    if (key && key <= cursor->table->source.count(cursor->data))
        text_append(&cursor->chunk.records, &id, sizeof id);
    cursor->next_chunk = cursor->chunk_count;
}

void table_cursor_seek(struct table_cursor *cursor, size_t column, uint64_t key)
{
    table_cursor_rewind(cursor);
    if (cursor->table->source.count && cursor->table->columns[column].key == ID_RISES) {
        seek_own_id(cursor, key);
        return;
    }
    cursor->is_seeking = true;
    cursor->column = column;
    cursor->key = key;
    struct row_index *index = row_index_of(cursor->data, cursor->table, column);
    if (row_index_pays(index)) {
        cursor->index = index;
        cursor->link = row_index_first_link(index, key);
    }
}

static const void *move_to(struct table_cursor *cursor, const struct data_chunk *chunk,
                           size_t number, size_t row)
{
    cursor->record = chunk->records.data + row * cursor->table->record_bytes;
    cursor->row_id = cursor->table->source.count ? *(const uint32_t *)cursor->record
                                                 : id_map_pair((uint32_t)number, (uint32_t)row + 1);
    return cursor->record;
}

static const void *next_in_index(struct table_cursor *cursor)
{
    for (;;) {
        const struct sorted_chunk *held = cursor->held;
        if (held && cursor->position < held->keys.count &&
            held->keys.items[cursor->position].key == cursor->key)
            return move_to(cursor, &held->chunk, held->number,
                           held->keys.items[cursor->position++].row);
        row_index_let_go(TAKE(cursor->held));
        if (!cursor->link)
            return cursor->record = NULL;
        cursor->held = row_index_hold(cursor->index, &cursor->link);
        cursor->position = VEC_COUNT_BELOW(&cursor->held->keys, cursor->key);
    }
}

static const void *next_in_scan(struct table_cursor *cursor)
{
    while (cursor->position * cursor->table->record_bytes == cursor->chunk.records.length) {
        if (cursor->next_chunk == cursor->chunk_count)
            return cursor->record = NULL;
        data_table_load(cursor->data, cursor->table, cursor->next_chunk++, &cursor->chunk);
        cursor->position = 0;
    }
    return move_to(cursor, &cursor->chunk, cursor->next_chunk - 1, cursor->position++);
}

static bool has_key(const struct table_cursor *cursor)
{
    struct cell cell = table_cursor_cell(cursor, cursor->column);
    return cell.type == CELL_INTEGER && (uint64_t)cell.integer == cursor->key;
}

const void *table_cursor_next(struct table_cursor *cursor)
{
    if (cursor->index)
        return next_in_index(cursor);
    while (next_in_scan(cursor) && cursor->is_seeking && !has_key(cursor))
        continue;
    return cursor->record;
}
