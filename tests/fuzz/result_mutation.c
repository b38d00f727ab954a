#include "result_mutation.h"

#include "base/memory.h"
#include "mutation.h"
#include "question.h"
#include "store/column_reader.h"
#include "store/columns.h"
#include "store/layout.h"

enum {
    GROWTH_BYTES = 64,
    ROW_STEP_LIMIT = 8
};

/* A block that takes the place of another, or goes before it. */
struct change {
    uint64_t *random;
    struct store_layout layout;
    size_t position;
    bool is_added;
    struct store_block block;
    struct text payload;
    struct arena arena;
};

static void change_release(struct change *change)
{
    layout_release(&change->layout);
    text_release(&change->payload);
    arena_release(&change->arena);
}

static struct bytes payload_of(const struct change *change, const struct store_block *block)
{
    return (struct bytes){change->layout.file.data + block->file_offset + BLOCK_HEADER_BYTES,
                          block->payload_bytes};
}

static struct bytes mutate_bytes(struct change *change, struct bytes old)
{
    uint8_t *data = arena_alloc(&change->arena, old.size_bytes + GROWTH_BYTES + 1, 1);
    if (old.size_bytes)
        memcpy(data, old.data, old.size_bytes);
    size_t size_bytes = LLVMFuzzerMutate(data, old.size_bytes, old.size_bytes + GROWTH_BYTES);
    data[size_bytes] = '\0';
    return (struct bytes){data, size_bytes};
}

/* Most ids are kept in range, as the reader refuses the others at once. */
static uint64_t random_id(const struct change *change, enum table target)
{
    uint64_t count = 0;
    VEC_EACH(block, &change->layout.blocks)
        count += block_is(block, schema_tables[target].name) ? block->row_count : 0;
    return random_below(change->random, count + 1);
}

static void mutate_cell(struct change *change, const struct schema_column *column, char *row,
                        const char *other_row)
{
    bool copies = random_below(change->random, 4) == 0;
    if (schema_is_bytes(column)) {
        struct bytes value = schema_get_bytes(column, copies ? other_row : row);
        schema_set_bytes(column, row, copies ? value : mutate_bytes(change, value));
        return;
    }
    uint64_t value = schema_get_number(column, copies ? other_row : row);
    if (!copies)
        value = column->type == COLUMN_TYPE_REF ? random_id(change, column->target)
                                                : random_number(change->random, value);
    memcpy(row + column->offset_bytes, &value, schema_is_narrow(column) ? 4 : 8);
}

static void mutate_rows(struct change *change, const struct schema_table *schema, char *rows)
{
    uint64_t *random = change->random;
    uint32_t *count = &change->block.row_count;
    size_t row_bytes = schema->row_bytes;
    char *row = rows + random_below(random, *count) * row_bytes;
    const char *other = rows + random_below(random, *count) * row_bytes;
    const struct schema_column *column =
        &schema->columns[random_below(random, schema->column_count)];
    uint64_t step = change->is_added ? 0 : random_below(random, 12);
    if (step == 0) {
        for (size_t i = 0; i < schema->column_count; i++)
            mutate_cell(change, &schema->columns[i], row, other);
    } else if (step <= 2 && *count < BLOCK_ROW_LIMIT) {
        row = memcpy(rows + (*count)++ * row_bytes, row, row_bytes);
        mutate_cell(change, column, row, other);
    } else if (step == 3 && *count > 1) {
        memmove(row, rows + --*count * row_bytes, row_bytes);
    } else if (step == 4) {
        for (size_t i = 0; i < MIN(*count, 200U); i++)
            mutate_cell(change, column, rows + i * row_bytes, other);
    } else {
        mutate_cell(change, column, row, other);
    }
}

