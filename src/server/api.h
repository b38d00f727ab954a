/* api.h: answers the requests of docs/api.md, knowing nothing of HTTP.
 * Threads: any number may ask at once. */
#pragma once

#include "profile/frame.h"
#include "query/timeline/viewport.h"
#include "render/json_writer.h"
#include "server/cache.h"

/* Each of these two is defined in a NAME_api.c. */
#define API_REQUESTS(X) \
    X(info) X(report) X(tree) X(stacks) X(tracks) X(timeline) X(wait) X(instance) X(histogram)
#define API_CACHES(X) X(reports) X(trees) X(timelines) X(cpu_uses) X(thread_states) X(histograms)

struct api {
    const struct profile *profile;
    struct server_setup setup;
    struct os_thread *warmer;
#define AS_CACHE_FIELD(name) struct cache *name;
    API_CACHES(AS_CACHE_FIELD)
};

struct api *api_create(const struct profile *profile, struct server_setup setup);
void api_destroy(struct api *api);
/* Starts to make what the first requests need. api_destroy() waits for that. */
void api_warm_up(struct api *api);

/* `path` starts with /api/. */
struct error *api_answer(struct api *api, const char *path, struct parameters *parameters,
                         struct json *out);

/* Each writes the members of its answer. */
#define AS_REQUEST_DECLARATION(name)                                                \
    struct error *api_answer_##name(struct api *api, struct parameters *parameters, \
                                    struct json *out);
API_REQUESTS(AS_REQUEST_DECLARATION)

#define AS_CACHE_DECLARATION(name) extern const struct cache_kind api_##name;
API_CACHES(AS_CACHE_DECLARATION)

/* The member "warnings". */
void api_write_warnings(struct json *out, const struct report *report);
/* One of a stack's frames, as an item of an array. */
void api_write_frame(struct json *out, const struct profile *profile, const struct frame *frame,
                     struct arena *arena);
/* The time in each pixel, in percent of the pixel. All zeros make an empty array. */
void api_write_percents(struct json *out, const char *name, const double *times_ns,
                        const struct viewport *viewport);
