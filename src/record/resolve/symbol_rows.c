#include "record/resolve/symbol_rows.h"

#include <string.h>

/* A function_row with its texts interned. */
struct function_key {
    uint64_t start;
    uint32_t name, parameters, aliases, module, file, line;
    uint64_t flags;
};

void symbol_rows_init(struct symbol_rows *rows)
{
    *rows = (struct symbol_rows){0};
    VEC_PUSH(&rows->files, (struct file_row){""});
    VEC_PUSH(&rows->functions, (struct function_row){.name = "", .parameters = "", .aliases = ""});
    VEC_PUSH(&rows->locations, (struct location_row){0});
}

static void row_ids_release(struct row_ids *ids)
{
    interner_release(&ids->keys);
    vec_release(&ids->ids);
}

void symbol_rows_release(struct symbol_rows *rows)
{
    vec_release(&rows->files);
    vec_release(&rows->functions);
    vec_release(&rows->locations);
    interner_release(&rows->texts);
    row_ids_release(&rows->file_ids);
    row_ids_release(&rows->function_ids);
    row_ids_release(&rows->location_ids);
}

/* The id of the first row with this key, which is `next_id` if there was none. */
static uint32_t claim(struct row_ids *ids, const void *key, size_t size_bytes, size_t next_id)
{
    uint32_t position = interner_add(&ids->keys, key, size_bytes);
    if (position > ids->ids.count)
        VEC_PUSH(&ids->ids, (uint32_t)next_id);
    return ids->ids.items[position - 1];
}

/* Also points `*text` at the lasting copy. */
static uint32_t keep_text(struct symbol_rows *rows, const char **text)
{
    uint32_t id = *text && **text ? interner_add_string(&rows->texts, *text) : 0;
    *text = interner_key(&rows->texts, id);
    return id;
}

static uint32_t claim_file(struct symbol_rows *rows, struct file_row *file)
{
    uint32_t key = keep_text(rows, &file->path);
    return claim(&rows->file_ids, &key, sizeof key, rows->files.count);
}

static uint32_t claim_function(struct symbol_rows *rows, struct function_row *function)
{
    struct function_key key = {
        .start = function->start,
        .name = keep_text(rows, &function->name),
        .parameters = keep_text(rows, &function->parameters),
        .aliases = keep_text(rows, &function->aliases),
        .module = function->module,
        .file = function->file,
        .line = function->line,
        .flags = function->flags,
    };
    return claim(&rows->function_ids, &key, sizeof key, rows->functions.count);
}

static uint32_t claim_location(struct symbol_rows *rows, const struct location_row *location)
{
    return claim(&rows->location_ids, location, sizeof *location, rows->locations.count);
}

void symbol_rows_adopt(struct symbol_rows *rows, const struct store_reader *result)
{
    const struct file_row *files = store_reader_rows(result, TABLE_FILES);
    while (rows->files.count <= store_reader_count(result, TABLE_FILES)) {
        struct file_row file = files[rows->files.count];
        claim_file(rows, &file);
        VEC_PUSH(&rows->files, file);
    }
    const struct function_row *functions = store_reader_rows(result, TABLE_FUNCTIONS);
    while (rows->functions.count <= store_reader_count(result, TABLE_FUNCTIONS)) {
        struct function_row function = functions[rows->functions.count];
        claim_function(rows, &function);
        VEC_PUSH(&rows->functions, function);
    }
    const struct location_row *locations = store_reader_rows(result, TABLE_LOCATIONS);
    while (rows->locations.count <= store_reader_count(result, TABLE_LOCATIONS)) {
        struct location_row location = locations[rows->locations.count];
        claim_location(rows, &location);
        VEC_PUSH(&rows->locations, location);
    }
}

uint32_t symbol_rows_file(struct symbol_rows *rows, const char *path)
{
    struct file_row file = {path};
    uint32_t id = claim_file(rows, &file);
    if (id == rows->files.count)
        store_batch_add(rows->batch, TABLE_FILES, VEC_PUSH(&rows->files, file));
    return id;
}

uint32_t symbol_rows_function(struct symbol_rows *rows, const struct function_row *function)
{
    struct function_row kept = *function;
    uint32_t id = claim_function(rows, &kept);
    if (id == rows->functions.count)
        store_batch_add(rows->batch, TABLE_FUNCTIONS, VEC_PUSH(&rows->functions, kept));
    return id;
}

uint32_t symbol_rows_location(struct symbol_rows *rows, const struct location_row *location)
{
    uint32_t id = claim_location(rows, location);
    if (id == rows->locations.count)
        store_batch_add(rows->batch, TABLE_LOCATIONS, VEC_PUSH(&rows->locations, *location));
    return id;
}
