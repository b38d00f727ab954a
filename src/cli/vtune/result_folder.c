#include "cli/vtune/result_folder.h"

#include <stdlib.h>
#include <string.h>

#include "base/os_file.h"
#include "base/path.h"
#include "capture/machine.h"
#include "cli/open_results.h"
#include "record/job_folder.h"
#include "store/result_parts.h"

#define DEFAULT_TEMPLATE "r@@@{at}"
#define TYPE_FIELD "{at}"
#define DIGITS "0123456789"

enum {
    NUMBER_LIMIT_DIGITS = 9
};

struct pattern {
    const char *folder; /* With its last slash, or "". */
    const char *head, *tail;
    int digit_count; /* 0 for a plain name, which is all in `head`. */
};

static bool exists(const char *path)
{
    return os_file_info(path, &(struct os_file_info){0});
}

static const char *joined(const char *folder, const char *path, struct arena *arena)
{
    CLEANUP(text_release) struct text whole = {0};
    text_append_string(&whole, folder);
    path_append(&whole, path);
    while (whole.length > 1 && !*text_base_name(whole.data))
        text_set_length(&whole, whole.length - 1);
    return arena_copy_string(arena, text_string(&whole));
}

const char *result_folder_absolute(const char *path, struct arena *arena)
{
    return joined(machine_describe(arena).directory, path, arena);
}

static const char *in_data_folder(const struct vtune_request *request, const char *name)
{
    const char *base = vtune_value(request, "user-data-dir");
    base = base ? base : getenv("VTUNE_USER_DATA_DIR");
    return joined(base ? base : "", name, request->arena);
}

static struct pattern pattern_of(const char *path, struct arena *arena)
{
    const char *name = text_base_name(path), *number = name + strcspn(name, "@");
    size_t digit_count = strspn(number, "@");
    return (struct pattern){arena_copy(arena, path, (size_t)(name - path)),
                            arena_copy(arena, name, (size_t)(number - name)), number + digit_count,
                            (int)digit_count};
}

static void list_siblings(const char *folder, struct arena *arena, struct path_list *out)
{
    error_destroy(path_list_folder(*folder ? folder : ".", arena, out)); /* Then there are none. */
}

/* The name of the folder with the highest number, or NULL. Analysis types share one count. */
static const char *find_highest(const struct pattern *pattern, struct arena *arena,
                                uint32_t *number_out)
{
    CLEANUP(vec_release) struct path_list siblings = {0};
    list_siblings(pattern->folder, arena, &siblings);
    const char *highest = NULL;
    const char *fixed = arena_copy(arena, pattern->tail, strcspn(pattern->tail, "{"));
    VEC_EACH(path, &siblings.paths) {
        const char *name = text_base_name(*path);
        if (!text_starts_with(name, pattern->head) || text_ends_with(name, ".hsp"))
            continue;
        const char *digits = name + strlen(pattern->head);
        size_t digit_count = strspn(digits, DIGITS);
        uint32_t number = (uint32_t)strtoul(digits, NULL, 10);
        struct os_file_info info;
        if (digit_count < (size_t)pattern->digit_count || digit_count > NUMBER_LIMIT_DIGITS ||
            !text_starts_with(digits + digit_count, fixed) || (highest && number <= *number_out) ||
            !os_file_info(*path, &info) || !info.is_folder)
            continue;
        highest = name;
        *number_out = number;
    }
    return highest;
}

static const char *fill(const struct pattern *pattern, uint32_t number, const char *abbreviation,
                        struct arena *arena)
{
    const char *name = pattern->digit_count
                           ? arena_printf(arena, "%s%0*u%s", pattern->head, pattern->digit_count,
                                          (unsigned)number, pattern->tail)
                           : pattern->head;
    for (const char *field; (field = strstr(name, TYPE_FIELD));)
        name = arena_printf(arena, "%.*s%s%s", (int)(field - name), name, abbreviation,
                            field + strlen(TYPE_FIELD));
    return name;
}

static struct error *make_parents(const char *path, struct arena *arena)
{
    for (const char *end = path; *(end += strcspn(end, "/\\")); end++) {
        const char *parent = arena_copy(arena, path, (size_t)(end - path));
        if (*parent && !exists(parent))
            TRY(os_file_make_folder(parent));
    }
    return NULL;
}

