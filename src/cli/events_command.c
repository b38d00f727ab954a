/* events_command.c: `hotspur events`. */
#include <inttypes.h>

#include "capture/counters/catalog.h"
#include "cli/commands.h"
#include "cli/query_arguments.h"
#include "cli/write_report.h"

static const struct option_spec options[] = {
    {"event", 'e', "LIST", "Show the counters that 'record -e LIST' asks the kernel for"},
    {"analysis", 0, "uarch", "Show those of 'record --analysis uarch'"},
    {"no-probe", 0, NULL, "With those: do not ask the kernel what it grants"},
    {"format", 0, REPORT_FORMATS, "Text for people (default), CSV or JSON"},
    {0},
};

static const struct column entry_columns[] = {
    {"event", "Event", STYLE_FUNCTION, 0, NULL},
    {"source", "Source", STYLE_TEXT, 0, NULL},
    {"description", "Description", STYLE_CODE, 0, NULL},
    {0},
};

static const struct column counter_columns[] = {
    {"event", "Event", STYLE_FUNCTION, 0, NULL},
    {"group", "Group", STYLE_NUMBER, 0, NULL},
    {"type", "Type", STYLE_NUMBER, 0, NULL},
    {"config", "Config", STYLE_NUMBER, 0, NULL},
    {"config1", "Config1", STYLE_NUMBER, COLUMN_OPTIONAL, NULL},
    {"cpus", "CPUs", STYLE_TEXT, COLUMN_OPTIONAL, NULL},
    {"slots", "Slots", STYLE_NUMBER, COLUMN_OPTIONAL | COLUMN_BLANK_ZERO, NULL},
    {"precision", "Precision", STYLE_TEXT, 0, NULL},
    {"sampling", "Sampling", STYLE_TEXT, 0, NULL},
    {0},
};

struct search {
    const struct arguments *arguments;
    struct report *report;
};

static void add_entry(void *context, const struct catalog_entry *entry)
{
    const struct search *search = context;
    const char *texts[] = {entry->name, entry->source, entry->help ? entry->help : ""};
    VEC_EACH(word, &search->arguments->words) {
        if (!text_contains_ignoring_case(texts[0], *word) &&
            !text_contains_ignoring_case(texts[2], *word))
            return;
    }
    struct cell *cells = report_add_row(search->report)->cells;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cells[i] = cell_text(arena_copy_string(&search->report->arena, texts[i]));
}

static void list_entries(const struct arguments *arguments, struct report *report)
{
    report_add_columns(report, entry_columns);
    CLEANUP(error_cleanup)
    struct error *lack = catalog_list(add_entry, &(struct search){arguments, report});
    if (lack)
        report_warn(report, "The list is short: %s.", error_message(lack));
}

static const char *describe_sampling(const struct counter *counter, struct arena *arena)
{
    if (!counter_is_sampled(counter))
        return counter->role == COUNTER_READ ? "read" : "none";
    return counter->period ? arena_printf(arena, "every %" PRIu64, counter->period)
                           : arena_printf(arena, "%" PRIu32 " Hz", counter->frequency_hz);
}

static void add_counter(const struct counter *counter, int64_t group, struct report *report)
{
    struct arena *arena = &report->arena;
    struct cell *cell = report_add_row(report)->cells;
    *cell++ = cell_text(arena_copy_string(arena, counter->name));
    *cell++ = cell_integer(group);
    *cell++ = cell_integer(counter->type);
    *cell++ = cell_text(arena_printf(arena, "0x%" PRIx64, counter->config[0]));
    *cell++ =
        cell_text(counter->config[1] ? arena_printf(arena, "0x%" PRIx64, counter->config[1]) : "");
    *cell++ = cell_text(
        counter->pmu && counter->pmu->cpus ? arena_copy_string(arena, counter->pmu->cpus) : "");
    *cell++ = cell_integer(counter->slot_count);
    *cell++ = cell_text(counter_is_precise(counter) ? "precise" : "skidding");
    *cell = cell_text(describe_sampling(counter, arena));
}

static struct error *list_counters(const struct arguments *arguments, struct report *report)
{
    const char *analysis = arguments_value(arguments, "analysis");
    unsigned unused = 0;
    if (analysis)
        TRY(option_parse_choice("analysis", analysis, "uarch", &unused));
    if (arguments->words.count)
        return error_new(ERROR_USAGE, "give either words to search for, or -e and --analysis");
    const struct collector_options asked = {.frequency_hz = COLLECTOR_USUAL_FREQUENCY_HZ,
                                            .analyses = analysis ? ANALYSIS_UARCH : 0,
                                            .events =
                                                arguments_join(arguments, "event", &report->arena)};
    CLEANUP(counter_plan_release) struct counter_plan plan = {0};
    TRY(catalog_plan(&asked, !arguments_value(arguments, "no-probe"), &plan));
    report_add_columns(report, counter_columns);
    int64_t group = 0;
    VEC_EACH(counter, &plan.counters)
        add_counter(counter, group += !counter->follows, report);
    VEC_EACH(note, &plan.notes)
        report_warn(report, "%s", *note);
    return NULL;
}

static struct error *run(const struct arguments *arguments, int *status_out)
{
    (void)status_out;
    enum format format = FORMAT_TEXT;
    TRY(query_arguments_format(arguments, &format));
    CLEANUP(report_cleanup) struct report *report = report_create();
    report->shows_every_row = true;
    if (arguments_value(arguments, "event") || arguments_value(arguments, "analysis"))
        TRY(list_counters(arguments, report));
    else
        list_entries(arguments, report);
    write_report(report, format);
    return NULL;
}

const struct command events_command = {
    .name = "events",
    .summary = "List the events that 'record -e' can sample on this machine",
    .usage = "[WORD...] [OPTIONS]",
    .description = "Lists the events whose names or descriptions hold every WORD. With -e or\n"
                   "--analysis it shows how those would be counted, and records nothing.\n",
    .options = {options},
    .first_word = "WORD",
    .later_words = "WORD",
    .examples = "  hotspur events\n"
                "  hotspur events store forward\n"
                "  hotspur events -e '{cycles,instructions},r01cb'\n"
                "  hotspur events --analysis uarch\n",
    .run = run,
};