static bool change_rows(struct change *change, enum table table)
{
    const struct schema_table *schema = &schema_tables[table];
    struct store_block *block = &change->block;
    char *rows = arena_alloc(&change->arena, block->row_count + ROW_STEP_LIMIT, schema->row_bytes);
    uint32_t any_ids[TABLE_COUNT];
    memset(any_ids, 0xff, sizeof any_ids);
    struct column_request request = {table, EVERY_COLUMN, block->row_count, any_ids, 0};
    CLEANUP(column_reader_release) struct column_reader reader = {0};
    if (!block->row_count ||
        !column_reader_decode(&reader, &request, payload_of(change, block), &change->arena, rows))
        return false;
    for (uint64_t left = 1 + random_below(change->random, ROW_STEP_LIMIT); left > 0; left--)
        mutate_rows(change, schema, rows);
    CLEANUP(column_codec_release) struct column_codec codec = {0};
    block->last_ns = block->total_weight = 0;
    columns_encode(&codec, table, rows, block, &change->payload);
    return true;
}

static void add_block(struct change *change, const char *name)
{
    change->is_added = true;
    change->block = (struct store_block){.row_count = 1};
    snprintf(change->block.name, sizeof change->block.name, "%s", name);
}

static void change_question(struct change *change)
{
    change->position = 0;
    add_block(change, QUESTION_BLOCK);
    change->is_added = !block_is(change->layout.blocks.items, QUESTION_BLOCK);
    question_make(change->random, &change->payload);
}

static void change_header(struct change *change)
{
    struct store_block *block = &change->block;
    uint64_t row_count = block->row_count;
    uint64_t *fields[] = {&row_count, &block->first_ns, &block->last_ns, &block->total_weight};
    uint64_t *field = fields[random_below(change->random, COUNT_OF(fields))];
    *field = random_number(change->random, *field);
    block->row_count = (uint32_t)MIN(row_count, (uint64_t)BLOCK_ROW_LIMIT);
}

static bool make_change(struct change *change)
{
    uint64_t step = random_below(change->random, 16);
    change->position = random_below(change->random, change->layout.blocks.count);
    change->block = change->layout.blocks.items[change->position];
    if (step < 3 || !block_is(change->layout.blocks.items, QUESTION_BLOCK)) {
        change_question(change);
        return true;
    }
    if (step == 3 && change->position > 0)
        add_block(change, schema_tables[random_below(change->random, TABLE_COUNT)].name);
    enum table table = schema_find_table(change->block.name);
    if (table != TABLE_NONE && step < 14)
        return change_rows(change, table);
    struct bytes payload = payload_of(change, &change->block);
    if (step == 14)
        change_header(change);
    else
        payload = mutate_bytes(change, payload);
    text_append(&change->payload, payload.data, payload.size_bytes);
    return true;
}

static void write_block(struct store_block block, struct bytes payload, struct text *file,
                        struct text *index)
{
    block.payload_bytes = (uint32_t)payload.size_bytes;
    block.payload_checksum = block_checksum(payload);
    block_write_header(&block, file);
    text_append(file, payload.data, payload.size_bytes);
    block_write_header(&block, index);
}

static struct bytes bytes_in(const struct text *text)
{
    return (struct bytes){(const uint8_t *)text_string(text), text->length};
}

static void write_file(const struct change *change, struct text *out)
{
    CLEANUP(text_release) struct text index = {0};
    text_append(out, change->layout.file.data, FILE_HEADER_BYTES);
    for (size_t i = 0; i < change->layout.blocks.count; i++) {
        const struct store_block *block = &change->layout.blocks.items[i];
        if (i == change->position)
            write_block(change->block, bytes_in(&change->payload), out, &index);
        if (i != change->position || change->is_added)
            write_block(*block, payload_of(change, block), out, &index);
    }
    CLEANUP(text_release) struct text packed = {0};
    layout_write_index(&index, out->length, &packed);
    write_block((struct store_block){.name = BLOCK_INDEX}, bytes_in(&packed), out, &index);
}

bool result_mutate(struct mutation *mutation)
{
    CLEANUP(change_release) struct change change = {.random = &mutation->random};
    layout_find((struct bytes){mutation->data, mutation->size_bytes}, NULL, &change.layout);
    if (!change.layout.blocks.count || !make_change(&change))
        return false;
    CLEANUP(text_release) struct text file = {0};
    write_file(&change, &file);
    return mutation_replace(mutation, &file);
}
