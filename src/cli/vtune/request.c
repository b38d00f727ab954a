#include "cli/vtune/request.h"

#include <string.h>

#include "base/spelling.h"
#include "base/text.h"
#include "render/display.h"

enum treatment {
    TRANSLATED,
    IS_ACTION,
    IGNORED, /* With a warning. The help says why. */
    REFUSED, /* Likewise. */
};

enum {
    RESOLVING = VTUNE_COLLECT | VTUNE_REPORT | VTUNE_FINALIZE | VTUNE_IMPORT,
    ALWAYS = 0xff,
};

static const char no_effect[] = "hotspur has no such setting, and needs none";
static const char finalizes[] = "a result always gets its symbols at once";
static const char local_only[] = "hotspur records only CPUs of this machine; run it on the target";
static const char all_children[] = "every child process is recorded; choose among them with "
                                   "-filter process=NAME";

static const struct vtune_option {
    struct option_spec spec;
    unsigned actions;
    enum treatment treatment;
} options[] = {
    {{"collect", 'c', "TYPE", "Record: hotspots, threading, memory-access or uarch-exploration"},
     VTUNE_COLLECT,
     IS_ACTION},
    {{"collect-with", 0, "TYPE", "Record with runsa or runss"}, VTUNE_COLLECT, IS_ACTION},
    {{"report", 'R', "NAME",
      "Show summary, hotspots, top-down, callstacks, gprof-cc, hw-events or timeline"},
     VTUNE_REPORT,
     IS_ACTION},
    {{"command", 'C', "NAME", "Tell a recording to mark, pause, resume, status, stop or detach"},
     VTUNE_COMMAND,
     IS_ACTION},
    {{"finalize", 'I', NULL, "Look again for symbols and sources"}, VTUNE_FINALIZE, IS_ACTION},
    {{"import", 0, "FILE", "Make a result from a perf.data"}, VTUNE_IMPORT, IS_ACTION},
    {{"help", 'h', NULL, "Show this help"}, VTUNE_HELP, IS_ACTION},
    {{"version", 'V', NULL, "Show the version"}, VTUNE_VERSION, IS_ACTION},

    {{"result-dir", 'r', "DIR", "The result (default: r@@@{at}). A report compares two"},
     ALWAYS,
     0},
    {{"user-data-dir", 0, "DIR", "Where results are, instead of this folder"}, ALWAYS, 0},
    {{"quiet", 'q', NULL, "Show only warnings and errors on standard error"}, ALWAYS, 0},
    {{"search-dir", 0, "DIR", "Look for binaries and debug files here"}, RESOLVING, 0},
    {{"source-search-dir", 0, "DIR", "Look for source files here"}, RESOLVING, 0},

    {{"knob", 'k', "NAME=V", "sampling-interval=MS, event-config=LIST and others"},
     VTUNE_COLLECT,
     0},
    {{"start-paused", 0, NULL, "Wait for __itt_resume or -command resume"}, VTUNE_COLLECT, 0},
    {{"resume-after", 0, "S", "Record nothing for this long at first"}, VTUNE_COLLECT, 0},
    {{"duration", 'd', "S", "Stop after recording for this long"}, VTUNE_COLLECT, 0},
    {{"target-pid", 0, "PID", "Attach to a running process"}, VTUNE_COLLECT, 0},
    {{"target-process", 0, "NAME", "The same, by its name"}, VTUNE_COLLECT, 0},
    {{"analyze-system", 0, NULL, "Record every process"}, VTUNE_COLLECT, 0},
    {{"app-working-dir", 0, "DIR", "Run the command there"}, VTUNE_COLLECT, 0},
    {{"return-app-exitcode", 0, NULL, "Exit with the command's status"}, VTUNE_COLLECT, 0},
    {{"no-summary", 0, NULL, "Show no summary afterwards"}, VTUNE_COLLECT | VTUNE_IMPORT, 0},
    /* These ask for what happens anyway. */
    {{"summary", 0, NULL, NULL}, VTUNE_COLLECT | VTUNE_IMPORT, 0},
    {{"follow-child", 0, NULL, NULL}, VTUNE_COLLECT, 0},
    {{"auto-finalize", 0, NULL, NULL}, VTUNE_COLLECT, 0},
    {{"trace-mpi", 0, NULL, NULL}, VTUNE_COLLECT, 0},
    {{"no-analyze-system", 0, NULL, NULL}, VTUNE_COLLECT, 0},
    {{"no-allow-multiple-runs", 0, NULL, NULL}, VTUNE_COLLECT, 0},

    {{"group-by", 0, "LIST", "One row for each value of these; ? lists them"}, VTUNE_REPORT, 0},
    {{"filter", 0, "COLUMN=V", "Keep what matches; != drops it"}, VTUNE_REPORT, 0},
    {{"time-filter", 0, "FROM:TO", "Keep these seconds of the run"}, VTUNE_REPORT, 0},
    {{"column", 0, "LIST", "Show the columns with these in their names"}, VTUNE_REPORT, 0},
    {{"sort-asc", 's', "LIST", "Order by these columns, rising"}, VTUNE_REPORT, 0},
    {{"sort-desc", 'S', "LIST", "The same, falling"}, VTUNE_REPORT, 0},
    {{"limit", 0, "N", "Show the first N rows"}, VTUNE_REPORT, 0},
    {{"cumulative-threshold-percent", 0, "P", "Show the first rows, up to P% of the time"},
     VTUNE_REPORT,
     0},
    {{"source-object", 0, "function=F", "Its lines; with -group-by address, its instructions"},
     VTUNE_REPORT,
     0},
    {{"call-stack-mode", 0, "MODE", "all, user-only or user-plus-one (default)"}, RESOLVING, 0},
    {{"inline-mode", 0, "on|off", "Show inlined functions (default: on)"}, RESOLVING, 0},
    {{"format", 0, "text|csv", "Text is the default"}, RESOLVING, 0},
    {{"csv-delimiter", 0, "D", "comma, semicolon, colon, tab (default) or any text"}, RESOLVING, 0},
    {{"report-output", 0, "FILE", "Write the report there"}, RESOLVING, 0},
    {{"report-knob", 0, "NAME=V", "bin-count=N, for the timeline"}, RESOLVING, 0},

    {{"verbose", 'v', NULL, no_effect}, ALWAYS, IGNORED},
    {{"log-to-stdout", 0, NULL, no_effect}, ALWAYS, IGNORED},
    {{"data-limit", 0, "MB", "the result is not limited, and stays small"}, ALWAYS, IGNORED},
    {{"discard-raw-data", 0, NULL, no_effect}, ALWAYS, IGNORED},
    {{"no-discard-raw-data", 0, NULL, no_effect}, ALWAYS, IGNORED},
    {{"finalization-mode", 0, "MODE", finalizes}, ALWAYS, IGNORED},
    {{"no-auto-finalize", 0, NULL, finalizes}, ALWAYS, IGNORED},
    {{"allow-multiple-runs", 0, NULL, "the command runs once"}, ALWAYS, IGNORED},
    {{"target-duration-type", 0, "TYPE", "set the rate with -knob sampling-interval=MS"},
     ALWAYS,
     IGNORED},
    {{"target-tmp-dir", 0, "DIR", no_effect}, ALWAYS, IGNORED},
    {{"mrte-mode", 0, "MODE", "code that a JIT announces is always named"}, ALWAYS, IGNORED},
    {{"run-pass-thru", 0, "OPTIONS", no_effect}, ALWAYS, IGNORED},
    {{"no-trace-mpi", 0, NULL, "ranks are always told apart"}, ALWAYS, IGNORED},
    {{"no-unplugged-mode", 0, NULL, no_effect}, ALWAYS, IGNORED},
    {{"report-width", 0, "N", "lines are never cut"}, ALWAYS, IGNORED},

    {{"no-follow-child", 0, NULL, all_children}, ALWAYS, REFUSED},
    {{"strategy", 0, "RULES", all_children}, ALWAYS, REFUSED},
    {{"cpu-mask", 0, "LIST", "every CPU is recorded; choose among them with -filter cpuid=N"},
     ALWAYS,
     REFUSED},
    {{"ring-buffer", 0, "S", "record it all, and choose a part with -time-filter"},
     ALWAYS,
     REFUSED},
    {{"loop-mode", 0, "MODE", "loops are no frames here; try 'hotspur report loops'"},
     ALWAYS,
     REFUSED},
    {{"show-as", 0, "UNIT", "'hotspur report hotspots' has samples and percentages"},
     ALWAYS,
     REFUSED},
    {{"custom-collector", 0, "COMMAND", "run that command beside the recording"}, ALWAYS, REFUSED},
    {{"option-file", 0, "FILE", "put its options on the command line"}, ALWAYS, REFUSED},
    {{"archive", 0, NULL, "a result holds its code and sources already; copy the folder"},
     ALWAYS,
     REFUSED},
    {{"target-system", 0, "SYSTEM", local_only}, ALWAYS, REFUSED},
    {{"target-install-dir", 0, "DIR", local_only}, ALWAYS, REFUSED},
    {{"target-gpu", 0, "GPU", local_only}, ALWAYS, REFUSED},
    {{"analyze-kvm-guest", 0, NULL, local_only}, ALWAYS, REFUSED},
    {{"kvm-guest-kallsyms", 0, "FILE", local_only}, ALWAYS, REFUSED},
    {{"kvm-guest-modules", 0, "FILE", local_only}, ALWAYS, REFUSED},
};

