#include "sql/snapshot.h"

#include "base/memory.h"
#include "base/units.h"
#include "sql/virtual_tables.h"

/* SQLite's own temporary databases are not written out by a commit. This file system gives an
 * ordinary database such a file, so nothing is left behind if the process is killed. */
static int open_nameless(sqlite3_vfs *system, const char *name, sqlite3_file *file, int flags,
                         int *flags_out)
{
    (void)system;
    (void)name;
    (void)flags;
    sqlite3_vfs *usual = sqlite3_vfs_find(NULL);
    return usual->xOpen(usual, NULL, file,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_EXCLUSIVE |
                            SQLITE_OPEN_DELETEONCLOSE | SQLITE_OPEN_TEMP_DB,
                        flags_out);
}

/* No journal that lies in the current folder belongs to this database. */
static int find_nothing(sqlite3_vfs *system, const char *name, int flags, int *exists_out)
{
    (void)system;
    (void)name;
    (void)flags;
    *exists_out = false;
    return SQLITE_OK;
}

static struct error *copy_table(sqlite3 *database, const struct data_table *table)
{
    CLEANUP(text_release) struct text script = {0};
    text_printf(&script, "CREATE TABLE main.%s", table->name);
    database_append_columns(&script, table, true);
    text_printf(&script, "; INSERT INTO main.%s SELECT * FROM temp.%s;", table->name, table->name);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct data_column *column = &table->columns[i];
        if (column->key == ID_OF_ONE || column->key == ID_OF_FEW)
            text_printf(&script, "CREATE INDEX main.%s_by_%s ON %s(%s);", table->name, column->name,
                        table->name, column->name);
    }
    TRY_CONTEXT(database_run(database, script.data), "writing the table %s", table->name);
    return NULL;
}

static struct error *fill(sqlite3 *database, struct dataset *data)
{
    TRY(database_run(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; "
                               "PRAGMA cache_size = -16384; BEGIN"));
    TRY(virtual_tables_create(database, "temp", data));
    for (const struct data_table *const *table = data_tables; *table; table++)
        TRY(copy_table(database, *table));
    return database_run(database, "COMMIT");
}

static struct error *hand_over(sqlite3 *database, snapshot_taker *take, void *context)
{
    const sqlite3_int64 step_bytes = 64 * KIB; /* SQLite reads at most a page of this size. */
    CLEANUP(memory_cleanup) char *bytes = memory_alloc(step_bytes, 1);
    sqlite3_file *file = NULL;
    sqlite3_int64 size_bytes = 0;
    int status = sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (status == SQLITE_OK)
        status = file->pMethods->xFileSize(file, &size_bytes);
    for (sqlite3_int64 at = 0; status == SQLITE_OK && at < size_bytes; at += step_bytes) {
        int count = (int)MIN(step_bytes, size_bytes - at);
        status = file->pMethods->xRead(file, bytes, count, at);
        if (status == SQLITE_OK)
            take(context, bytes, (size_t)count);
    }
    if (status != SQLITE_OK)
        return error_new(ERROR_FAILED,
                         "cannot read SQLite's temporary file: %s; set TMPDIR to another folder",
                         sqlite3_errstr(status));
    return NULL;
}

static struct error *write_on(const sqlite3_vfs *system, struct dataset *data, snapshot_taker *take,
                              void *context)
{
    CLEANUP(sqlite3_cleanup) sqlite3 *database = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(system->zName, &database, flags, system->zName) != SQLITE_OK)
        return database_error(database);
    TRY(fill(database, data));
    return hand_over(database, take, context);
}

struct error *snapshot_write(struct dataset *data, snapshot_taker *take, void *context)
{
    sqlite3_vfs system = *sqlite3_vfs_find(NULL);
    system.zName = "hotspur-snapshot";
    system.xOpen = open_nameless;
    system.xAccess = find_nothing;
    sqlite3_vfs_register(&system, false);
    struct error *error = write_on(&system, data, take, context);
    sqlite3_vfs_unregister(&system);
    return error;
}
