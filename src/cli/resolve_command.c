/* resolve_command.c: `hotspur resolve`. */
#include <string.h>

#include "base/long_work.h"
#include "cli/commands.h"
#include "cli/open_results.h"
#include "cli/search_folders.h"
#include "query/stored_sums.h"
#include "record/resolve/resolve_file.h"
#include "render/display.h"
#include "store/result_parts.h"

static const struct option_spec options[] = {
    {"search-dir", 0, "FOLDER", "Look for binaries and debug files under here, by build id"},
    {"source-dir", 0, "FOLDER", "Look for source files under here, by name"},
    {"source-map", 0, "OLD=NEW", "Read the source files that were under OLD from NEW"},
    {"function", 0, "NAME", "Also add this function's code and source"},
    {"all", 0, NULL, "Add the code and source of every function that has samples"},
    {"sources", 0, NULL, "Add source files even if the recording had --no-sources"},
    {"no-sources", 0, NULL, "Add no source files"},
    {"quiet", 'q', NULL, "Show no progress and no warnings"},
    {0},
};

static struct error *check_maps(struct resolver_list maps)
{
    for (size_t i = 0; i < maps.count; i++) {
        if (!strchr(maps.items[i], '='))
            return error_new(ERROR_USAGE,
                             "--source-map takes OLD=NEW, as in /build/app=/home/me/app, not '%s'",
                             maps.items[i]);
    }
    return NULL;
}

/* Lines hold paths from the result, which must not steer the terminal. */
static void tell(void *stream, const char *line)
{
    if (!stream)
        return;
    CLEANUP(text_release) struct text harmless = {0};
    display_append_harmless(&harmless, line, "");
    long_work_yield_to(stream);
    fprintf(stream, "hotspur: %s\n", text_string(&harmless));
    long_work_resume();
}

static struct error *resolve_result(const char *path, const struct resolver_options *resolver,
                                    bool wants_sources)
{
    CLEANUP(result_parts_release) struct result_parts parts = {0};
    TRY(result_parts_list(path, &parts));
    struct error *first_error = NULL; /* One bad part must not keep the others unresolved. */
    VEC_EACH(part, &parts.paths) {
        bool has_changed = false;
        struct error *error = resolve_file(*part, resolver, wants_sources, &has_changed);
        if (!error)
            tell(resolver->listener.context,
                 arena_printf(&parts.arena,
                              has_changed ? "%s is updated" : "%s: found nothing to add", *part));
        error_keep_first(&first_error, error);
    }
    return first_error;
}

static struct error *run(const struct arguments *arguments, int *status_out)
{
    (void)status_out;
    if (arguments->words.count == 0)
        return error_new(ERROR_USAGE, "name the result to resolve: hotspur resolve r000.hsp");
    TRY(open_results_refuse_perf_data(arguments, "resolve"));
    CLEANUP(arena_release) struct arena arena = {0};
    struct resolver_list maps = search_folders_values(arguments, "source-map", &arena);
    TRY(check_maps(maps));
    CLEANUP(file_index_cleanup) struct file_index *files = NULL, *source_files = NULL;
    TRY(search_folders_index(arguments, "search-dir", &arena, &files));
    TRY(search_folders_index(arguments, "source-dir", &arena, &source_files));

    struct progress_listener listener = {tell, arguments_value(arguments, "quiet") ? NULL : stderr};
    CLEANUP(debuginfod_cleanup) struct debuginfod *remote = debuginfod_create(listener);
    struct resolver_options resolver = {
        .no_sources = arguments_value(arguments, "no-sources"),
        .add_sums = stored_sums_add,
        .listener = listener,
        .embeds_all = arguments_value(arguments, "all"),
        .functions = search_folders_values(arguments, "function", &arena),
        .search = {files, remote},
        .source_files = source_files,
        .source_maps = maps,
    };
    bool wants_sources = arguments_value(arguments, "sources") ||
                         arguments_value(arguments, "source-dir") || maps.count;
    VEC_EACH(path, &arguments->words)
        TRY(resolve_result(*path, &resolver, wants_sources));
    return NULL;
}

const struct command resolve_command = {
    .name = "resolve",
    .summary = "Add names, lines, code and sources to a result",
    .usage = "RESULT... [OPTIONS]",
    .description =
        "Looks again for the binaries, debug files and sources of a recording, and adds\n"
        "what it finds. A file from another build is refused, and nothing that the result\n"
        "holds is lost. It asks debuginfod servers only if DEBUGINFOD_URLS names them.\n"
        "The options that take a value can be repeated.\n",
    .options = {options},
    .examples = "  hotspur resolve r000.hsp\n"
                "  hotspur resolve r000.hsp --search-dir ~/symbols\n"
                "  hotspur resolve r000.hsp --source-map /build/app=$HOME/app\n"
                "  hotspur resolve r000.hsp --function parse_header\n",
    .can_take_long = true,
    .run = run,
};
