#include "sql/virtual_tables.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/units.h"
#include "query/annotations/annotation_facts.h"
#include "query/dataset/table_cursor.h"

struct virtual_table {
    sqlite3_vtab base;
    struct dataset *data;
    const struct data_table *table;
    double row_count; /* A guess. */
};

struct virtual_cursor {
    sqlite3_vtab_cursor base;
    struct table_cursor rows;
};

static double guess_row_count(const struct dataset *data, const struct data_source *source)
{
    if (source->count)
        return profile_count(data->profile, source->stored);
    return (double)(annotation_facts_row_count(data->profile, source->stored) +
                    (source->also_reads_tasks
                         ? annotation_facts_row_count(data->profile, TABLE_TASKS)
                         : 0));
}

static int connect_table(sqlite3 *database, void *data, int word_count, const char *const *words,
                         sqlite3_vtab **out, char **message_out)
{
    (void)word_count;
    const struct data_table *table = data_table_find(words[2]);
    if (!table) {
        *message_out = sqlite3_mprintf("no such table: %s", words[2]);
        return SQLITE_ERROR;
    }
    CLEANUP(text_release) struct text declaration = {0};
    text_append_string(&declaration, "CREATE TABLE x");
    database_append_columns(&declaration, table, false);
    int status = sqlite3_declare_vtab(database, declaration.data);
    if (status != SQLITE_OK)
        return status;
    struct virtual_table *made = MEMORY_NEW(struct virtual_table);
    *made = (struct virtual_table){
        .data = data, .table = table, .row_count = guess_row_count(data, &table->source)};
    *out = &made->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

/* Rows that share an id with many others lie in every block. Such a search is priced near a scan,
 * so that a join reads the large table once and looks up the small one. */
static double rows_for_key(enum data_key key, double row_count)
{
    const double few = 4;
    return key == ID_OF_MANY ? row_count / 2 : key == ID_OF_FEW ? few : 1;
}

/* The plan's number is 1 plus the column to seek in, or 0 for a scan. */
static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    const struct virtual_table *table = (struct virtual_table *)base;
    const double least_count = 100; /* So that a search always wins over a scan. */
    double all_count = table->row_count + least_count, row_count = all_count;
    int chosen = -1;
    for (int i = 0; i < plan->nConstraint; i++) {
        const struct sqlite3_index_constraint *test = &plan->aConstraint[i];
        if (!test->usable || test->op != SQLITE_INDEX_CONSTRAINT_EQ || test->iColumn < 0)
            continue;
        enum data_key key = table->table->columns[test->iColumn].key;
        if (key != NO_ID && rows_for_key(key, all_count) < row_count) {
            row_count = rows_for_key(key, all_count);
            chosen = i;
        }
    }
    if (chosen >= 0) {
        plan->idxNum = 1 + plan->aConstraint[chosen].iColumn;
        plan->aConstraintUsage[chosen].argvIndex = 1;
    }
    plan->estimatedCost = row_count + 1;
    plan->estimatedRows = (sqlite3_int64)row_count;
    return SQLITE_OK;
}

static struct table_cursor *rows_of(sqlite3_vtab_cursor *cursor)
{
    return &((struct virtual_cursor *)cursor)->rows;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    const struct virtual_table *table = (struct virtual_table *)base;
    struct virtual_cursor *cursor = MEMORY_NEW(struct virtual_cursor);
    cursor->rows = table_cursor_for(table->data, table->table);
    *out = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    table_cursor_release(rows_of(cursor));
    free(cursor);
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    table_cursor_next(rows_of(cursor));
    return SQLITE_OK;
}

/* SQLite tests each row again, so a key of 1.5 may find the rows of 1. */
static int start_plan(sqlite3_vtab_cursor *cursor, int plan, const char *name, int value_count,
                      sqlite3_value **values)
{
    (void)name;
    struct table_cursor *rows = rows_of(cursor);
    if (value_count == 0) {
        table_cursor_rewind(rows);
        return next_row(cursor);
    }
    int type = sqlite3_value_numeric_type(values[0]);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) {
        rows->record = NULL;
        return SQLITE_OK;
    }
    table_cursor_seek(rows, (size_t)plan - 1, (uint64_t)sqlite3_value_int64(values[0]));
    return next_row(cursor);
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
    return rows_of(cursor)->record == NULL;
}

static int give_cell(sqlite3_vtab_cursor *cursor, sqlite3_context *result, int column)
{
    struct cell cell = table_cursor_cell(rows_of(cursor), (size_t)column);
    if (cell.type == CELL_INTEGER)
        sqlite3_result_int64(result, cell.integer);
    else if (cell.type == CELL_DURATION)
        sqlite3_result_double(result, units_seconds((uint64_t)cell.integer));
    else if (cell.type == CELL_REAL)
        sqlite3_result_double(result, cell.real);
    else if (cell.type == CELL_TEXT)
        sqlite3_result_text(result, cell.text, -1, SQLITE_TRANSIENT);
    return SQLITE_OK;
}

static int give_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *out)
{
    *out = (sqlite3_int64)rows_of(cursor)->row_id;
    return SQLITE_OK;
}

/* Without xUpdate, nothing can be written. */
static const sqlite3_module module = {
    .xCreate = connect_table,
    .xConnect = connect_table,
    .xBestIndex = choose_plan,
    .xDisconnect = disconnect_table,
    .xDestroy = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_plan,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = give_cell,
    .xRowid = give_row_id,
};

struct error *virtual_tables_create(sqlite3 *database, const char *schema, struct dataset *data)
{
    if (sqlite3_create_module(database, VIRTUAL_TABLES_MODULE, &module, data) != SQLITE_OK)
        return database_error(database);
    for (const struct data_table *const *table = data_tables; *table; table++) {
        /* The columns are there for those who read sqlite_schema. */
        CLEANUP(text_release) struct text statement = {0};
        text_printf(&statement, "CREATE VIRTUAL TABLE %s.%s USING " VIRTUAL_TABLES_MODULE, schema,
                    (*table)->name);
        database_append_columns(&statement, *table, false);
        TRY(database_run(database, statement.data));
    }
    return NULL;
}
