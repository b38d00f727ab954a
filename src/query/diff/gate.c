#include "query/diff/gate.h"

#include <math.h>

#include "analysis/significance.h"
#include "base/text.h"
#include "base/units.h"
#include "query/diff/diff.h"
#include "query/trust.h"
#include "query/view.h"

enum {
    CULPRIT_LIMIT = 3
};

/* In the order of GATE_METRICS. */
static const struct metric {
    const char *title;
    const struct view *listing; /* Of the durations, for a percentile. */
    double fraction;
} metrics[] = {
    {"CPU time", NULL, 0},
    {"elapsed time", NULL, 0},
    {"the tasks' median", &instances_view, 0.5},
    {"the tasks' 99th percentile", &instances_view, 0.99},
    {"the frames' median", &frames_view, 0.5},
    {"the frames' 99th percentile", &frames_view, 0.99},
};

/* Also takes the spellings of columns, such as cpu_s; and p99 is the tasks'. */
static struct error *find_metric(const char *typed, const struct metric **out)
{
    CLEANUP(text_release) struct text name = {0};
    text_append_string(&name, typed && text_starts_with(typed, "p") ? "task-" : "");
    for (const char *at = typed ? typed : "cpu"; *at && strcmp(at, "_s") != 0; at++)
        text_append_char(&name, strchr("_.:", *at) ? '-' : *at);
    unsigned choice = 0;
    TRY(option_parse_choice("metric", text_string(&name), GATE_METRICS, &choice));
    *out = &metrics[choice];
    return NULL;
}

struct error *gate_check_metric(const char *metric)
{
    return find_metric(metric, &(const struct metric *){0});
}

typedef VEC(double) duration_list;

static void take_durations(void *durations, const struct report *report)
{
    size_t duration = report_find_column(report, "duration_s");
    size_t ended = report_find_column(report, "ended");
    VEC_EACH(row, &report->rows) {
        if (strcmp(row->cells[ended].text, "yes") == 0)
            VEC_PUSH((duration_list *)durations, (double)row->cells[duration].integer);
    }
}

static int compare_reals(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* A percentile's error is the distance to the duration that lies one standard error of its rank
 * away, on the side that would explain a growth. */
static struct error *observe_percentile(const struct run *run, const struct query *query,
                                        const struct metric *metric, struct observations *out)
{
    CLEANUP(vec_release) duration_list durations = {0};
    CLEANUP(report_cleanup) struct report *rest = NULL;
    struct query listing = *query;
    listing.view = metric->listing;
    listing.group_by = listing.sort = NULL;
    listing.has_limit = listing.has_min_percent = listing.is_for_reading = false;
    listing.sink = (struct row_sink){take_durations, &durations};
    TRY(query_run(run->profile, &listing, &rest));
    take_durations(&durations, rest);
    if (!durations.count)
        return error_new(
            ERROR_NOT_FOUND,
            "there is nothing to take %s of; check the filters with 'hotspur report %s'",
            metric->title, metric->listing->name);
    VEC_SORT(&durations, compare_reals);
    double count = (double)durations.count, rank = ceil(metric->fraction * count);
    double step = round(sqrt(count * metric->fraction * (1 - metric->fraction)));
    double other = run->side == SIDE_BEFORE ? fmin(rank + step, count) : fmax(rank - step, 1);
    double value = durations.items[(size_t)rank - 1],
           error = durations.items[(size_t)other - 1] - value;
    observations_add(out, value, error * error);
    return NULL;
}

static struct error *observe(const struct run *run, const struct query *query,
                             const struct metric *metric, struct observations *out)
{
    CLEANUP(report_cleanup) struct report *doubts = report_create();
    trust_warn_if_incomplete(run->profile, doubts);
    if (doubts->warnings.count)
        return error_new(ERROR_FAILED, "--fail-above needs whole runs: %s",
                         doubts->warnings.items[0]);
    if (metric->listing)
        return observe_percentile(run, query, metric, out);
    struct run_time time = {.kept_ns = (double)trust_run_ns(run->profile)};
    if (metric == metrics)
        TRY(run_time_find(run, query, &time));
    observations_add(out, time.kept_ns, run_time_variance(&time, time.kept_ns));
    return NULL;
}

static struct error *name_culprits(const struct runs *runs, const struct query *query,
                                   const struct metric *metric, bool counts, struct text *out)
{
    struct query growth = *query;
    growth.view = &hotspots_view;
    growth.group_by = "function";
    growth.sort = counts ? "delta:desc" : "delta_s:desc";
    growth.has_limit = true;
    growth.limit = CULPRIT_LIMIT;
    CLEANUP(report_cleanup) struct report *report = NULL;
    TRY(diff_run(runs, &growth, &report));
    size_t delta = report_find_column(report, counts ? "delta" : "delta_s"),
           error = report_find_column(report, counts ? "error" : "error_s");
    VEC_EACH(row, &report->rows) {
        /* Where the time grew for certain, the row that grew most is named in any case. */
        bool is_first = row == report->rows.items;
        if (row->cells[delta].integer <=
            (is_first && metric == metrics ? 0 : 2 * row->cells[error].integer))
            break;
        if (is_first)
            text_printf(out, "; %s grew most in", counts ? report->unit : "CPU time");
        text_printf(out, "%s %s (+%s)", is_first ? "" : ",", row->cells[0].text,
                    report_amount(report, (uint64_t)row->cells[delta].integer));
    }
    return NULL;
}

struct error *gate_judge(const struct runs *runs, const struct query *query, const char *metric,
                         double allowed_percent, struct arena *arena, struct verdict *out)
{
    const struct metric *chosen = NULL;
    struct observations sides[SIDE_COUNT] = {0};
    TRY(find_metric(metric, &chosen));
    VEC_EACH(run, &runs->list) {
        const struct query own = runs_query_for(runs, run, query, arena);
        TRY_CONTEXT(observe(run, &own, chosen, &sides[run->side]), "%s",
                    profile_name(run->profile));
    }
    struct change change = significance_compare(&sides[SIDE_BEFORE], &sides[SIDE_AFTER]);
    if (change.before == 0 && change.after == 0)
        return error_new(ERROR_NOT_FOUND, "no run has any time that the filters keep, so "
                                          "--fail-above could never fail; check the filters");

    double percent = change.before > 0 ? 100 * (change.after / change.before - 1) : INFINITY;
    bool is_above = percent > allowed_percent;
    /* Only growth fails, so only half of the chance counts. */
    out->fails = is_above && change.chance / 2 < SIGNIFICANCE_LEVEL;
    CLEANUP(text_release) struct text sentence = {0};
    struct run_time time = {0};
    if (chosen == metrics || out->fails)
        TRY(run_time_find(runs_reference(runs), query, &time));
    if (chosen == metrics && time.is_count)
        text_printf(&sentence, "the event's count went from %.0f to %.0f", change.before,
                    change.after);
    else
        text_printf(&sentence, "%s went from %.6g s to %.6g s", chosen->title,
                    change.before / NS_PER_S, change.after / NS_PER_S);
    text_printf(&sentence, " (%+.1f%%), which is %s the allowed %g%%", percent,
                is_above ? "above" : "within", allowed_percent);
    if (is_above && !out->fails)
        text_append_string(&sentence, " but may be noise; more or longer runs would tell");
    if (out->fails)
        TRY(name_culprits(runs, query, chosen, time.is_count, &sentence));
    out->sentence = arena_copy_string(arena, text_string(&sentence));
    return NULL;
}
