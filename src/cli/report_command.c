/* report_command.c: `hotspur report`. */
#include "base/os_file.h"
#include "cli/commands.h"
#include "cli/open_results.h"
#include "cli/query_arguments.h"
#include "cli/write_report.h"
#include "query/key.h"
#include "query/view.h"

static const struct option_spec options[] = {
    {"format", 0, REPORT_FORMATS, "Text for people (default), or every row as CSV or JSON"},
    {0},
};

/* The first word is a result, and not a misspelt view, if it exists or looks like a path. */
static struct error *take_view(const struct arguments *arguments, struct query *query)
{
    if (arguments->words.count == 0)
        return NULL;
    const char *word = arguments->words.items[0];
    CLEANUP(error_cleanup) struct error *unknown = view_find(word, &query->view);
    struct os_file_info info;
    return strpbrk(word, "./\\") || strcmp(word, "-") == 0 || os_file_info(word, &info)
               ? NULL
               : TAKE(unknown);
}

static struct error *refuse_late_view(const struct arguments *arguments, const struct query *query)
{
    for (size_t i = 1; !query->view && i < arguments->words.count; i++) {
        const char *word = arguments->words.items[i];
        const struct view *view = NULL;
        struct os_file_info info;
        CLEANUP(error_cleanup) struct error *unknown = view_find(word, &view);
        if (!unknown && !os_file_info(word, &info))
            return error_new(ERROR_USAGE, "the view comes first: hotspur report %s %s", word,
                             arguments->words.items[0]);
    }
    return NULL;
}

static struct error *run(const struct arguments *arguments, int *status_out)
{
    (void)status_out;
    CLEANUP(query_release) struct query query = {0};
    enum format format = FORMAT_TEXT;
    TRY(take_view(arguments, &query));
    TRY(refuse_late_view(arguments, &query));
    TRY(query_arguments_format(arguments, &format));
    TRY(query_arguments_apply(arguments, &query));
    query.is_for_reading = format == FORMAT_TEXT;
    query.sink = write_report_sink(format);

    size_t first_path = query.view != NULL;
    CLEANUP(profile_cleanup) struct profile *profile = NULL;
    TRY(open_results(arguments->words.items + first_path, arguments->words.count - first_path,
                     &profile));
    CLEANUP(report_cleanup) struct report *report = NULL;
    TRY(query_run(profile, &query, &report));
    write_report(report, format);
    return NULL;
}

static void write_views_and_keys(const struct help_writer *out)
{
    out->heading("Views, and their columns in CSV and JSON");
    for (const struct view *const *view = views; *view; view++) {
        out->entry(0, (*view)->name, (*view)->summary);
        for (const struct column *column = (*view)->columns; column->id; column++) {
            if (column->flags & COLUMN_GROUP_KEYS && *(*view)->default_keys)
                out->entry(1, "(the keys)", (*view)->default_keys);
            else if (column->help && !(column->flags & COLUMN_TEXT_ONLY))
                out->entry(1, column->id, column->help);
        }
    }
    out->heading("Keys, for --group-by and --filter");
    for (const struct key *const *key = keys; *key; key++)
        out->entry(0, (*key)->column.id, (*key)->column.help);
}

const struct command report_command = {
    .name = "report",
    .summary = "Show where the time in a result went",
    .usage = "[VIEW] [RESULT...] [OPTIONS]",
    .description =
        "Shows one view of a result. VIEW defaults to summary, and RESULT to the newest\n"
        "in this folder. Several results, or a folder of them, are read as one.\n",
    .options = {options, query_options},
    .write_more_help = write_views_and_keys,
    .first_word = "[VIEW]",
    .examples = "  hotspur report\n"
                "  hotspur report bottom-up r001.hsp\n"
                "  hotspur report hotspots --group-by thread,function --from 2 --to 5\n"
                "  hotspur report top-down --filter thread=worker --under parse\n"
                "  hotspur report callers --function malloc\n"
                "  hotspur report hotspots --filter 'function~^png_' --format csv\n",
    .can_take_long = true,
    .run = run,
};
