/* schema.h: the row structs and the descriptions that follow from tables.h. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/bytes.h"
#include "store/tables.h"
#include "store/values.h"

#define AS_TABLE_ID(id, row, name, kind) TABLE_##id,
enum table {
    STORE_TABLES(AS_TABLE_ID) TABLE_COUNT,
    TABLE_NONE = TABLE_COUNT
};

#define FIELD_U32 uint32_t
#define FIELD_U64 uint64_t
#define FIELD_REF uint32_t
#define FIELD_TIME uint64_t     /* Widens its block's time range. A table may have several. */
#define FIELD_DURATION uint64_t /* From the TIME just before it. Its end widens the range too. */
#define FIELD_WEIGHT uint64_t   /* Adds to its block's total. */
#define FIELD_TEXT const char * /* NULL is written as "". */
#define FIELD_BLOB struct bytes
#define AS_FIELD(row, type, name, target) FIELD_##type name;
#define AS_ROW_STRUCT(id, row, name, kind) \
    struct row##_row {                     \
        id##_COLUMNS(AS_FIELD, row)        \
    };
STORE_TABLES(AS_ROW_STRUCT)

#define AS_ROW_MEMBER(id, row, name, kind) struct row##_row row;
union any_row {
    STORE_TABLES(AS_ROW_MEMBER)
};

enum table_kind {
    TABLE_KIND_LIST,
    TABLE_KIND_KEYED,
    TABLE_KIND_EVENTS,
};

enum column_type {
    COLUMN_TYPE_U32,
    COLUMN_TYPE_U64,
    COLUMN_TYPE_REF,
    COLUMN_TYPE_TIME,
    COLUMN_TYPE_DURATION,
    COLUMN_TYPE_WEIGHT,
    COLUMN_TYPE_TEXT,
    COLUMN_TYPE_BLOB,
};

struct schema_column {
    const char *name;
    enum column_type type;
    enum table target;
    size_t offset_bytes; /* In the row struct. */
};

struct schema_table {
    const char *name;
    enum table_kind kind;
    size_t row_bytes;
    const struct schema_column *columns;
    size_t column_count;
};

extern const struct schema_table schema_tables[TABLE_COUNT];
extern const char *const schema_property_names[PROPERTY_COUNT];
extern const char *const schema_statistic_names[STATISTIC_COUNT];

/* TABLE_NONE for a table that this version does not know. */
enum table schema_find_table(const char *name);

/* Whether its rows follow from the other tables, and only save time. */
static inline bool schema_holds_sums(enum table table)
{
    return table >= TABLE_SAMPLE_SUMS && table <= TABLE_DIGEST_TOPS;
}

/* Whether a LIST grows with the samples. Like events, its blocks are checked when they are read. */
static inline bool schema_grows_with_samples(enum table table)
{
    return table == TABLE_TASK_STACKS;
}

/* The other LIST and KEYED tables. Their blocks are checked when a result is opened. */
static inline bool schema_is_dictionary(enum table table)
{
    return table != TABLE_NONE && schema_tables[table].kind != TABLE_KIND_EVENTS &&
           !schema_grows_with_samples(table);
}

static inline bool schema_is_bytes(const struct schema_column *column)
{
    return column->type == COLUMN_TYPE_TEXT || column->type == COLUMN_TYPE_BLOB;
}

static inline bool schema_is_narrow(const struct schema_column *column)
{
    return column->type == COLUMN_TYPE_U32 || column->type == COLUMN_TYPE_REF;
}

/* Whether the column is a TIME with a DURATION after it. */
static inline bool schema_has_durations(const struct schema_table *schema, size_t column)
{
    return column + 1 < schema->column_count &&
           schema->columns[column + 1].type == COLUMN_TYPE_DURATION;
}

/* Some columns of one table, as in COLUMN_OF(sample, stack) | COLUMN_OF(sample, weight). */
typedef uint64_t column_set;
#define EVERY_COLUMN ((column_set)0)
#define COLUMN_AT(offset_bytes) ((column_set)1 << (offset_bytes) / sizeof(uint32_t))
#define COLUMN_OF(row, name) COLUMN_AT(offsetof(struct row##_row, name))

static inline bool column_set_has(column_set set, const struct schema_column *column)
{
    return set == EVERY_COLUMN || set & COLUMN_AT(column->offset_bytes);
}

static inline column_set column_set_join(column_set one, column_set other)
{
    return one == EVERY_COLUMN || other == EVERY_COLUMN ? EVERY_COLUMN : one | other;
}

static inline uint64_t schema_get_number(const struct schema_column *column, const void *row)
{
    const void *field = (const char *)row + column->offset_bytes;
    return schema_is_narrow(column) ? *(const uint32_t *)field : *(const uint64_t *)field;
}

struct bytes schema_get_bytes(const struct schema_column *column, const void *row);
/* Borrows `value`, which must be followed by a NUL. */
void schema_set_bytes(const struct schema_column *column, void *row, struct bytes value);
/* Makes rows of zeros and empty texts. */
void schema_clear_rows(enum table table, void *rows, size_t row_count);
/* Adds to each id in those columns, but for 0, the base of the table that it refers to. */
void schema_shift_ids(enum table table, column_set columns, const uint32_t bases[TABLE_COUNT],
                      void *rows, size_t row_count);