#define EACH_OPTION(option)                                                                     \
    for (const struct vtune_option *(option) = options; (option) < options + COUNT_OF(options); \
         (option)++)

/* A better fit hides the worse ones. */
enum fit {
    FIT_NONE,
    FIT_FIRST_WORDS,
    FIT_EVERY_WORD,
    FIT_EXACT,
};

/* Each word of a name may be cut short: -report-out, -res-d. */
static enum fit fit_of(const char *typed, const struct option_spec *spec)
{
    const char *name = spec->name;
    if (strcmp(typed, name) == 0 || (*typed && *typed == spec->letter && !typed[1]))
        return FIT_EXACT;
    for (;; typed++, name++) {
        size_t length = strcspn(typed, "-");
        if (length == 0 || strncmp(typed, name, length) != 0)
            return FIT_NONE;
        typed += length;
        name += strcspn(name, "-");
        if (!*typed)
            return *name ? FIT_FIRST_WORDS : FIT_EVERY_WORD;
        if (!*name)
            return FIT_NONE;
    }
}

static struct error *unknown_option(const struct vtune_request *request, const char *typed)
{
    struct spelling spelling = spelling_for(typed);
    EACH_OPTION(option)
        spelling_consider(&spelling, option->spec.name);
    if (spelling.nearest)
        return error_new(ERROR_USAGE, "unknown option -%s; did you mean -%s?", typed,
                         spelling.nearest);
    return error_new(ERROR_USAGE, "unknown option -%s; '%s -help' lists the options", typed,
                     request->program);
}

