#include "cli/open_results.h"

#include "base/same_file.h"
#include "base/shell_word.h"
#include "capture/perf_data/perf_data.h"
#include "record/import/importer.h"
#include "store/result_parts.h"

struct newest {
    struct text name;
    uint64_t modified_ns;
};

static void newest_release(struct newest *newest)
{
    text_release(&newest->name);
}

/* File times are coarse, so among equals the last name wins: r001.hsp over r000.hsp. */
static void consider(void *context, const char *name)
{
    struct newest *newest = context;
    struct os_file_info info;
    CLEANUP(text_release) struct text path = {0};
    text_printf(&path, "%s%s", name, text_ends_with(name, ".hsp") ? "" : "/" RESULT_FOLDER_FILE);
    if (!os_file_info(path.data, &info) || !(info.is_regular || info.is_folder) ||
        info.modified_ns < newest->modified_ns ||
        (info.modified_ns == newest->modified_ns && strcmp(name, text_string(&newest->name)) < 0))
        return;
    newest->modified_ns = info.modified_ns;
    text_set_length(&newest->name, 0);
    text_append_string(&newest->name, name);
}

/* The files to read, where each perf.data has given way to a scratch result. */
struct stand_ins {
    VEC(const char *) paths;
    VEC(struct os_output *) scratch_files;
};

static void stand_ins_release(struct stand_ins *stand_ins)
{
    VEC_EACH(file, &stand_ins->scratch_files)
        os_output_close(*file);
    vec_release(&stand_ins->scratch_files);
    vec_release(&stand_ins->paths);
}

static struct error *add_imported(struct stand_ins *stand_ins, const char *path)
{
    struct os_output *file = NULL;
    TRY(os_output_create_scratch(&file));
    VEC_PUSH(&stand_ins->scratch_files, file);
    VEC_PUSH(&stand_ins->paths, os_output_path(file));
    const struct import_options options = {.path = path};
    CLEANUP(importer_cleanup) struct importer *importer = NULL;
    TRY(importer_read(&options, file, &importer));
    return importer_finish(importer, os_output_path(file));
}

/* The place of the first name that leads to the same file as `path`, or else `count`. */
static size_t find_same_file(const char *const *names, size_t count, const char *path)
{
    struct os_file_info file;
    size_t place = os_file_info(path, &file) ? 0 : count;
    while (place < count && !same_file_is_at(&file, names[place]))
        place++;
    return place;
}

static struct error *open_named(const char *const *names, size_t count, struct profile **out)
{
    CLEANUP(stand_ins_release) struct stand_ins stand_ins = {0};
    for (size_t i = 0; i < count; i++) {
        bool is_imported = strcmp(names[i], "-") == 0 || perf_data_recognise(names[i]);
        size_t first = is_imported ? find_same_file(names, i, names[i]) : i;
        const char *path = first < i ? stand_ins.paths.items[first] : names[i];
        if (is_imported && first == i)
            TRY(add_imported(&stand_ins, path));
        else
            VEC_PUSH(&stand_ins.paths, path);
    }
    return profile_open_as(stand_ins.paths.items, names, count, out);
}

struct error *open_results_find_newest(struct arena *arena, const char **path_out)
{
    CLEANUP(newest_release) struct newest newest = {0};
    TRY(os_file_list(".", consider, &newest));
    *path_out = newest.name.length ? arena_copy_string(arena, newest.name.data) : NULL;
    return NULL;
}

struct error *open_results(char *const *paths, size_t path_count, struct profile **out)
{
    if (path_count > 0)
        return open_named((const char *const *)paths, path_count, out);
    CLEANUP(arena_release) struct arena arena = {0};
    const char *newest = NULL;
    TRY(open_results_find_newest(&arena, &newest));
    const char *path = newest ? newest : "perf.data";
    if (!newest && !perf_data_recognise(path))
        return error_new(ERROR_NOT_FOUND, "there is no result (*.hsp) in this folder; name one, or "
                                          "make one with 'hotspur record -- COMMAND'");
    return open_named(&path, 1, out);
}

struct error *open_results_refuse_perf_data(const struct arguments *arguments, const char *verb)
{
    VEC_EACH(path, &arguments->words) {
        if (!perf_data_recognise(*path))
            continue;
        CLEANUP(text_release) struct text word = {0};
        shell_word_append(&word, *path);
        return error_new(ERROR_UNSUPPORTED,
                         "%s is perf's file, not a hotspur result; run 'hotspur import %s', and "
                         "%s the result that it writes",
                         *path, word.data, verb);
    }
    return NULL;
}

struct error *open_run(const char *path, enum side side, struct runs *out)
{
    VEC_EACH(run, &out->list) {
        size_t count = 0;
        const char *const *given = profile_given_paths(run->profile, &count);
        if (run->side == side && find_same_file(given, count, path) < count)
            return NULL; /* It would pass for a second run that had no noise. */
    }
    struct profile *profile = NULL;
    TRY(open_named(&path, 1, &profile));
    runs_add(out, side, profile);
    return NULL;
}

static bool names_side(const struct argument *argument)
{
    return strcmp(argument->option->name, "before") == 0 ||
           strcmp(argument->option->name, "after") == 0;
}

/* An option's list runs on to the next such option. */
static struct error *open_list(const struct arguments *arguments, const struct argument *option,
                               enum side side, struct runs *out)
{
    size_t end = arguments->words.count;
    VEC_EACH(later, &arguments->options) {
        if (later > option && names_side(later))
            end = MIN(end, later->earlier_word_count);
    }
    TRY(open_run(option->value, side, out));
    for (size_t i = option->earlier_word_count; i < end; i++)
        TRY(open_run(arguments->words.items[i], side, out));
    return NULL;
}

struct error *open_runs(const struct arguments *arguments, struct runs *out)
{
    static const char *const names[SIDE_COUNT] = {"before", "after"};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        VEC_EACH(option, &arguments->options) {
            if (strcmp(option->option->name, names[side]) == 0)
                TRY(open_list(arguments, option, side, out));
        }
        if (!out->counts[side])
            return error_new(ERROR_USAGE, "--%s is missing; name at least one result for each side",
                             names[side]);
    }
    return NULL;
}
