/* table.h: the declaration of a dataset's tables. It is the schema of `hotspur sql` and of the
 * sqlite export, so names are never changed or reused. docs/sql.md lists the same columns. */
#pragma once

#include "base/text.h"
#include "query/dataset/dataset.h"

enum data_type {
    DATA_INTEGER,
    DATA_REAL,
    DATA_TEXT,
    DATA_ANY,
};

/* How many rows share a value, in a column of ids. Rows can be looked up by all but the first. */
enum data_key {
    NO_ID,
    ID_RISES, /* One, and the rows are in its order. */
    ID_OF_ONE,
    ID_OF_FEW,
    ID_OF_MANY,
};

struct data_column {
    const char *name;
    enum data_type type;
    enum data_key key;
    /* A text lasts until the next cell is asked for. */
    struct cell (*cell)(struct dataset *data, const void *record);
};

/* The rows that the query keeps of one stored block. Times count from the target's start, and
 * instance ids are from annotation_id(). A zeroed one is empty. */
struct data_chunk {
    struct text records;
    struct arena texts;
    size_t text_bytes;
};

struct data_source {
    /* The table whose blocks are the chunks, or for a dictionary one of about its size. */
    enum table stored;
    /* For a dictionary. It is one chunk, whose records are its ids from 1, as uint32_t. */
    uint32_t (*count)(struct dataset *data);
    /* For the others. Appends a record, unless the row is left out. */
    void (*take)(struct dataset *data, const struct profile_scan *scan, size_t block, size_t row,
                 struct data_chunk *out);
    bool also_reads_tasks; /* Their blocks come after its own. */
};

struct data_table {
    const char *name, *help;
    const struct data_column *columns;
    size_t column_count, record_bytes;
    struct data_source source;
};

/* Each is defined in a NAME_tables.c. */
#define DATA_TABLES(X) \
    X(samples)         \
    X(unsampled)       \
    X(stacks)          \
    X(frames)          \
    X(functions)       \
    X(modules)         \
    X(threads)         \
    X(processes)       \
    X(tasks)           \
    X(task_groups)     \
    X(metadata)        \
    X(relations)       \
    X(markers)         \
    X(counters)        \
    X(itt_frames)      \
    X(waits)           \
    X(properties)

#define AS_DATA_TABLE_DECLARATION(name) extern const struct data_table name##_table;
DATA_TABLES(AS_DATA_TABLE_DECLARATION)

/* Ends with NULL. */
extern const struct data_table *const data_tables[];

/* NULL if there is none. */
const struct data_table *data_table_find(const char *name);
/* SIZE_MAX if there is none. */
size_t data_table_column(const struct data_table *table, const char *name);

/* Of a dictionary it gives 1. */
size_t data_table_chunk_count(const struct dataset *data, const struct data_table *table);
/* Replaces what `out` holds. */
void data_table_load(struct dataset *data, const struct data_table *table, size_t number,
                     struct data_chunk *out);
struct cell data_table_cell(struct dataset *data, const struct data_table *table,
                            const void *record, size_t column);
void data_chunk_release(struct data_chunk *chunk);

/* Defines TABLE_table. COLUMNS(X, table) is a list of X(table, name, TYPE, key, cell), where `cell`
 * is an expression of `data` and of `row`, which points to a `record_type`. A source follows. */
#define DEFINE_DATA_TABLE(table, record_type, COLUMNS, help, ...)                               \
    typedef record_type table##_record;                                                         \
    COLUMNS(AS_DATA_GETTER, table)                                                              \
    static const struct data_column table##_columns[] = {COLUMNS(AS_DATA_COLUMN, table)};       \
    const struct data_table table##_table = {                                                   \
        #table,       help, table##_columns, COUNT_OF(table##_columns), sizeof(table##_record), \
        {__VA_ARGS__}}

#define AS_DATA_GETTER(table, name, type, key, value)                                  \
    static struct cell table##_##name##_cell(struct dataset *data, const void *record) \
    {                                                                                  \
        const table##_record *row = record;                                            \
        (void)data;                                                                    \
        return value;                                                                  \
    }
#define AS_DATA_COLUMN(table, name, type, key, value) \
    {#name, DATA_##type, key, table##_##name##_cell},
