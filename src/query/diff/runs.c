#include "query/diff/runs.h"

#include <inttypes.h>

#include "query/diff/renaming.h"
#include "query/events/event_list.h"
#include "query/job/job_facts.h"
#include "query/selection.h"
#include "query/view.h"

void runs_add(struct runs *runs, enum side side, struct profile *profile)
{
    VEC_PUSH(&runs->list, (struct run){profile, side});
    runs->counts[side]++;
}

void runs_release(struct runs *runs)
{
    VEC_EACH(run, &runs->list)
        profile_close(run->profile);
    vec_release(&runs->list);
}

static const char *rename_filter(const char *typed, struct renaming *renaming, struct arena *arena)
{
    size_t key_length = strcspn(typed, "!=~<>");
    const char *equals = typed + key_length + (typed[key_length] == '!');
    const struct column key = {.id = arena_printf(arena, "%.*s", (int)key_length, typed)};
    if (*equals != '=' || (strcmp(key.id, "module") != 0 && strcmp(key.id, "file") != 0))
        return typed;
    struct cell value = cell_text(equals + 1);
    renaming_apply(renaming, &key, &value, 1);
    return arena_printf(arena, "%.*s=%s", (int)(equals - typed), typed, value.text);
}

struct query runs_query_for(const struct runs *runs, const struct run *run,
                            const struct query *query, struct arena *arena)
{
    struct query own = *query;
    if (!query->filters.count)
        return own;
    const struct run *other = run->side == SIDE_BEFORE ? runs_reference(runs) : runs->list.items;
    CLEANUP(renaming_release)
    struct renaming renaming = {.from = other->profile, .to = run->profile};
    own.filters.items = ARENA_ARRAY(arena, const char *, query->filters.count);
    for (size_t i = 0; i < query->filters.count; i++)
        own.filters.items[i] = rename_filter(query->filters.items[i], &renaming, arena);
    return own;
}

const char *runs_name(const struct runs *runs, enum side side, struct arena *arena)
{
    const struct run *first = side == SIDE_BEFORE ? runs->list.items : runs_reference(runs);
    return runs->counts[side] == 1 ? profile_name(first->profile)
                                   : arena_printf(arena, "%zu runs", runs->counts[side]);
}

static const struct store_reader *first_part(const struct profile *profile)
{
    return profile_parts(profile, &(size_t){0})->reader;
}

static const char *number_of(const struct profile *profile, enum statistic statistic,
                             struct arena *arena)
{
    return arena_printf(arena, "%" PRIu64, store_reader_statistic(first_part(profile), statistic));
}

struct setting {
    const char *what, *value;
};

static const struct setting *settings_of(const struct profile *profile, struct arena *arena)
{
    const struct store_reader *part = first_part(profile);
    const char *command = store_reader_property(part, PROPERTY_COMMAND);
    const struct setting settings[] = {
        {"collector", store_reader_property(part, PROPERTY_COLLECTOR)},
        {"frequency", number_of(profile, STATISTIC_FREQUENCY_HZ, arena)},
        {"CPU model", store_reader_property(part, PROPERTY_CPU_MODEL)},
        {"number of CPUs", number_of(profile, STATISTIC_CPU_COUNT, arena)},
        {"operating system", store_reader_property(part, PROPERTY_SYSTEM)},
        {"sampling of the kernel",
         store_reader_statistic(part, STATISTIC_KERNEL_SAMPLED) ? "on" : "off"},
        {"threading analysis", store_reader_statistic(part, STATISTIC_THREADING) ? "on" : "off"},
        {"pausing", store_reader_statistic(part, STATISTIC_PAUSED_NS) ? "some" : "none"},
        {"number of ranks", arena_printf(arena, "%zu", job_facts_of(profile)->rank_count)},
        {"exit status", number_of(profile, STATISTIC_EXIT_STATUS, arena)},
        /* Two builds often differ in name. */
        {"command's arguments", strchr(command, ' ') ? strchr(command, ' ') + 1 : "none"},
        {0},
    };
    return arena_copy(arena, settings, sizeof settings);
}

void runs_warn(const struct runs *runs, struct report *report)
{
    const struct profile *first = runs->list.items->profile;
    const struct setting *usual = settings_of(first, &report->arena);
    for (size_t at = 0; usual[at].what; at++) {
        VEC_EACH(run, &runs->list) {
            const char *value = settings_of(run->profile, &report->arena)[at].value;
            if (strcmp(value, usual[at].value) == 0)
                continue;
            report_warn(report,
                        "The runs were recorded differently, in the %s: %s in %s, and %s in %s; "
                        "that alone can change times, so record both alike.",
                        usual[at].what, usual[at].value, profile_name(first), value,
                        profile_name(run->profile));
            break;
        }
    }
    if (runs->list.count == SIDE_COUNT)
        report_note(report, "One run a side cannot show how much runs vary, so 2.5%% is assumed; "
                            "on a busy machine give several with --before and --after.");
}

static struct run_time time_of(const struct report *report)
{
    return (struct run_time){(double)report->whole_ns, (double)report->whole_ns, report->period_ns,
                             report->unit};
}

static struct error *select_time(const struct profile *profile, struct query query, bool filters,
                                 struct run_time *out)
{
    query.view = &hotspots_view;
    query.group_by = NULL;
    query.weighing = WEIGH_CHOSEN_EVENT;
    if (!filters) {
        query.filters.count = query.under.count = 0;
        query.function = NULL;
    }
    CLEANUP(report_cleanup) struct report *report = report_create();
    CLEANUP(selection_release) struct selection selection = {0};
    TRY(query_prepare(profile, &query, report, &profile));
    TRY(selection_make(profile, &query, NULL, report, &selection));
    *out = time_of(report);
    return NULL;
}

static bool has_filters(const struct query *query)
{
    return query->filters.count || query->under.count || query->function;
}

struct error *run_time_find(const struct run *run, const struct query *query, struct run_time *out)
{
    struct run_time kept;
    TRY(select_time(run->profile, *query, true, &kept));
    *out = kept;
    if (has_filters(query))
        TRY(select_time(run->profile, *query, false, out));
    out->kept_ns = kept.kept_ns;
    return NULL;
}

struct error *run_time_find_whole(const struct run *run, const struct query *query,
                                  const struct report *answer, struct run_time *out)
{
    if (has_filters(query) || query->view == &waits_view || event_list_has_counts(run->profile))
        return select_time(run->profile, *query, false, out);
    *out = time_of(answer);
    return NULL;
}
