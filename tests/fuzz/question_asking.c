/* question_asking.c: answers questions as the command line and the server do. */
#include <stdlib.h>

#include "base/os_file.h"
#include "export/export.h"
#include "query/diff/diff.h"
#include "query/view.h"
#include "question.h"
#include "render/render.h"
#include "server/api.h"
#include "sql/sql.h"

enum {
    SOUND_PROFILE_LIMIT = 16
};

static void name_functions(const struct profile *profile, struct parameters *parameters)
{
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    uint64_t count = profile_count(profile, TABLE_FUNCTIONS);
    VEC_EACH(parameter, &parameters->list) {
        if (count && *parameter->value == '@')
            parameter->value = functions[1 + strtoull(parameter->value + 1, NULL, 10) % count].name;
    }
}

static struct error *ask_server(const struct profile *profile, const char *path,
                                struct parameters *parameters)
{
    struct api *api = api_create(profile, (struct server_setup){0});
    CLEANUP(json_release) struct json answer = {0};
    struct error *error = api_answer(api, path, parameters, &answer);
    api_destroy(api);
    return error;
}

static struct error *compare_with_itself(struct profile *profile, const struct query *query,
                                         struct report **out)
{
    struct run both[] = {{profile, SIDE_BEFORE}, {profile, SIDE_AFTER}};
    struct runs runs = {.list = {both, COUNT_OF(both)}, .counts = {1, 1}};
    return diff_run(&runs, query, out);
}

static struct error *make_report(struct profile *profile, const char *kind,
                                 struct parameters *parameters, struct query *query,
                                 struct report **out)
{
    const char *view = parameters_take(parameters, "view");
    const char *format = parameters_take(parameters, "format");
    const char *table = parameters_take(parameters, "table");
    TRY(parameters_to_query(parameters, query));
    if (strcmp(kind, "export") == 0 && format) {
        struct export_options options = {0};
        TRY(export_format_find(format, &options.format));
        options.path = options.format->file_name;
        *out = report_create();
        TRY(export_run(profile, query, &options, *out));
        if (options.path)
            os_file_remove(options.path);
        return NULL;
    }
    if (strcmp(kind, "sql") == 0 && table && !table[strspn(table, "abcdefghijklmnopqrstuvwxyz_")])
        return sql_run(profile, query, arena_printf(&parameters->arena, "select * from %s", table),
                       out);
    TRY(view_find(view ? view : "hotspots", &query->view));
    query->is_for_reading = strcmp(kind, "text") == 0;
    return strcmp(kind, "diff") == 0 ? compare_with_itself(profile, query, out)
                                     : query_run(profile, query, out);
}

static struct error *ask(struct profile *profile, char *question)
{
    const char *kind = strsep(&question, "?");
    CLEANUP(parameters_release) struct parameters parameters = {0};
    TRY(parameters_parse(question, &parameters));
    name_functions(profile, &parameters);
    if (text_starts_with(kind, "/api/"))
        return ask_server(profile, kind, &parameters);

    CLEANUP(query_release) struct query query = {0};
    CLEANUP(report_cleanup) struct report *report = NULL;
    TRY(make_report(profile, kind, &parameters, &query, &report));
    if (strcmp(kind, "csv") == 0)
        render_csv(report, stdout);
    else if (strcmp(kind, "json") == 0)
        render_json(report, stdout);
    else
        render_text(report, &(struct os_terminal){.has_unicode = true, .columns = 80}, stdout);
    return NULL;
}

void question_ask(struct profile *profile, char *question)
{
    CLEANUP(error_cleanup) struct error *error = ask(profile, question);
    CLEANUP(text_release) struct text spelt = {0};
    if (error)
        parameters_respell(error_message(error), &spelt);
}

struct profile *question_sound_profile(size_t number)
{
    static struct profile *profiles[SOUND_PROFILE_LIMIT];
    static size_t count;
    for (bool has_more = count == 0; has_more && count < SOUND_PROFILE_LIMIT; count += has_more) {
        char path[32];
        snprintf(path, sizeof path, "result/%zu", count);
        has_more = fuzz_accepts(profile_open(&(const char *){path}, 1, &profiles[count]));
    }
    if (count == 0)
        fuzz_require(error_new(ERROR_NOT_FOUND, "run this in the folder of the seeds"));
    return count ? profiles[number % count] : NULL;
}
