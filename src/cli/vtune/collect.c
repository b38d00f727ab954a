/* collect.c: -collect and -collect-with, as `hotspur record`. */
#include <inttypes.h>
#include <string.h>

#include "base/os_file.h"
#include "base/shell_word.h"
#include "capture/process_list.h"
#include "cli/commands.h"
#include "cli/record_command.h"
#include "cli/vtune/actions.h"
#include "cli/vtune/knobs.h"
#include "cli/vtune/result_folder.h"
#include "query/name_list.h"

static const struct analysis_type {
    const char *name, *abbreviation, *analysis;
} types[] = {
    {"hotspots", "hs", "hotspots"},
    {"threading", "tr", "threading"},
    {"memory-access", "macc", "memory-access"},
    {"uarch-exploration", "ue", "uarch"},
    {"runsa", "runsa", "hotspots"},
    {"runss", "runss", "hotspots"},
    /* As amplxe-cl called them. */
    {"advanced-hotspots", "ah", "hotspots"},
    {"concurrency", "cc", "threading"},
    {"locksandwaits", "lw", "threading"},
    {"general-exploration", "ge", "uarch"},
};

static struct error *find_type(const char *name, const struct analysis_type **out)
{
    CLEANUP(name_list_release) struct name_list known = name_list_for(name);
    for (*out = types; *out < types + COUNT_OF(types); ++*out) {
        if (strcmp((*out)->name, name) == 0)
            return NULL;
        name_list_add(&known, (*out)->name);
    }
    return name_list_error(&known, "analysis type");
}

static void add_extent(const struct vtune_request *request, struct vtune_words *out)
{
    const char *delay = vtune_value(request, "resume-after");
    const char *duration = vtune_value(request, "duration");
    if (delay)
        VEC_PUSH(&out->list, arena_printf(request->arena, "--delay=%s", delay));
    else if (vtune_value(request, "start-paused"))
        VEC_PUSH(&out->list, "--start-paused");
    if (duration && strcmp(duration, "unlimited") != 0)
        VEC_PUSH(&out->list, arena_printf(request->arena, "--duration=%s", duration));
    const char *last = vtune_value(request, "ring-buffer");
    const char *size = vtune_value(request, "data-limit");
    if (last && strcmp(last, "0") != 0)
        VEC_PUSH(&out->list, arena_printf(request->arena, "--last=%s", last));
    if (size && strcmp(size, "0") != 0)
        VEC_PUSH(&out->list, arena_printf(request->arena, "--max-size=%sM", size));
}

static struct error *add_named_process(const struct vtune_request *request, const char *name,
                                       struct vtune_words *out)
{
    CLEANUP(vec_release) struct process_list found = {0};
    process_list_named(text_base_name(name), &found);
    if (found.pids.count == 0)
        return error_new(ERROR_NOT_FOUND, "no process is named %s; start it, or give -target-pid",
                         name);
    if (found.pids.count > 1)
        return error_new(ERROR_FAILED,
                         "%zu processes are named %s, such as %" PRIu32 " and %" PRIu32
                         "; choose with -target-pid",
                         found.pids.count, name, found.pids.items[0], found.pids.items[1]);
    VEC_PUSH(&out->list, arena_printf(request->arena, "--pid=%" PRIu32, found.pids.items[0]));
    return NULL;
}

static struct error *add_scope(const struct vtune_request *request, struct vtune_words *out)
{
    size_t earlier_count = out->list.count;
    VTUNE_EACH(given, request, "target-pid")
        VEC_PUSH(&out->list, arena_printf(request->arena, "--pid=%s", given->value));
    VTUNE_EACH(given, request, "target-process")
        TRY(add_named_process(request, given->value, out));
    bool attaches = out->list.count > earlier_count, launches = request->arguments.words.count;
    if (attaches && launches)
        return error_new(ERROR_USAGE, "give either a process to attach to, or a command");
    if (vtune_value(request, "analyze-system") ||
        (!attaches && !launches && vtune_value(request, "duration")))
        VEC_PUSH(&out->list, "--system");
    else if (!attaches && !launches)
        return error_new(ERROR_USAGE,
                         "name the command to record, as in -collect hotspots -- ./app; "
                         "or give -target-pid, or -duration for the whole machine");
    return NULL;
}

