/* sql_command.c: `hotspur sql`. */
#include "base/os_file.h"
#include "cli/commands.h"
#include "cli/open_results.h"
#include "cli/query_arguments.h"
#include "cli/write_report.h"
#include "query/dataset/table.h"
#include "sql/sql.h"

static const struct option_spec options[] = {
    {"format", 0, REPORT_FORMATS, "Text for people (default), or CSV or JSON"},
    {0},
};

static struct error *run(const struct arguments *arguments, int *status_out)
{
    (void)status_out;
    size_t count = arguments->words.count;
    struct os_file_info info;
    if (count == 0 || os_file_info(arguments->words.items[count - 1], &info))
        return error_new(ERROR_USAGE,
                         "sql needs a query as its last word, such as 'SELECT count(*) FROM "
                         "samples'; 'hotspur sql --help' lists the tables");
    CLEANUP(query_release) struct query query = {0};
    enum format format = FORMAT_TEXT;
    TRY(query_arguments_format(arguments, &format));
    TRY(query_arguments_apply(arguments, &query));
    query.sink = write_report_sink(format);

    CLEANUP(profile_cleanup) struct profile *profile = NULL;
    TRY(open_results(arguments->words.items, count - 1, &profile));
    CLEANUP(report_cleanup) struct report *report = NULL;
    TRY(sql_run(profile, &query, arguments->words.items[count - 1], &report));
    write_report(report, format);
    return NULL;
}

static void write_tables(const struct help_writer *out)
{
    out->heading("Tables");
    for (const struct data_table *const *table = data_tables; *table; table++) {
        CLEANUP(text_release) struct text help = {0};
        text_printf(&help, "%s. Columns:", (*table)->help);
        for (size_t i = 0; i < (*table)->column_count; i++)
            text_printf(&help, "%s %s", i ? "," : "", (*table)->columns[i].name);
        out->entry(0, (*table)->name, help.data);
    }
}

const struct command sql_command = {
    .name = "sql",
    .summary = "Ask a result a question in SQL",
    .usage = "[RESULT...] QUERY [OPTIONS]",
    .description = "Runs one read-only SQLite query on a result, in place. RESULT defaults to the\n"
                   "newest in this folder. Filters narrow the tables before the query sees them.\n",
    .options = {options, query_selection_options},
    .write_more_help = write_tables,
    .examples = "  hotspur sql r000.hsp 'SELECT count(*) FROM samples'\n"
                "  hotspur sql 'SELECT name, max(duration_s) FROM tasks GROUP BY 1' --format csv\n",
    .can_take_long = true,
    .run = run,
};
