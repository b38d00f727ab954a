/* diff_command.c: `hotspur diff`. */
#include <math.h>
#include <stdlib.h>

#include "base/long_work.h"
#include "cli/commands.h"
#include "cli/open_results.h"
#include "cli/query_arguments.h"
#include "cli/serve.h"
#include "cli/write_report.h"
#include "query/diff/diff.h"
#include "query/diff/gate.h"
#include "query/view.h"
#include "render/display.h"

static const struct option_spec options[] = {
    {"before", 0, "RESULT...", "Several runs before the change, to measure how much runs vary"},
    {"after", 0, "RESULT...", "Several runs after it"},
    {"tree", 0, NULL, "Compare the call trees, as the view top-down does"},
    {"fail-above", 0, "PERCENT", "Exit with 1 if the metric grew significantly, and by more"},
    {"metric", 0, "M",
     "For --fail-above: cpu (default), elapsed, task-p50, task-p99, frame-p50 or "
     "frame-p99, under the filters"},
    {"format", 0, REPORT_FORMATS, "Text for people (default), or every row as CSV or JSON"},
    {"view", 0, NULL, "Compare in the browser, with a differential flame graph"},
    {0},
};

static struct error *read_percent(const struct arguments *arguments, double *out)
{
    const char *typed = arguments_value(arguments, "fail-above");
    char *end = NULL;
    *out = typed ? strtod(typed, &end) : INFINITY;
    if (typed && (end == typed || end[*end == '%'] || !(*out >= 0 && *out < INFINITY)))
        return error_new(ERROR_USAGE, "--fail-above takes a percentage such as 10, not '%s'",
                         typed);
    return gate_check_metric(arguments_value(arguments, "metric"));
}

/* The words before any --before or --after are a view, two results, or both. */
static struct error *open_sides(const struct arguments *arguments, struct query *query,
                                struct runs *out)
{
    size_t count = arguments->words.count;
    bool has_lists = arguments_value(arguments, "before") || arguments_value(arguments, "after");
    VEC_EACH(argument, &arguments->options) {
        const char *name = argument->option->name;
        if (strcmp(name, "before") == 0 || strcmp(name, "after") == 0)
            count = MIN(count, argument->earlier_word_count);
    }
    if (count % 2 == 1 && count == (has_lists ? 1 : 3))
        TRY(view_find(arguments->words.items[0], &query->view));
    else if (count != (has_lists ? 0 : 2))
        return error_new(ERROR_USAGE, "name what to compare: hotspur diff BEFORE AFTER, or hotspur "
                                      "diff --before RESULT... --after RESULT...");
    if (has_lists)
        return open_runs(arguments, out);
    TRY(open_run(arguments->words.items[count - 2], SIDE_BEFORE, out));
    return open_run(arguments->words.items[count - 1], SIDE_AFTER, out);
}

static struct error *judge(const struct runs *runs, const struct query *query, const char *metric,
                           double allowed_percent, int *status_out)
{
    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(text_release) struct text harmless = {0};
    struct verdict verdict;
    fflush(stdout);
    TRY(gate_judge(runs, query, metric, allowed_percent, &arena, &verdict));
    display_append_harmless(&harmless, verdict.sentence, "");
    long_work_yield_to(stderr);
    fprintf(stderr, "hotspur: %s: %s\n", verdict.fails ? "FAIL" : "pass", text_string(&harmless));
    *status_out = verdict.fails ? EXIT_STATUS_FAILED : 0;
    return NULL;
}

static struct error *run(const struct arguments *arguments, int *status_out)
{
    CLEANUP(query_release) struct query query = {0};
    CLEANUP(runs_release) struct runs runs = {0};
    enum format format = FORMAT_TEXT;
    double allowed_percent = 0;
    const char *metric = arguments_value(arguments, "metric");
    TRY(query_arguments_format(arguments, &format));
    TRY(read_percent(arguments, &allowed_percent));
    TRY(query_arguments_apply(arguments, &query));
    if (arguments_value(arguments, "tree"))
        query.view = &top_down_view;
    TRY(open_sides(arguments, &query, &runs));
    if (arguments_value(arguments, "view"))
        return serve_comparison(
            &runs, (struct serve_options){.opens_browser = true, .url_stream = stdout});

    runs.may_count = true;
    query.is_for_reading = format == FORMAT_TEXT;
    CLEANUP(report_cleanup) struct report *report = NULL;
    TRY(diff_run(&runs, &query, &report));
    write_report(report, format);
    if (!metric && allowed_percent == INFINITY)
        return NULL;
    return judge(&runs, &query, metric, allowed_percent, status_out);
}

const struct command diff_command = {
    .name = "diff",
    .summary = "Compare two results, or fail a CI job on a slowdown",
    .usage = "[VIEW] BEFORE AFTER   or   [VIEW] --before RESULT... --after RESULT...   [OPTIONS]",
    .description =
        "Shows how each row's time changed, and whether that is more than noise. VIEW is\n"
        "hotspots (the default), top-down, bottom-up, tasks or waits. Functions, lines,\n"
        "modules and threads are matched across rebuilds. The columns are the keys,\n"
        "before_s, after_s, delta_s, significant, growth and error_s.\n",
    .options = {options, query_options},
    .first_word = "[COMPARED_VIEW]",
    .examples =
        "  hotspur diff old.hsp new.hsp\n"
        "  hotspur diff old.hsp new.hsp --group-by function,line\n"
        "  hotspur diff --before old-*.hsp --after new-*.hsp --fail-above 5\n"
        "  hotspur diff old.hsp new.hsp --fail-above 10 --metric task-p99 --filter task=AI\n",
    .can_take_long = true,
    .run = run,
};
