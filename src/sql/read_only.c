#include "sql/read_only.h"

#include "base/units.h"
#include "sql/mistakes.h"
#include "sql/virtual_tables.h"

enum {
    VALUE_LIMIT_BYTES = 64 * MIB
};

static bool is_among(const char *name, const char *const *names)
{
    while (*names && sqlite3_stricmp(*names, name) != 0)
        names++;
    return *names;
}

static bool is_allowed(int action, const char *first, const char *second)
{
    static const char *const pragmas[] = {"table_info", "table_xinfo", "table_list",
                                          "function_list", NULL};
    /* SQLite's own functions that load code or take pointers. None of them opens a file. */
    static const char *const refused[] = {"load_extension", "fts3_tokenizer", NULL};
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return true;
    case SQLITE_FUNCTION:
        return !is_among(second, refused);
    case SQLITE_PRAGMA:
        return is_among(first, pragmas);
    case SQLITE_UPDATE: /* Asked as a function such as json_each() declares its columns. */
        return strcmp(first, "sqlite_master") == 0;
    default:
        return false;
    }
}

static int authorise(void *context, int action, const char *first, const char *second,
                     const char *schema, const char *trigger)
{
    (void)context;
    (void)schema;
    (void)trigger;
    return is_allowed(action, first, second) ? SQLITE_OK : SQLITE_DENY;
}

static struct error *lock(sqlite3 *database)
{
    const char *modules[] = {VIRTUAL_TABLES_MODULE, "json_each", "json_tree", NULL};
    sqlite3_drop_modules(database, modules);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, VALUE_LIMIT_BYTES);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    TRY(database_run(database, "PRAGMA query_only = ON"));
    sqlite3_set_authorizer(database, authorise, NULL);
    return NULL;
}

static struct error *refusal(void)
{
    return error_new(
        ERROR_USAGE,
        "sql is read-only, and takes only a query such as SELECT: it changes no table, "
        "opens no file and loads no extension; for a database of your own, run "
        "'hotspur export sqlite RESULT -o FILE'");
}

static bool was_refused(sqlite3 *database)
{
    const char *message = sqlite3_errmsg(database);
    return sqlite3_errcode(database) == SQLITE_AUTH ||
           text_starts_with(message, "not authorized") ||
           text_ends_with(message, "may not be modified");
}

static struct error *explain_failure(sqlite3 *database, const char *text)
{
    if (sqlite3_errcode(database) == SQLITE_NOMEM)
        return database_error(database);
    return was_refused(database) ? refusal() : mistakes_explain(sqlite3_errmsg(database), text);
}

static bool has_statement(sqlite3 *database, const char *text)
{
    CLEANUP(sqlite3_stmt_cleanup) sqlite3_stmt *statement = NULL;
    return sqlite3_prepare_v2(database, text, -1, &statement, NULL) != SQLITE_OK || statement;
}

struct error *read_only_prepare(sqlite3 *database, const char *text, sqlite3_stmt **out)
{
    TRY(lock(database));
    CLEANUP(sqlite3_stmt_cleanup) sqlite3_stmt *statement = NULL;
    const char *rest = NULL;
    if (sqlite3_prepare_v2(database, text, -1, &statement, &rest) != SQLITE_OK)
        return explain_failure(database, text);
    if (!statement)
        return mistakes_explain("the query is empty", text);
    if (!sqlite3_stmt_readonly(statement))
        return refusal();
    if (has_statement(database, rest))
        return error_new(ERROR_USAGE, "sql takes one statement, but more follows the semicolon; "
                                      "run each by itself");
    if (sqlite3_bind_parameter_count(statement) > 0)
        return error_new(ERROR_USAGE, "the query has a parameter, such as ? or :name, and sql has "
                                      "no value for it; write the value in its place");
    *out = TAKE(statement);
    return NULL;
}
