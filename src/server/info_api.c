/* info_api.c: /api/info: facts about the result, and what the query engine can be asked. */
#include "query/annotations/annotation_facts.h"
#include "query/events/count_columns.h"
#include "query/hazards/evidence.h"
#include "query/trust.h"
#include "query/view.h"
#include "query/waits/wait_rows.h"
#include "server/api.h"

static void write_contents(struct json *out, const struct profile *profile, bool compares)
{
    static const struct {
        const char *name;
        enum table table;
    } kinds[] = {
        {"tasks", TABLE_TASKS},         {"frames", TABLE_FRAMES},
        {"markers", TABLE_MARKERS},     {"counters", TABLE_COUNTER_VALUES},
        {"relations", TABLE_RELATIONS}, {"metadata", TABLE_METADATA},
    };
    json_open_object(out, "has");
    json_bool(out, "comparison", compares);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        json_bool(out, kinds[i].name, annotation_facts_row_count(profile, kinds[i].table) > 0);
    json_bool(out, "bursts", evidence_was_recorded(profile));
    json_bool(out, "waits", wait_rows_exist(profile));
    json_close_object(out);
}

static void write_events(struct json *out, const struct profile *profile)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct event_list list = event_list_of(profile, &arena);
    json_bool(out, "has_time", list.has_time || list.count == 0);
    json_open_array(out, "events");
    for (size_t place = 0; place < list.count; place++) {
        if (count_columns_show(&list, place))
            json_text(out, NULL, list.events[place].name);
    }
    json_close_array(out);
}

static void write_views(struct json *out)
{
    json_open_array(out, "views");
    for (const struct view *const *view = views; *view; view++) {
        json_open_object(out, NULL);
        json_text(out, "name", (*view)->name);
        json_text(out, "summary", (*view)->summary);
        json_bool(out, "needs_function", (*view)->needs_function);
        json_bool(out, "lists_annotations", (*view)->lists_annotations);
        json_text(out, "default_keys", (*view)->default_keys);
        json_close_object(out);
    }
    json_close_array(out);
}

static void write_keys(struct json *out)
{
    json_open_array(out, "keys");
    for (const struct key *const *key = keys; *key; key++) {
        json_open_object(out, NULL);
        json_text(out, "name", (*key)->column.id);
        json_text(out, "title", (*key)->column.title);
        json_text(out, "help", (*key)->column.help);
        json_text(out, "of",
                  (*key)->of_frame    ? "frame"
                  : (*key)->of_sample ? "sample"
                                      : "annotation");
        json_bool(out, "is_prefix", (*key)->flags & KEY_PREFIX);
        json_close_object(out);
    }
    json_close_array(out);
}

static void write_options(struct json *out)
{
    json_open_array(out, "options");
    for (const struct option_spec *option = query_options; option->name; option++) {
        if (!parameters_allow_option(option))
            continue;
        json_open_object(out, NULL);
        json_text(out, "name", option->name);
        json_text(out, "value", option->value_name);
        json_text(out, "help", option->help);
        json_close_object(out);
    }
    json_close_array(out);
}

struct error *api_answer_info(struct api *api, struct parameters *parameters, struct json *out)
{
    TRY(parameters_expect_none(parameters));
    size_t part_count = 0;
    const struct store_reader *first = profile_parts(api->profile, &part_count)->reader;
    json_text(out, "version", HOTSPUR_VERSION);
    json_text(out, "name", profile_name(api->profile));
    json_text(out, "command", store_reader_property(first, PROPERTY_COMMAND));
    json_seconds(out, "duration_s", trust_run_ns(api->profile));
    write_contents(out, api->profile, api->setup.runs);
    CLEANUP(report_cleanup) struct report *doubts = report_create();
    trust_warn_if_incomplete(api->profile, doubts);
    api_write_warnings(out, doubts);
    write_events(out, api->profile);
    write_views(out);
    write_keys(out);
    write_options(out);
    return NULL;
}
