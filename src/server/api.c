#include "server/api.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/os_thread.h"
#include "query/annotations/task_paths.h"

#define AS_ROUTE(name) {"/api/" #name, api_answer_##name},
static const struct {
    const char *path;
    struct error *(*answer)(struct api *api, struct parameters *parameters, struct json *out);
} routes[] = {API_REQUESTS(AS_ROUTE)};

struct api *api_create(const struct profile *profile, struct server_setup setup)
{
    struct api *api = MEMORY_NEW(struct api);
    api->profile = profile;
    api->setup = setup;
    if (setup.rules && !setup.rules->list.count)
        api->setup.rules = NULL;
#define AS_CREATION(name) api->name = cache_create(&api_##name, profile);
    API_CACHES(AS_CREATION)
    return api;
}

void api_destroy(struct api *api)
{
    if (!api)
        return;
    os_thread_join(api->warmer);
#define AS_DESTRUCTION(name) cache_destroy(api->name);
    API_CACHES(AS_DESTRUCTION)
    free(api);
}

static void fill_cache(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct api *api = context;
    CLEANUP(cache_loan_release) struct cache_loan loan = {0};
    error_destroy(cache_borrow(index ? api->cpu_uses : api->timelines,
                               &(struct parameters){.setup = api->setup}, &loan));
}

/* The first screen needs the timeline. The first grouping by task comes later, if at all. */
static void warm_up(void *context)
{
    struct api *api = context;
    os_thread_for_each(2, fill_cache, api);
    task_paths_prepare(api->profile);
}

/* If this fails, the first request that needs a part makes it. */
void api_warm_up(struct api *api)
{
    error_destroy(os_thread_start(warm_up, api, &api->warmer));
}

struct error *api_answer(struct api *api, const char *path, struct parameters *parameters,
                         struct json *out)
{
    parameters->setup = api->setup;
    CLEANUP(text_release) struct text known = {0};
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (strcmp(routes[i].path, path) == 0) {
            json_open_object(out, NULL);
            TRY(routes[i].answer(api, parameters, out));
            json_close_object(out);
            return NULL;
        }
        text_printf(&known, " %s", routes[i].path);
    }
    return error_new(ERROR_NOT_FOUND, "there is no such request; there are%s", text_string(&known));
}

void api_write_warnings(struct json *out, const struct report *report)
{
    json_open_array(out, "warnings");
    VEC_EACH(warning, &report->warnings)
        json_text(out, NULL, *warning);
    json_close_array(out);
}

void api_write_frame(struct json *out, const struct profile *profile, const struct frame *frame,
                     struct arena *arena)
{
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    json_open_object(out, NULL);
    json_text(out, "function", frame_function_name(profile, frame, arena));
    json_text(out, "module", frame_module_name(profile, frame));
    json_text(out, "file", files[frame->file].path);
    json_count(out, "line", frame->line);
    json_bool(out, "is_inlined", frame->host);
    json_close_object(out);
}

void api_write_percents(struct json *out, const char *name, const double *times_ns,
                        const struct viewport *viewport)
{
    size_t width = viewport->width, first_used = 0;
    double to_tenths = 1000 / viewport_pixel_ns(viewport);
    while (first_used < width && times_ns[first_used] == 0)
        first_used++;
    width = first_used < width ? width : 0;
    if (out->packs_lists) {
        uint64_t latest = 0;
        json_open_packed(out, name);
        for (size_t pixel = 0; pixel < width; pixel++)
            json_pack(out, &(uint64_t){json_round_tenths(times_ns[pixel] * to_tenths)}, &latest, 1);
        json_close_packed(out);
        return;
    }
    json_open_array(out, name);
    for (size_t pixel = 0; pixel < width; pixel++)
        json_tenths(out, NULL, times_ns[pixel] * to_tenths);
    json_close_array(out);
}