static struct error *find_option(const struct vtune_request *request, const char *typed,
                                 const struct vtune_option **out)
{
    enum fit best = FIT_NONE;
    const char *rivals = NULL;
    EACH_OPTION(option) {
        enum fit fit = fit_of(typed, &option->spec);
        if (fit > best) {
            best = fit;
            *out = option;
            rivals = NULL;
        } else if (fit && fit == best) {
            rivals = arena_printf(request->arena, "%s or -%s", rivals ? rivals : (*out)->spec.name,
                                  option->spec.name);
        }
    }
    if (rivals)
        return error_new(ERROR_USAGE, "-%s could be -%s; spell it out", typed, rivals);
    return best ? NULL : unknown_option(request, typed);
}

static struct error *take_action(struct vtune_request *request, const struct vtune_option *option,
                                 const char *value)
{
    if (request->action && option->actions != VTUNE_HELP)
        return error_new(ERROR_USAGE, "-%s is a second action; give each a command of its own",
                         option->spec.name);
    request->action = option->actions;
    request->subject = value;
    return NULL;
}

/* One dash or two, and the value after a sign or in the next word. */
static struct error *parse_option(struct vtune_request *request, char ***argv)
{
    const char *typed = **argv + ((**argv)[1] == '-' ? 2 : 1), *value = NULL;
    const struct vtune_option *option = NULL;
    vtune_split_setting(typed, request->arena, &typed, &value);
    TRY(find_option(request, typed, &option));
    const struct option_spec *spec = &option->spec;
    if (value && !spec->value_name)
        return error_new(ERROR_USAGE, "-%s takes no value", spec->name);
    if (!value)
        value = spec->value_name ? *++*argv : "";
    if (!value)
        return error_new(ERROR_USAGE, "-%s needs a value: -%s %s", spec->name, spec->name,
                         spec->value_name);
    VEC_PUSH(&request->arguments.options, (struct argument){.option = spec, .value = value});
    return option->treatment == IS_ACTION ? take_action(request, option, value) : NULL;
}

