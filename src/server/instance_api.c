/* instance_api.c: /api/instance and /api/histogram. */
#include "query/annotations/annotation.h"
#include "query/annotations/histogram.h"
#include "query/key.h"
#include "query/timeline/instance_details.h"
#include "server/api.h"

enum {
    DEFAULT_BIN_COUNT = 40,
    BIN_LIMIT = 1000
};

static void write_place(struct json *out, const char *name, const struct profile *profile,
                        const struct instance_place *place)
{
    const struct cell none = {0};
    json_open_object(out, name);
    json_count(out, "id", place->id);
    json_text(out, "kind", place->kind ? place->kind : "unknown");
    json_text(out, "name", place->name);
    json_cell(out, "domain", annotation_text_cell(profile, place->domain));
    json_cell(out, "thread", place->thread);
    json_cell(out, "start_s", place->kind ? cell_duration((int64_t)place->start_ns) : none);
    json_cell(out, "duration_s",
              place->kind ? cell_duration((int64_t)(place->end_ns - place->start_ns)) : none);
    json_cell(out, "track", place->track ? cell_integer(place->track) : none);
    json_cell(out, "lane", place->track ? cell_integer(place->lane) : none);
    json_close_object(out);
}

static void write_lists(struct json *out, const struct profile *profile,
                        struct instance_details *details)
{
    json_open_array(out, "metadata");
    VEC_EACH(entry, &details->metadata) {
        json_open_object(out, NULL);
        json_text(out, "key", entry->key);
        json_text(out, "value", key_spell_cell(entry->value, &details->arena));
        json_close_object(out);
    }
    json_close_array(out);
    json_open_array(out, "relations");
    VEC_EACH(relation, &details->relations) {
        json_open_object(out, NULL);
        json_text(out, "relation", relation->name);
        json_bool(out, "is_head", relation->is_head);
        write_place(out, "other", profile, &relation->other);
        json_close_object(out);
    }
    json_close_array(out);
    json_count(out, "relation_count", details->relation_count);
}

static void write_sample_options(struct json *out, const struct instance_details *details)
{
    if (details->filters.count == 0 || details->place.start_ns == details->place.end_ns) {
        json_null(out, "samples");
        return;
    }
    json_open_object(out, "samples");
    json_open_array(out, "filter");
    VEC_EACH(filter, &details->filters)
        json_text(out, NULL, *filter);
    json_close_array(out);
    json_seconds(out, "from", details->place.start_ns);
    json_seconds(out, "to", details->place.end_ns);
    json_close_object(out);
}

struct error *api_answer_instance(struct api *api, struct parameters *parameters, struct json *out)
{
    uint64_t id = 0;
    TRY(parameters_take_count(parameters, "id", 1, INT64_MAX, &id));
    if (!id)
        return error_new(ERROR_USAGE, "say which instance, with id=N");
    TRY(parameters_expect_none(parameters));
    CLEANUP(cache_loan_release) struct cache_loan timeline = {0};
    TRY(cache_borrow(api->timelines, &(struct parameters){0}, &timeline));
    CLEANUP(instance_details_release) struct instance_details details = {0};
    TRY(instance_details_find(timeline.value, id, &details));

    write_place(out, "instance", api->profile, &details.place);
    json_cell(out, "self_s", details.self);
    json_bool(out, "is_unended", details.is_unended);
    json_cell(out, "thread", details.place.thread);
    json_cell(out, "group", details.group);
    if (details.parent.id)
        write_place(out, "parent", api->profile, &details.parent);
    else
        json_null(out, "parent");
    write_lists(out, api->profile, &details);
    write_sample_options(out, &details);
    return NULL;
}

static struct error *make_histogram(const struct profile *profile, struct parameters *parameters,
                                    void **out)
{
    unsigned of_frames = false;
    uint64_t bin_limit = DEFAULT_BIN_COUNT;
    TRY(parameters_take_choice(parameters, "of", "tasks|frames", &of_frames));
    TRY(parameters_take_count(parameters, "bins", 1, BIN_LIMIT, &bin_limit));
    CLEANUP(query_release) struct query query = {0};
    TRY(parameters_to_query(parameters, &query));
    struct histogram *histogram = NULL;
    TRY(histogram_create(profile, &query, of_frames ? TABLE_FRAMES : TABLE_TASKS, bin_limit,
                         &histogram));
    *out = histogram;
    return NULL;
}

static void destroy_histogram(void *histogram)
{
    histogram_destroy(histogram);
}

const struct cache_kind api_histograms = {.capacity = 32, make_histogram, destroy_histogram};

static void write_slowest(struct json *out, const struct histogram_bin *bin)
{
    if (!bin->count) {
        json_null(out, "slowest");
        return;
    }
    json_open_object(out, "slowest");
    json_count(out, "id", bin->slowest_id);
    json_seconds(out, "start_s", bin->slowest_start_ns);
    json_seconds(out, "duration_s", bin->slowest_ns);
    json_close_object(out);
}

struct error *api_answer_histogram(struct api *api, struct parameters *parameters, struct json *out)
{
    CLEANUP(cache_loan_release) struct cache_loan loan = {0};
    TRY(cache_borrow(api->histograms, parameters, &loan));
    const struct histogram *histogram = loan.value;
    json_count(out, "count", histogram->whole.count);
    json_seconds(out, "total_s", histogram->total_ns);
    json_seconds(out, "min_s", histogram->min_ns);
    json_seconds(out, "p50_s", histogram->p50_ns);
    json_seconds(out, "p99_s", histogram->p99_ns);
    json_seconds(out, "max_s", histogram->whole.slowest_ns);
    write_slowest(out, &histogram->whole);
    json_open_array(out, "bins");
    VEC_EACH(bin, &histogram->bins) {
        json_open_object(out, NULL);
        json_seconds(out, "from_s", bin->from_ns);
        json_seconds(out, "to_s", bin->to_ns);
        json_count(out, "count", bin->count);
        json_percent(out, "percent", bin->count, histogram->whole.count);
        write_slowest(out, bin);
        json_close_object(out);
    }
    json_close_array(out);
    api_write_warnings(out, histogram->report);
    return NULL;
}
