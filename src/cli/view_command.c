/* view_command.c: `hotspur view`. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/open_results.h"
#include "cli/query_arguments.h"
#include "cli/serve.h"

static const struct option_spec options[] = {
    {"port", 0, "N", "Listen on this port of 127.0.0.1 (default: any that is free)"},
    {"no-open", 0, NULL, "Print the URL, and start no browser"},
    {"before", 0, "RESULT", "Compare with this earlier run; repeat it for several"},
    {"classes", 0, "FILE", "Read more rules for spin and overhead time, as report does"},
    {"user-code", 0, "MODULE", "Count this module or folder as user code, as report does"},
    {"system-code", 0, "MODULE", "Count it as system code"},
    {0},
};

static struct error *compare(const struct arguments *arguments, struct serve_options serving)
{
    CLEANUP(runs_release) struct runs runs = {0};
    VEC_EACH(argument, &arguments->options) {
        if (strcmp(argument->option->name, "before") == 0)
            TRY(open_run(argument->value, SIDE_BEFORE, &runs));
    }
    struct profile *after = NULL;
    TRY(open_results(arguments->words.items, arguments->words.count, &after));
    runs_add(&runs, SIDE_AFTER, after);
    return serve_comparison(&runs, serving);
}

static struct error *run(const struct arguments *arguments, int *status_out)
{
    (void)status_out;
    uint64_t port = 0;
    const char *typed_port = arguments_value(arguments, "port");
    if (typed_port)
        TRY(option_parse_count("port", typed_port, 0, UINT16_MAX, &port));
    static struct query standing; /* Queries may still be running while the process ends. */
    TRY(query_arguments_apply(arguments, &standing));
    struct serve_options serving = {
        .port = (uint16_t)port,
        .opens_browser = !arguments_value(arguments, "no-open"),
        .url_stream = stdout,
        .rules = &standing.rules,
    };
    if (arguments_value(arguments, "before"))
        return compare(arguments, serving);
    return serve_results(arguments->words.items, arguments->words.count, serving);
}

const struct command view_command = {
    .name = "view",
    .summary = "Explore a result in the browser",
    .usage = "[RESULT...] [OPTIONS]",
    .description =
        "Serves a result to this machine alone, prints its URL and opens it in the\n"
        "browser that BROWSER names, or else the desktop's. RESULT defaults to the newest\n"
        "in this folder. Whoever has the URL can read the result. Ctrl-C stops.\n",
    .options = {options},
    .examples = "  hotspur view\n"
                "  hotspur view game.hsp\n"
                "  hotspur view new.hsp --before old.hsp\n"
                "  hotspur view --port 8080 --no-open\n",
    .can_take_long = true,
    .run = run,
};
