#include "sql/sql.h"

#include "base/memory.h"
#include "base/units.h"
#include "query/annotations/task_metadata.h"
#include "query/selection.h"
#include "query/view.h"
#include "sql/read_only.h"
#include "sql/virtual_tables.h"

enum {
    BATCH_ROW_COUNT = 1024,
    READING_ROW_LIMIT = 100000, /* Text is laid out once all rows are known. */
};

/* Joins may jump about, and a chunk that was dropped must be decoded again. */
#define CACHE_LIMIT_BYTES (256 * MIB)

static const struct view sql_view = {.name = "sql"};

/* JSON needs distinct names, and SQL does not. */
static void add_columns(sqlite3_stmt *statement, struct report *report)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *name = memory_require((char *)sqlite3_column_name(statement, i));
        const char *id = arena_copy_string(&report->arena, name);
        unsigned repeat = 0;
        for (int earlier = 0; earlier < i; earlier++)
            repeat += strcmp(sqlite3_column_name(statement, earlier), id) == 0;
        for (repeat = MAX(repeat, 1U); report_find_column(report, id) != SIZE_MAX; repeat++)
            id = arena_printf(&report->arena, "%s:%u", name, repeat);
        VEC_PUSH(&report->columns, (struct column){.id = id, .title = id, .style = STYLE_NUMBER});
    }
}

static struct cell cell_of(sqlite3_stmt *statement, int column, struct arena *texts)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
        return cell_integer(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
        return real_cell(sqlite3_column_double(statement, column));
    case SQLITE_TEXT:
        return cell_text(arena_copy_string(
            texts, memory_require((void *)sqlite3_column_text(statement, column))));
    case SQLITE_BLOB: {
        const void *blob = sqlite3_column_blob(statement, column);
        if (!blob && sqlite3_errcode(sqlite3_db_handle(statement)) == SQLITE_NOMEM)
            memory_run_out();
        return cell_text(arena_hexadecimal(
            texts, (struct bytes){blob, (size_t)sqlite3_column_bytes(statement, column)}));
    }
    default:
        return (struct cell){0};
    }
}

static void add_row(sqlite3_stmt *statement, struct report *report, struct arena *arena)
{
    struct cell *cells = ARENA_ARRAY(arena, struct cell, report->columns.count);
    for (size_t i = 0; i < report->columns.count; i++) {
        cells[i] = cell_of(statement, (int)i, arena);
        if (cells[i].type == CELL_TEXT)
            report->columns.items[i].style = STYLE_TEXT;
    }
    VEC_PUSH(&report->rows, (struct report_row){.cells = cells});
}

static void sink_rows(const struct row_sink *sink, struct report *report, struct arena *batch)
{
    sink->take(sink->context, report);
    report->sunk_row_count += report->rows.count;
    report->rows.count = 0;
    arena_release(batch);
}

static struct error *add_rows(sqlite3_stmt *statement, const struct row_sink *sink,
                              struct report *report)
{
    CLEANUP(arena_release) struct arena batch = {0};
    int status = SQLITE_OK;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        if (report->rows.count == READING_ROW_LIMIT) {
            report_warn(report, "Text shows only the first %d rows; --format csv gives all.",
                        READING_ROW_LIMIT);
            return NULL;
        }
        add_row(statement, report, sink->take ? &batch : &report->arena);
        if (sink->take && report->rows.count == BATCH_ROW_COUNT)
            sink_rows(sink, report, &batch);
    }
    if (status != SQLITE_DONE)
        return error_wrap(database_error(sqlite3_db_handle(statement)), "running the query");
    if (sink->take && report->rows.count > 0)
        sink_rows(sink, report, &batch);
    return NULL;
}

static struct error *answer(struct dataset *data, const char *text)
{
    CLEANUP(sqlite3_cleanup) sqlite3 *database = NULL;
    if (sqlite3_open_v2(":memory:", &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK)
        return database_error(database);
    TRY(virtual_tables_create(database, "main", data));
    CLEANUP(sqlite3_stmt_cleanup) sqlite3_stmt *statement = NULL;
    TRY(read_only_prepare(database, text, &statement));
    add_columns(statement, data->report);
    return add_rows(statement, &data->query->sink, data->report);
}

/* Whatever makes the samples doubtful in a report does so here. */
static struct error *warn_of_samples(const struct dataset *data)
{
    CLEANUP(selection_release) struct selection selection = {0};
    TRY(selection_make(data->profile, data->query, NULL, data->report, &selection));
    data->report->title = NULL;
    return NULL;
}

struct error *sql_run(const struct profile *profile, const struct query *query,
                      const char *statement, struct report **out)
{
    struct query asked = *query;
    asked.view = &sql_view;
    CLEANUP(report_cleanup) struct report *report = report_create();
    report->shows_every_row = true;
    TRY(query_prepare(profile, &asked, report, &profile));
    CLEANUP(dataset_release) struct dataset data = {0};
    TRY(dataset_start(profile, &asked, TREE_BY_INSTRUCTION, report, &data));
    data.cache_limit_bytes = CACHE_LIMIT_BYTES;
    TRY(answer(&data, statement));
    if (dataset_has_read(&data, TABLE_SAMPLES))
        TRY(warn_of_samples(&data));
    dataset_warn(&data);
    *out = TAKE(report);
    return NULL;
}
