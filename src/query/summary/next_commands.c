/* next_commands.c: the reports that are worth running after the summary. */
#include <string.h>

#include "base/shell_word.h"
#include "query/annotations/annotation_summary.h"
#include "query/events/event_summary.h"
#include "query/hazards/evidence.h"
#include "query/job/job_facts.h"
#include "query/summary/state.h"
#include "query/view.h"
#include "query/waits/wait_rows.h"

/* The short form has at most one command for each of these, in this order. */
enum topic {
    TOPIC_NONE,
    TOPIC_PROGRAMS,
    TOPIC_SCRIPTS,
    TOPIC_HAZARDS,
    TOPIC_EVENTS,
    TOPIC_WAITS,
    TOPIC_ANNOTATIONS,
    TOPIC_COUNT
};

struct suggestion {
    const struct view *view;
    enum topic topic;
    const char *option, *value; /* Or NULL. */
};

typedef VEC(struct suggestion) suggestions;

static bool has_source(const struct profile *profile, const char *name)
{
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    const struct source_row *sources = profile_rows(profile, TABLE_SOURCES);
    for (size_t id = profile_count(profile, TABLE_FUNCTIONS); id > 0; id--) {
        if (sources[functions[id].file].text.size_bytes && strcmp(functions[id].name, name) == 0)
            return true;
    }
    return false;
}

static void list_suggestions(const struct summary *summary, suggestions *out)
{
    const struct profile *profile = summary->profile;
    struct arena *arena = &summary->report->arena;
#define SUGGEST(...) VEC_PUSH(out, (struct suggestion){.view = __VA_ARGS__})
    if (evidence_was_recorded(profile)) {
        SUGGEST(&hazards_view, .topic = TOPIC_HAZARDS);
        SUGGEST(&strides_view);
    }
    if (job_facts_of(profile)->rank_count > 1)
        SUGGEST(&ranks_view);
    if (summary->has_programs)
        SUGGEST(&hotspots_view, TOPIC_PROGRAMS, "--group-by", "program");
    if (summary->has_scripts)
        SUGGEST(&hotspots_view, TOPIC_SCRIPTS, "--stack-mode", "jit");
    SUGGEST(&bottom_up_view);
    SUGGEST(&top_down_view);
    if (wait_rows_exist(profile)) {
        SUGGEST(&top_down_view, .option = "--time", .value = "wall");
        SUGGEST(&threads_view);
        SUGGEST(&waits_view, .topic = TOPIC_WAITS);
        SUGGEST(&locks_view);
    }
    if (summary->thread_count > 1)
        SUGGEST(&hotspots_view, .option = "--group-by",
                .value = summary->process_count > 1 ? "process" : "thread");
    for (const struct view *const *view = views; *view && summary->hottest; view++) {
        if ((*view)->needs_function)
            SUGGEST(*view, .option = "--function", .value = summary->hottest);
    }
    if (summary->hottest && has_source(profile, summary->hottest))
        SUGGEST(&source_view, .option = "--function", .value = summary->hottest);
    for (const struct view **view = event_summary_views(profile, arena); *view; view++)
        SUGGEST(*view, .topic = TOPIC_EVENTS);
    for (const struct view **view = annotation_summary_views(profile, arena); *view; view++)
        SUGGEST(*view, .topic = TOPIC_ANNOTATIONS);
#undef SUGGEST
}

/* Without a view, the command gives the summary. */
static void tell(const struct summary *summary, const char *label, struct suggestion suggestion)
{
    CLEANUP(text_release) struct text command = {0};
    text_append_string(&command, "hotspur report ");
    if (suggestion.view)
        text_printf(&command, "%s ", suggestion.view->name);
    text_append_string(&command, profile_name(summary->profile));
    if (suggestion.option) {
        text_printf(&command, " %s ", suggestion.option);
        shell_word_append(&command, suggestion.value);
    }
    report_add_fact(summary->report, label, "%s", text_string(&command))->is_command = true;
}

void summary_tell_next_commands(const struct summary *summary)
{
    if (summary_is_empty(summary))
        return;
    CLEANUP(vec_release) suggestions all = {0};
    list_suggestions(summary, &all);
    report_add_section(summary->report, "Next");
    VEC_EACH(suggestion, &all)
        tell(summary, NULL, *suggestion);
}

void summary_tell_next_commands_briefly(const struct summary *summary)
{
    CLEANUP(vec_release) suggestions all = {0};
    list_suggestions(summary, &all);
    report_add_section(summary->report, NULL);
    tell(summary, "Next:", (struct suggestion){.view = summary->hottest ? &bottom_up_view : NULL});
    for (enum topic topic = TOPIC_NONE + 1; topic < TOPIC_COUNT; topic++) {
        VEC_EACH(suggestion, &all) {
            if (suggestion->topic == topic) {
                tell(summary, "", *suggestion);
                break;
            }
        }
    }
}
