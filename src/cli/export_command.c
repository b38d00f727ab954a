/* export_command.c: `hotspur export`. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/open_results.h"
#include "cli/query_arguments.h"
#include "cli/write_report.h"
#include "export/export.h"
#include "store/result_parts.h"

static const struct option_spec options[] = {
    {"output", 'o', "FILE",
     "Write this file, and replace any that is there. Text goes to standard output without it, and "
     "every format with -o -"},
    {"weighted", 0, NULL,
     "Count microseconds, or the event, and not samples. That adds the time that has no samples to "
     "folded, chrome and speedscope"},
    {0},
};

/* Options of a query, which mean something else here than in a report. */
static const struct option_spec shape_options[] = {
    {"group-by", 0, "KEY[,KEY]",
     "In folded and svg, name frames by these keys, and put one such as thread at the root. In "
     "pprof, label samples with them (default: thread,task)"},
    {"min-percent", 0, "P", "In svg, leave out frames under P% of the whole (default: 0.01)"},
    {0},
};

static struct error *choose_output(const struct arguments *arguments, struct export_options *out)
{
    const struct export_format *format = out->format;
    const char *path = arguments_value(arguments, "output");
    if (!path && format->file_name)
        return error_new(ERROR_USAGE, "the %s format is not text; name a file, as with -o %s",
                         format->name, format->file_name);
    if (path && !*path)
        return error_new(ERROR_USAGE, "-o takes the name of a file, or - for standard output");
    if (path && strcmp(text_base_name(path), RESULT_JOB_FILE) == 0 && result_parts_is_in_job(path))
        return error_new(ERROR_EXISTS, "%s is part of a job's result; choose another name for -o",
                         path);
    out->path = path && strcmp(path, "-") != 0 ? path : NULL;
    return NULL;
}

static struct error *run(const struct arguments *arguments, int *status_out)
{
    (void)status_out;
    struct export_options chosen = {.is_weighted = arguments_value(arguments, "weighted")};
    TRY(export_format_find(arguments->words.count ? arguments->words.items[0] : "",
                           &chosen.format));
    TRY(choose_output(arguments, &chosen));
    CLEANUP(query_release) struct query query = {0};
    TRY(query_arguments_apply(arguments, &query));
    CLEANUP(profile_cleanup) struct profile *profile = NULL;
    TRY(open_results(arguments->words.items + 1, arguments->words.count - 1, &profile));
    CLEANUP(report_cleanup) struct report *report = report_create();
    TRY(export_run(profile, &query, &chosen, report));
    write_warnings(report);
    return NULL;
}

static void write_formats(const struct help_writer *out)
{
    out->heading("Formats");
    for (const struct export_format *const *format = export_formats; *format; format++)
        out->entry(0, (*format)->name, (*format)->summary);
}

const struct command export_command = {
    .name = "export",
    .summary = "Write a result in another tool's format",
    .usage = "FORMAT [RESULT...] [-o FILE] [OPTIONS]",
    .description =
        "Writes all of a result, or what the filters keep. RESULT defaults to the newest\n"
        "in this folder. A file appears whole or not at all.\n",
    .options = {options, shape_options, query_selection_options},
    .write_more_help = write_formats,
    .first_word = "FORMAT",
    .examples = "  hotspur export svg -o flame.svg\n"
                "  hotspur export chrome r001.hsp --from 2 --to 5 -o trace.json\n"
                "  hotspur export pprof job.hsp --group-by rank -o profile.pb.gz\n"
                "  hotspur export folded --time wait --filter thread=worker\n",
    .can_take_long = true,
    .run = run,
};
