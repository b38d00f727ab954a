#include "cli/vtune/options.h"

#include <string.h>

#include "base/spelling.h"

enum {
    RESOLVING = VTUNE_COLLECT | VTUNE_REPORT | VTUNE_FINALIZE | VTUNE_IMPORT,
    ALWAYS = 0xff,
};

static const char no_effect[] = "hotspur has no such setting, and needs none";
static const char finalizes[] = "a result always gets its symbols at once";
static const char local_only[] = "hotspur records only CPUs of this machine; run it on the target";
static const char all_children[] = "every child process is recorded; choose among them with "
                                   "-filter process=NAME";

static const struct vtune_option options[] = {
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
     TRANSLATED},
    {{"user-data-dir", 0, "DIR", "Where results are, instead of this folder"}, ALWAYS, TRANSLATED},
    {{"quiet", 'q', NULL, "Show only warnings and errors on standard error"}, ALWAYS, TRANSLATED},
    {{"search-dir", 0, "DIR", "Look for binaries and debug files here"}, RESOLVING, TRANSLATED},
    {{"source-search-dir", 0, "DIR", "Look for source files here"}, RESOLVING, TRANSLATED},

    {{"knob", 'k', "NAME=V", "sampling-interval=MS, event-config=LIST and others"},
     VTUNE_COLLECT,
     TRANSLATED},
    {{"start-paused", 0, NULL, "Wait for __itt_resume or -command resume"},
     VTUNE_COLLECT,
     TRANSLATED},
    {{"resume-after", 0, "S", "Record nothing for this long at first"}, VTUNE_COLLECT, TRANSLATED},
    {{"duration", 'd', "S", "Stop after recording for this long"}, VTUNE_COLLECT, TRANSLATED},
    {{"ring-buffer", 0, "S", "Keep only the final seconds (0: all)"}, ALWAYS, TRANSLATED},
    {{"data-limit", 0, "MB", "Stop recording at this size (default, and 0: none)"},
     ALWAYS,
     TRANSLATED},
    {{"target-pid", 0, "PID", "Attach to a running process"}, VTUNE_COLLECT, TRANSLATED},
    {{"target-process", 0, "NAME", "The same, by its name"}, VTUNE_COLLECT, TRANSLATED},
    {{"analyze-system", 0, NULL, "Record every process"}, VTUNE_COLLECT, TRANSLATED},
    {{"app-working-dir", 0, "DIR", "Run the command there"}, VTUNE_COLLECT, TRANSLATED},
    {{"return-app-exitcode", 0, NULL, "Exit with the command's status"}, VTUNE_COLLECT, TRANSLATED},
    {{"no-summary", 0, NULL, "Show no summary afterwards"},
     VTUNE_COLLECT | VTUNE_IMPORT,
     TRANSLATED},
    /* These ask for what happens anyway. */
    {{"summary", 0, NULL, NULL}, VTUNE_COLLECT | VTUNE_IMPORT, TRANSLATED},
    {{"follow-child", 0, NULL, NULL}, VTUNE_COLLECT, TRANSLATED},
    {{"auto-finalize", 0, NULL, NULL}, VTUNE_COLLECT, TRANSLATED},
    {{"trace-mpi", 0, NULL, NULL}, VTUNE_COLLECT, TRANSLATED},
    {{"no-analyze-system", 0, NULL, NULL}, VTUNE_COLLECT, TRANSLATED},
    {{"no-allow-multiple-runs", 0, NULL, NULL}, VTUNE_COLLECT, TRANSLATED},

    {{"group-by", 0, "LIST", "One row for each value of these; ? lists them"},
     VTUNE_REPORT,
     TRANSLATED},
    {{"filter", 0, "COLUMN=V", "Keep what matches; != drops it"}, VTUNE_REPORT, TRANSLATED},
    {{"time-filter", 0, "FROM:TO", "Keep these seconds of the run"}, VTUNE_REPORT, TRANSLATED},
    {{"column", 0, "LIST", "Show the columns with these in their names"}, VTUNE_REPORT, TRANSLATED},
    {{"sort-asc", 's', "LIST", "Order by these columns, rising"}, VTUNE_REPORT, TRANSLATED},
    {{"sort-desc", 'S', "LIST", "The same, falling"}, VTUNE_REPORT, TRANSLATED},
    {{"limit", 0, "N", "Show the first N rows"}, VTUNE_REPORT, TRANSLATED},
    {{"cumulative-threshold-percent", 0, "P", "Show the first rows, up to P% of the time"},
     VTUNE_REPORT,
     TRANSLATED},
    {{"source-object", 0, "function=F", "Its lines; with -group-by address, its instructions"},
     VTUNE_REPORT,
     TRANSLATED},
    {{"call-stack-mode", 0, "MODE", "all, user-only or user-plus-one (default)"},
     RESOLVING,
     TRANSLATED},
    {{"inline-mode", 0, "on|off", "Show inlined functions (default: on)"}, RESOLVING, TRANSLATED},
    {{"format", 0, "text|csv", "Text is the default"}, RESOLVING, TRANSLATED},
    {{"csv-delimiter", 0, "D", "comma, semicolon, colon, tab (default) or any text"},
     RESOLVING,
     TRANSLATED},
    {{"report-output", 0, "FILE", "Write the report there"}, RESOLVING, TRANSLATED},
    {{"report-knob", 0, "NAME=V", "bin-count=N, for the timeline"}, RESOLVING, TRANSLATED},

    {{"verbose", 'v', NULL, no_effect}, ALWAYS, IGNORED},
    {{"log-to-stdout", 0, NULL, no_effect}, ALWAYS, IGNORED},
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

struct error *vtune_options_find(const struct vtune_request *request, const char *typed,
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

bool vtune_options_is_default(const struct argument *given)
{
    static const char *const defaults[][2] = {
        {"loop-mode", "function-only"},
        {"show-as", "values"},
        {"cpu-mask", "all"},
        {"target-system", "local"},
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        if (strcmp(given->option->name, defaults[i][0]) == 0)
            return strcmp(given->value, defaults[i][1]) == 0;
    }
    return false;
}

void vtune_options_write(const struct help_writer *out)
{
    EACH_OPTION(option) {
        if (option->spec.help && option->treatment <= IS_ACTION)
            out->option(&option->spec, "-");
    }
}