/* The program's path, like every other, is as seen from where we were started. */
static void add_command(const struct vtune_request *request, struct vtune_words *out)
{
    VEC_PUSH(&out->list, "--");
    VEC_EACH(word, &request->arguments.words) {
        bool is_moved = word == request->arguments.words.items &&
                        vtune_value(request, "app-working-dir") && text_base_name(*word) != *word &&
                        os_file_info(*word, &(struct os_file_info){0});
        VEC_PUSH(&out->list, is_moved ? result_folder_absolute(*word, request->arena) : *word);
    }
}

struct collection {
    const struct vtune_request *request;
    struct new_folder folder;
};

/* Scripts wait for these words before they start the load. */
static void announce(void *context)
{
    const struct collection *collection = context;
    CLEANUP(text_release) struct text word = {0};
    shell_word_append(&word, collection->folder.path);
    if (collection->folder.speaks)
        vtune_tell(
            collection->request,
            "Collection started. To end it early, press Ctrl-C or run: %s -r %s -command stop",
            collection->request->program, text_string(&word));
}

static struct error *record(struct collection *collection, struct vtune_words *words,
                            int *status_out)
{
    const struct vtune_request *request = collection->request;
    const char *elsewhere = vtune_value(request, "app-working-dir");
    const char *here = result_folder_absolute(".", request->arena);
    CLEANUP(arguments_release) struct arguments arguments = {0};
    VEC_PUSH(&words->list, arena_printf(request->arena, "--output=%s", collection->folder.output));
    add_command(request, words);
    VEC_PUSH(&words->list, NULL);
    TRY(command_parse(&record_command, (char **)words->list.items, &arguments));
    if (elsewhere)
        TRY_CONTEXT(os_file_enter_folder(elsewhere), "-app-working-dir");
    TRY(record_command_run(&arguments, (struct start_listener){announce, collection}, status_out));
    return elsewhere ? os_file_enter_folder(here) : NULL;
}

static struct error *finish(const struct collection *collection)
{
    const struct vtune_request *request = collection->request;
    const struct new_folder *folder = &collection->folder;
    if (!folder->speaks)
        return NULL;
    vtune_tell(request, "Collection stopped.");
    if (!folder->is_shared)
        return vtune_summarise(request, folder->path);
    vtune_tell(request, "Using result path `%s'", folder->path);
    if (vtune_value(request, "search-dir") || vtune_value(request, "source-search-dir"))
        vtune_warn(request, "Other ranks may still record, so -search-dir and -source-search-dir "
                            "are ignored; give them to -finalize or -report.");
    return NULL;
}

struct error *vtune_collect(const struct vtune_request *request, int *status_out)
{
    const struct analysis_type *type = NULL;
    CLEANUP(vtune_words_release) struct vtune_words words = {0};
    TRY(find_type(request->subject, &type));
    VEC_PUSH(&words.list, "--quiet");
    VEC_PUSH(&words.list, arena_printf(request->arena, "--analysis=%s", type->analysis));
    TRY(vtune_check_summary(request));
    TRY(knobs_translate(request, &words));
    add_extent(request, &words);
    TRY(add_scope(request, &words));

    struct collection collection = {.request = request};
    TRY(result_folder_make(request, type->abbreviation, &collection.folder));
    int status = 0;
    struct error *error = record(&collection, &words, &status);
    if (error) {
        result_folder_abandon(&collection.folder);
        return error;
    }
    if (vtune_value(request, "return-app-exitcode"))
        *status_out = status;
    else if (status)
        vtune_warn(request, "The command exited with %d; -return-app-exitcode passes that on.",
                   status);
    return finish(&collection);
}