/* Some values of a refused option ask for nothing special. */
static bool is_default(const struct argument *given)
{
    static const char *const defaults[][2] = {
        {"loop-mode", "function-only"}, {"show-as", "values"}, {"cpu-mask", "all"},
        {"target-system", "local"},     {"ring-buffer", "0"},
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        if (strcmp(given->option->name, defaults[i][0]) == 0)
            return strcmp(given->value, defaults[i][1]) == 0;
    }
    return false;
}

static struct error *check_options(const struct vtune_request *request)
{
    VEC_EACH(given, &request->arguments.options) {
        const struct vtune_option *option = (const struct vtune_option *)given->option;
        const char *name = option->spec.name;
        if (!(option->actions & request->action))
            return error_new(ERROR_USAGE, "-%s does not apply to this action; leave it out", name);
        if (option->treatment == REFUSED && !is_default(given))
            return error_new(ERROR_USAGE, "-%s is not supported: %s", name, option->spec.help);
        if (option->treatment == IGNORED)
            vtune_warn(request, "-%s is ignored: %s.", name, option->spec.help);
    }
    return NULL;
}

struct error *vtune_request_parse(struct vtune_request *request, char **argv)
{
    for (bool options_ended = false; *argv && request->action != VTUNE_HELP; argv++) {
        if (options_ended || (*argv)[0] != '-' || (*argv)[1] == '\0') {
            VEC_PUSH(&request->arguments.words, *argv);
            options_ended |= request->action == VTUNE_COLLECT;
        } else if (strcmp(*argv, "--") == 0) {
            options_ended = true;
        } else {
            TRY(parse_option(request, &argv));
        }
    }
    if (!request->action)
        return error_new(ERROR_USAGE,
                         "name an action: -collect, -report, -command, -finalize or -import; "
                         "'%s -help' explains them",
                         request->program);
    return request->action == VTUNE_HELP ? NULL : check_options(request);
}

void vtune_request_release(struct vtune_request *request)
{
    arguments_release(&request->arguments);
}

void vtune_request_print_options(FILE *out)
{
    EACH_OPTION(option) {
        if (option->spec.help && option->treatment <= IS_ACTION)
            command_print_option(&option->spec, "-", out);
    }
}

void vtune_words_split(struct vtune_words *words, const char *list, struct arena *arena)
{
    while (list && *(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ",");
        VEC_PUSH(&words->list, arena_copy(arena, list, length));
        list += length;
    }
}

void vtune_words_release(struct vtune_words *words)
{
    vec_release(&words->list);
}

bool vtune_split_setting(const char *setting, struct arena *arena, const char **name_out,
                         const char **value_out)
{
    const char *sign = strchr(setting, '=');
    if (sign) {
        *name_out = arena_copy(arena, setting, (size_t)(sign - setting));
        *value_out = sign + 1;
    }
    return sign;
}

static void say(const struct vtune_request *request, const char *label, const char *format,
                va_list arguments)
{
    CLEANUP(text_release) struct text line = {0};
    CLEANUP(text_release) struct text harmless = {0};
    text_vprintf(&line, format, arguments);
    display_append_harmless(&harmless, text_string(&line), "");
    fflush(stdout);
    fprintf(stderr, "%s: %s%s\n", request->program, label, text_string(&harmless));
}

void vtune_tell(const struct vtune_request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!vtune_value(request, "quiet"))
        say(request, "", format, arguments);
    va_end(arguments);
}

void vtune_warn(const struct vtune_request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(request, "Warning: ", format, arguments);
    va_end(arguments);
}

struct error *vtune_run(const struct command *command, struct vtune_words *words, int *status_out)
{
    CLEANUP(arguments_release) struct arguments arguments = {0};
    VEC_PUSH(&words->list, NULL);
    TRY(command_parse(command, (char **)words->list.items, &arguments));
    return command->run(&arguments, status_out);
}
