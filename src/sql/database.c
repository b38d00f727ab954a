#include "sql/database.h"

#include "base/memory.h"
#include "base/units.h"

struct error *database_error(sqlite3 *database)
{
    int code = sqlite3_errcode(database);
    if (code == SQLITE_NOMEM)
        memory_run_out();
    if (code == SQLITE_TOOBIG)
        return error_new(ERROR_FAILED,
                         "a value or a row is larger than %d MiB; cut it with substr()",
                         sqlite3_limit(database, SQLITE_LIMIT_LENGTH, -1) / (int)MIB);
    bool is_of_disk = code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
    return error_new(ERROR_FAILED, "%s%s", sqlite3_errmsg(database),
                     is_of_disk ? ", in SQLite's temporary file; set TMPDIR to a folder with room"
                                : "");
}

struct error *database_run(sqlite3 *database, const char *statement)
{
    return sqlite3_exec(database, statement, NULL, NULL, NULL) == SQLITE_OK
               ? NULL
               : database_error(database);
}

void database_append_columns(struct text *out, const struct data_table *table, bool is_on_disk)
{
    static const char *const types[] = {
        [DATA_INTEGER] = " INTEGER", [DATA_REAL] = " REAL", [DATA_TEXT] = " TEXT", [DATA_ANY] = ""};
    for (size_t i = 0; i < table->column_count; i++) {
        const struct data_column *column = &table->columns[i];
        text_printf(out, "%s%s%s%s", i ? ", " : "(", column->name, types[column->type],
                    is_on_disk && column->key == ID_RISES ? " PRIMARY KEY" : "");
    }
    text_append_char(out, ')');
}