/* Fails with ERROR_EXISTS where the name is taken. */
static struct error *claim(const struct job_rank *rank, struct arena *arena, struct new_folder *out)
{
    CLEANUP(result_parts_release) struct result_parts parts = {0};
    CLEANUP(text_release) struct text part_path = {0};
    CLEANUP(error_cleanup) struct error *error = NULL;
    out->was_made = !exists(out->path);
    TRY(make_parents(out->path, arena));
    if (!out->was_made)
        TRY(result_parts_refuse_closed(out->path));
    if (out->is_shared) {
        struct job_rank trial = *rank;
        out->output = out->path;
        error = job_folder_join(out->path, &trial, false, &part_path);
        if (!error || error_code(error) != ERROR_EXISTS)
            return TAKE(error);
    } else if (out->was_made || (error = result_parts_list(out->path, &parts))) {
        out->output = joined(out->path, RESULT_FOLDER_FILE, arena);
        return os_file_make_folder(out->path);
    }
    return error_new(ERROR_EXISTS,
                     "%s already holds a result; remove it, or name another with -result-dir",
                     out->path);
}

struct error *result_folder_make(const struct vtune_request *request, const char *abbreviation,
                                 struct new_folder *out)
{
    struct arena *arena = request->arena;
    CLEANUP(job_rank_release) struct job_rank rank = {0};
    if (request->action == VTUNE_COLLECT)
        TRY(job_rank_find(NULL, &rank));
    *out = (struct new_folder){.is_shared = job_rank_has_peers(&rank)};
    out->speaks = !out->is_shared || rank.is_first;
    const char *suffix =
        out->is_shared ? arena_printf(arena, ".%s", machine_describe(arena).host) : "";
    const char *name = vtune_value(request, "result-dir");
    struct pattern pattern = pattern_of(
        result_folder_absolute(in_data_folder(request, name ? name : DEFAULT_TEMPLATE), arena),
        arena);

    /* The highest may be this very job's, made by a quicker rank. */
    uint32_t number = 0;
    const char *highest = pattern.digit_count ? find_highest(&pattern, arena, &number) : NULL;
    const char *like_ours = arena_printf(arena, "%s.", fill(&pattern, number, abbreviation, arena));
    number += highest && !(out->is_shared && text_starts_with(highest, like_ours));
    for (;; number++) {
        out->path = arena_printf(arena, "%s%s%s", pattern.folder,
                                 fill(&pattern, number, abbreviation, arena), suffix);
        CLEANUP(error_cleanup) struct error *error = claim(&rank, arena, out);
        if (!error || error_code(error) != ERROR_EXISTS || !pattern.digit_count)
            return TAKE(error);
    }
}

void result_folder_abandon(const struct new_folder *folder)
{
    if (folder->was_made)
        os_file_remove_empty_folder(folder->path);
}

/* Without the host, so that it stands for the whole job. NULL if there is none. */
static const char *find_latest(const char *path, struct arena *arena)
{
    struct pattern pattern = pattern_of(path, arena);
    const char *name = find_highest(&pattern, arena, &(uint32_t){0});
    if (!name)
        return NULL;
    const char *rest = name + strlen(pattern.head);
    if (!strchr(pattern.tail, '.'))
        rest += strcspn(rest, ".");
    else
        rest += strlen(rest);
    return arena_printf(arena, "%s%.*s", pattern.folder, (int)(rest - name), name);
}

static void add_name(const struct vtune_request *request, const char *name, struct vtune_words *out)
{
    const char *path = in_data_folder(request, name);
    bool is_pattern = strchr(text_base_name(path), '@') && !exists(path);
    const char *latest = is_pattern ? find_latest(path, request->arena) : NULL;
    VEC_PUSH(&out->list, latest ? latest : path);
}

struct error *result_folder_names(const struct vtune_request *request, struct vtune_words *out)
{
    VTUNE_EACH(given, request, "result-dir")
        add_name(request, given->value, out);
    VEC_EACH(word, &request->arguments.words)
        add_name(request, *word, out);
    if (out->list.count)
        return NULL;
    const char *latest = find_latest(in_data_folder(request, DEFAULT_TEMPLATE), request->arena);
    if (!latest)
        TRY(open_results_find_newest(request->arena, &latest));
    if (!latest)
        return error_new(
            ERROR_NOT_FOUND,
            "there is no result in this folder; name one with -result-dir, or make one "
            "with '%s -collect hotspots -- COMMAND'",
            request->program);
    VEC_PUSH(&out->list, latest);
    return NULL;
}

void result_folder_expand(const char *name, struct arena *arena, struct vtune_words *out)
{
    size_t earlier_count = out->list.count;
    CLEANUP(vec_release) struct path_list siblings = {0};
    const char *base = text_base_name(name), *start = arena_printf(arena, "%s.", base);
    if (!exists(name))
        list_siblings(arena_copy(arena, name, (size_t)(base - name)), arena, &siblings);
    VEC_EACH(path, &siblings.paths) {
        struct os_file_info info;
        if (text_starts_with(text_base_name(*path), start) && os_file_info(*path, &info) &&
            info.is_folder)
            VEC_PUSH(&out->list, *path);
    }
    if (out->list.count == earlier_count)
        VEC_PUSH(&out->list, name);
}
