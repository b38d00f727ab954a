/* upkeep.c: -command, -finalize and -import, as `hotspur control`, `resolve` and `import`. */
#include <string.h>

#include "base/os_file.h"
#include "cli/commands.h"
#include "cli/vtune/actions.h"
#include "cli/vtune/result_folder.h"
#include "profile/profile.h"
#include "query/name_list.h"
#include "store/result_parts.h"

/* Every folder of every result that the request names. */
static struct error *list_folders(const struct vtune_request *request, struct vtune_words *out)
{
    CLEANUP(vtune_words_release) struct vtune_words names = {0};
    TRY(result_folder_names(request, &names));
    VEC_EACH(name, &names.list)
        result_folder_expand(*name, request->arena, out);
    return NULL;
}

static struct error *check_command(const char *name)
{
    static const char *const names[] = {"mark", "pause", "resume", "status", "stop", "detach"};
    CLEANUP(name_list_release) struct name_list known = name_list_for(name);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0)
            return NULL;
        name_list_add(&known, names[i]);
    }
    return name_list_error(&known, "command");
}

/* To stop leaves an attached process running, but ends a launched one. */
static struct error *check_detachable(const char *path)
{
    CLEANUP(profile_cleanup) struct profile *profile = NULL;
    TRY(profile_open(&path, 1, &profile));
    if (*store_reader_property(profile_parts(profile, &(size_t){0})->reader, PROPERTY_ATTACHED))
        return NULL;
    return error_new(ERROR_UNSUPPORTED,
                     "-command detach is for a process that was attached to; "
                     "use pause to let a launched one run on, or stop to end it");
}

static struct error *control(const struct vtune_request *request, const char *path)
{
    /* A recorder that has just been started has no file yet, and `control` waits for that. */
    CLEANUP(result_parts_release) struct result_parts parts = {0};
    CLEANUP(error_cleanup) struct error *empty = result_parts_list(path, &parts);
    if (empty)
        TRY(result_parts_refuse_closed(path));
    if (empty || !os_file_info(path, &(struct os_file_info){0}))
        path = arena_printf(request->arena, "%s/" RESULT_FOLDER_FILE, path);

    bool detaches = strcmp(request->subject, "detach") == 0;
    if (detaches)
        TRY(check_detachable(path));
    CLEANUP(vtune_words_release) struct vtune_words words = {0};
    VEC_PUSH(&words.list, "--");
    VEC_PUSH(&words.list, path);
    VEC_PUSH(&words.list, detaches ? "stop" : request->subject);
    return vtune_run(&control_command, &words, &(int){0});
}

struct error *vtune_command(const struct vtune_request *request)
{
    CLEANUP(vtune_words_release) struct vtune_words folders = {0};
    TRY(check_command(request->subject));
    TRY(list_folders(request, &folders));
    struct error *first_error = NULL;
    VEC_EACH(path, &folders.list)
        error_keep_first(&first_error, control(request, *path));
    return first_error;
}

static bool is_folder(const char *path)
{
    struct os_file_info info;
    return os_file_info(path, &info) && info.is_folder;
}

/* Older scripts say what a folder is for, as in all:r=DIR, sym=DIR or src:rp=DIR. */
static void add_search_folder(const struct vtune_request *request, const char *folder,
                              bool has_binaries, bool has_sources, struct vtune_words *out)
{
    const char *kind = arena_copy(request->arena, folder, strcspn(folder, ":="));
    if (strlen(kind) == strlen("all") && strstr("all bin sym src", kind) && strchr(folder, '=')) {
        has_binaries = strcmp(kind, "src") != 0;
        has_sources = !has_binaries || strcmp(kind, "all") == 0;
        folder = strchr(folder, '=') + 1;
    }
    if (!is_folder(folder)) {
        vtune_warn(request, "There is no folder %s to search.", folder);
        return;
    }
    if (has_binaries)
        VEC_PUSH(&out->list, arena_printf(request->arena, "--search-dir=%s", folder));
    if (has_sources)
        VEC_PUSH(&out->list, arena_printf(request->arena, "--source-dir=%s", folder));
}

static struct error *resolve(const struct vtune_request *request, const char *result, bool always)
{
    CLEANUP(vtune_words_release) struct vtune_words words = {0};
    VTUNE_EACH(given, request, "search-dir")
        add_search_folder(request, given->value, true, false, &words);
    VTUNE_EACH(given, request, "source-search-dir")
        add_search_folder(request, given->value, false, true, &words);
    if (words.list.count == 0 && !always)
        return NULL;
    if (vtune_value(request, "quiet") || !always)
        VEC_PUSH(&words.list, "--quiet");
    VEC_PUSH(&words.list, "--");
    VEC_PUSH(&words.list, result);
    return vtune_run(&resolve_command, &words, &(int){0});
}

struct error *vtune_search(const struct vtune_request *request, const char *result)
{
    return resolve(request, result, false);
}

struct error *vtune_finalize(const struct vtune_request *request)
{
    CLEANUP(vtune_words_release) struct vtune_words folders = {0};
    TRY(list_folders(request, &folders));
    VEC_EACH(path, &folders.list)
        TRY(resolve(request, *path, true));
    return NULL;
}

struct error *vtune_import(const struct vtune_request *request)
{
    if (request->arguments.words.count)
        return error_new(ERROR_USAGE, "-import takes one file; give %s a result of its own",
                         request->arguments.words.items[0]);
    struct new_folder folder;
    TRY(result_folder_make(request, "", &folder));
    CLEANUP(vtune_words_release) struct vtune_words words = {0};
    VEC_PUSH(&words.list, "--quiet");
    VEC_PUSH(&words.list, arena_printf(request->arena, "--output=%s", folder.output));
    VTUNE_EACH(given, request, "search-dir") { /* Stacks are unwound during the import. */
        if (is_folder(given->value))
            VEC_PUSH(&words.list, arena_printf(request->arena, "--search-dir=%s", given->value));
    }
    VEC_PUSH(&words.list, "--");
    VEC_PUSH(&words.list, request->subject);
    struct error *error = vtune_run(&import_command, &words, &(int){0});
    if (error) {
        result_folder_abandon(&folder);
        return error;
    }
    return vtune_summarise(request, folder.path);
}
