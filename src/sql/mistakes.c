#include "sql/mistakes.h"

#include <ctype.h>

#include "query/name_list.h"
#include "sql/database.h"

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool names_table(const char *query, const struct data_table *table)
{
    size_t length = strlen(table->name);
    for (const char *at = query; *at; at++) {
        if (sqlite3_strnicmp(at, table->name, (int)length) == 0 && !is_in_word(at[length]) &&
            (at == query || !is_in_word(at[-1])))
            return true;
    }
    return false;
}

static bool names_any_table(const char *query)
{
    const struct data_table *const *table = data_tables;
    while (*table && !names_table(query, *table))
        table++;
    return *table;
}

static void append_guess(struct text *out, const struct spelling *spelling)
{
    if (spelling->nearest && spelling->distance > 0)
        text_printf(out, "; did you mean '%s'?", spelling->nearest);
    else
        text_append_char(out, '.');
}

static void append_tables(struct text *out, const char *typed)
{
    CLEANUP(name_list_release) struct name_list tables = name_list_for(typed);
    for (const struct data_table *const *table = data_tables; *table; table++)
        name_list_add(&tables, (*table)->name);
    append_guess(out, *typed ? &tables.spelling : &(struct spelling){0});
    text_printf(out, " The tables are: %s. 'hotspur sql --help' lists their columns",
                text_string(&tables.names));
}

/* Of the tables that the query names. */
static void append_columns(struct text *out, const char *typed, const char *query)
{
    const char *dot = strrchr(typed, '.');
    struct spelling spelling = spelling_for(dot ? dot + 1 : typed);
    CLEANUP(text_release) struct text lists = {0};
    for (const struct data_table *const *table = data_tables; *table; table++) {
        if (!names_table(query, *table))
            continue;
        text_printf(&lists, "\n  %s:", (*table)->name);
        for (size_t i = 0; i < (*table)->column_count; i++) {
            spelling_consider(&spelling, (*table)->columns[i].name);
            text_printf(&lists, "%s %s", i ? "," : "", (*table)->columns[i].name);
        }
    }
    append_guess(out, &spelling);
    text_printf(out, " The columns are:%s", text_string(&lists));
}

/* What follows the prefix, or "" if the complaint has another. */
static const char *after(const char *complaint, const char *prefix)
{
    return text_starts_with(complaint, prefix) ? complaint + strlen(prefix) : "";
}

struct error *mistakes_explain(const char *complaint, const char *query)
{
    CLEANUP(text_release) struct text message = {0};
    text_append_string(&message, complaint);
    if (text_starts_with(complaint, "too many") || strstr(complaint, "too large") ||
        strstr(complaint, "stack overflow"))
        text_append_string(&message, "; the query is past a limit of SQLite, so make it simpler");
    else if (strstr(complaint, "column") && names_any_table(query))
        append_columns(&message, after(complaint, "no such column: "), query);
    else
        append_tables(&message, after(complaint, "no such table: "));
    return error_new(ERROR_USAGE, "%s", text_string(&message));
}
