#include "cli/vtune/knobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/record_options.h"

#define MS_PER_S 1000.0

static struct error *set_interval(const struct vtune_request *request, const char *value,
                                  struct vtune_words *out)
{
    char *end = NULL;
    double interval_ms = strtod(value, &end);
    if (*end || !(interval_ms > 0 && interval_ms <= MS_PER_S))
        return error_new(ERROR_USAGE, "give milliseconds, above 0 and up to 1000");
    double frequency_hz = round(MS_PER_S / interval_ms);
    if (frequency_hz > HIGHEST_FREQUENCY_HZ)
        vtune_warn(request, "-knob sampling-interval=%s is raised to the shortest, %g.", value,
                   MS_PER_S / HIGHEST_FREQUENCY_HZ);
    VEC_PUSH(&out->list, arena_printf(request->arena, "--frequency=%.0f",
                                      fmin(frequency_hz, HIGHEST_FREQUENCY_HZ)));
    return NULL;
}

static struct error *set_mode(const struct vtune_request *request, const char *value,
                              struct vtune_words *out)
{
    (void)out;
    if (strcmp(value, "hw") == 0)
        vtune_warn(request, "-knob sampling-mode=hw samples by the same timer as sw; -knob "
                            "event-config=LIST adds hardware events.");
    else if (strcmp(value, "sw") != 0)
        return error_new(ERROR_USAGE, "give sw or hw");
    return NULL;
}

/* For what is always on. */
static struct error *set_feature(const struct vtune_request *request, const char *value,
                                 struct vtune_words *out)
{
    (void)out;
    if (strcmp(value, "false") == 0)
        vtune_warn(request, "-knob enable-stack-collection and enable-user-tasks are always true.");
    else if (strcmp(value, "true") != 0)
        return error_new(ERROR_USAGE, "give true or false");
    return NULL;
}

/* The events of Intel's fixed counters have names that every CPU and kernel knows. */
static const char *generic_name(const char *name)
{
    static const char *const names[][2] = {
        {"INST_RETIRED.ANY", "instructions"},
        {"CPU_CLK_UNHALTED.THREAD", "cycles"},
        {"CPU_CLK_UNHALTED.CORE", "cycles"},
        {"CPU_CLK_UNHALTED.REF_TSC", "ref-cycles"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i][0]) == 0)
            return names[i][1];
    }
    return NULL;
}

/* NAME[:sa=PERIOD][:MODIFIER]... What VTune would not write is left as it is, so perf's syntax
 * passes too. */
static void append_event(struct text *out, const char *typed, struct arena *arena)
{
    const char *name = arena_copy(arena, typed, strcspn(typed, ":")), *period = NULL;
    const char *generic = generic_name(name);
    bool is_precise = text_ends_with(name, "_PS");
    text_printf(out, "%.*s",
                (int)(generic ? strlen(generic) : strlen(name) - is_precise * strlen("_PS")),
                generic ? generic : name);
    const char *flags = is_precise ? "pp" : "";
    for (const char *at = typed + strlen(name); *at++; at += strcspn(at, ":")) {
        const char *modifier = arena_copy(arena, at, strcspn(at, ":"));
        if (text_starts_with(modifier, "sa="))
            period = modifier + strlen("sa=");
        else if (strcmp(modifier, "USR") == 0 || strcmp(modifier, "OS") == 0)
            flags = arena_printf(arena, "%s%c", flags, *modifier == 'U' ? 'u' : 'k');
        else if (strcmp(modifier, "sample") != 0 && strcmp(modifier, "count") != 0)
            text_printf(out, ":%s", modifier);
    }
    if (period)
        text_printf(out, "/period=%s,name=%s/%s", period, name, flags);
    else if (generic || *flags)
        text_printf(out, "/name=%s/%s", name, flags);
}

static struct error *set_events(const struct vtune_request *request, const char *value,
                                struct vtune_words *out)
{
    if (!*value || strcmp(value, "?") == 0)
        return error_new(ERROR_USAGE, "name events; 'hotspur events' lists them");
    CLEANUP(vtune_words_release) struct vtune_words events = {0};
    CLEANUP(text_release) struct text option = {0};
    vtune_words_split(&events, value, request->arena);
    VEC_EACH(event, &events.list) {
        text_append_string(&option, option.length ? "," : "");
        append_event(&option, *event, request->arena);
    }
    VEC_PUSH(&out->list, arena_printf(request->arena, "--event=%s", text_string(&option)));
    return NULL;
}

static const struct {
    const char *name;
    struct error *(*set)(const struct vtune_request *, const char *value, struct vtune_words *out);
} knobs[] = {
    {"sampling-interval", set_interval},
    {"sampling-mode", set_mode},
    {"enable-stack-collection", set_feature},
    {"enable-user-tasks", set_feature},
    {"event-config", set_events},
};

static struct error *translate(const struct vtune_request *request, const char *setting,
                               struct vtune_words *out)
{
    const char *name = NULL, *value = NULL;
    if (!vtune_split_setting(setting, request->arena, &name, &value))
        return error_new(ERROR_USAGE, "write NAME=VALUE, as in sampling-interval=5");
    for (size_t i = 0; i < COUNT_OF(knobs); i++) {
        if (strcmp(name, knobs[i].name) == 0)
            return knobs[i].set(request, value, out);
    }
    vtune_warn(request, "-knob %s is ignored: hotspur has no such setting.", name);
    return NULL;
}

struct error *knobs_translate(const struct vtune_request *request, struct vtune_words *out)
{
    VTUNE_EACH(given, request, "knob")
        TRY_CONTEXT(translate(request, given->value, out), "-knob %s", given->value);
    return NULL;
}
