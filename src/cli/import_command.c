/* import_command.c: `hotspur import`. */
#include <string.h>

#include "base/long_work.h"
#include "base/same_file.h"
#include "capture/perf_data/perf_data.h"
#include "cli/commands.h"
#include "cli/destination.h"
#include "cli/print_summary.h"
#include "cli/search_folders.h"
#include "query/stored_sums.h"
#include "record/import/importer.h"
#include "store/result_parts.h"

static const struct option_spec options[] = {
    {"output", 'o', "RESULT", "Write here (default: r000.hsp, or the next free number)"},
    {"force", 0, NULL, "Replace RESULT if it exists"},
    {"search-dir", 0, "FOLDER", "Also look for binaries and debug files under here"},
    {"kallsyms", 0, "FILE", "A copy of /proc/kallsyms from the boot that was recorded"},
    {"no-sources", 0, NULL, "Leave source files out of the result"},
    {"quiet", 'q', NULL, "Show no summary"},
    {0},
};

static struct error *check_paths(const struct import_options *import, const char *output_path)
{
    struct os_file_info input, other;
    if (!perf_data_recognise(import->path))
        TRY(result_parts_refuse_closed(import->path));
    if (import->kallsyms_path && !os_file_info(import->kallsyms_path, &other))
        return error_new(ERROR_NOT_FOUND, "--kallsyms %s: no such file; check the path",
                         import->kallsyms_path);
    if (output_path && os_file_info(import->path, &input) && same_file_is_at(&input, output_path))
        return error_new(ERROR_USAGE,
                         "%s is the file to import; choose another name for the result",
                         output_path);
    return NULL;
}

static struct error *import_to(const struct import_options *import,
                               const struct destination *destination)
{
    const char *path = text_string(&destination->path);
    if (destination->is_new_file)
        long_work_add_unfinished(path);
    CLEANUP(importer_cleanup) struct importer *importer = NULL;
    struct error *error = importer_read(import, destination->output, &importer);
    if (error) {
        destination_abandon(destination);
        return error;
    }
    CLEANUP(error_cleanup)
    struct error *unresolved = importer_finish(importer, os_output_path(destination->output));
    TRY(os_output_publish(destination->output));
    long_work_keep(path);
    TRY_CONTEXT(TAKE(unresolved), "all samples are saved, but not lines or sources");
    return NULL;
}

static struct error *run(const struct arguments *arguments, int *status_out)
{
    (void)status_out;
    if (arguments->words.count != 1)
        return error_new(ERROR_USAGE, "name one file to import: hotspur import perf.data");
    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(file_index_cleanup) struct file_index *files = NULL;
    TRY(search_folders_index(arguments, "search-dir", &arena, &files));
    struct import_options import = {
        .path = arguments->words.items[0],
        .kallsyms_path = arguments_value(arguments, "kallsyms"),
        .resolver = {.no_sources = arguments_value(arguments, "no-sources"),
                     .add_sums = stored_sums_add,
                     .search.files = files},
    };
    TRY(check_paths(&import, arguments_value(arguments, "output")));
    CLEANUP(destination_release) struct destination destination = {0};
    TRY(destination_create(arguments, &(struct job_rank){0}, &destination));
    TRY(import_to(&import, &destination));
    if (arguments_value(arguments, "quiet"))
        return NULL;
    return print_short_summary(text_string(&destination.path), stderr);
}

const struct command import_command = {
    .name = "import",
    .summary = "Turn a perf.data into a result",
    .usage = "FILE [OPTIONS]",
    .description =
        "Reads what 'perf record' wrote; FILE may be - for standard input. Names come only\n"
        "from binaries that match the recording: at their own paths, in perf's ~/.debug,\n"
        "or under a --search-dir. The other commands take a perf.data too, but then\n"
        "import it each time.\n",
    .options = {options},
    .first_word = "FILE",
    .examples = "  hotspur import perf.data\n"
                "  hotspur import server.data -o server.hsp --search-dir ~/builds\n"
                "  perf record -g --user-callchains -o - ./app | hotspur import -\n",
    .can_take_long = true,
    .run = run,
};
