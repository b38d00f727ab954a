/* report.c: -report: chooses the report, opens its results, and delivers the text. */
#include <errno.h>
#include <string.h>

#include "base/os_file.h"
#include "base/same_file.h"
#include "cli/open_results.h"
#include "cli/vtune/actions.h"
#include "cli/vtune/question.h"
#include "cli/vtune/reports.h"
#include "cli/vtune/result_folder.h"
#include "query/events/event_list.h"
#include "query/name_list.h"

typedef struct error *fill_sheet(struct reporter *reporter, const char *grouping,
                                 struct report *sheet);

/* What can be asked of a report, beyond filters. */
enum ability {
    CAN_GROUP = 1 << 0,
    CAN_SORT = 1 << 1,
    CAN_RANK = 1 << 2, /* It is a list, with the largest first. */
    CAN_CUT = 1 << 3,
    CAN_SHOW_SOURCE = 1 << 4,
    LIST = CAN_GROUP | CAN_SORT | CAN_RANK | CAN_CUT | CAN_SHOW_SOURCE,
};

struct form {
    fill_sheet *fill;
    unsigned abilities;
};

static const struct kind {
    const char *name;
    struct form alone, compared;
} kinds[] = {
    {"summary", .alone = {NULL, 0}, {vtune_compare_summary, CAN_CUT}},
    {"hotspots",
     .alone = {vtune_hotspots, LIST},
     {vtune_compare_hotspots, LIST & ~CAN_SHOW_SOURCE}},
    {"top-down",
     .alone = {vtune_top_down, CAN_GROUP | CAN_SORT | CAN_CUT | CAN_SHOW_SOURCE},
     {vtune_compare_top_down, CAN_CUT}},
    {"callstacks", .alone = {vtune_callstacks, CAN_CUT}},
    {"gprof-cc", .alone = {vtune_gprof_cc, CAN_CUT}},
    {"hw-events", .alone = {vtune_hw_events, LIST}},
    {"timeline", .alone = {vtune_timeline, CAN_CUT}},
};

static const char *reporter_grouping(const struct reporter *reporter)
{
    const struct vtune_request *request = reporter->request;
    const char *list = arguments_join(&request->arguments, "group-by", request->arena);
    return list && strcmp(list, "callstack") != 0 ? list : "function";
}

void reporter_take_warnings(struct reporter *reporter, const struct report *from)
{
    VEC_EACH(warning, &from->warnings)
        report_warn(reporter->sheet, "%s", *warning);
}

struct error *reporter_ask(struct reporter *reporter, const struct profile *profile,
                           const struct query *query, struct report **out)
{
    TRY(query_run(profile, query, out));
    reporter_take_warnings(reporter, *out);
    return NULL;
}

static void reporter_release(struct reporter *reporter)
{
    report_destroy(reporter->sheet);
    query_release(&reporter->query);
    runs_release(&reporter->runs);
}

static struct error *find_kind(const char *name, const struct kind **out)
{
    CLEANUP(name_list_release) struct name_list known = name_list_for(name);
    for (*out = kinds; *out < kinds + COUNT_OF(kinds); ++*out) {
        if (strcmp((*out)->name, name) == 0)
            return NULL;
        name_list_add(&known, (*out)->name);
    }
    return name_list_error(&known, "report");
}

static struct error *check_abilities(const struct reporter *reporter, unsigned abilities)
{
    static const struct {
        const char *option;
        enum ability ability;
    } needs[] = {
        {"sort-asc", CAN_SORT}, {"sort-desc", CAN_SORT}, {"cumulative-threshold-percent", CAN_RANK},
        {"limit", CAN_CUT},     {"column", CAN_CUT},
    };
    const struct vtune_request *request = reporter->request;
    if (!(abilities & CAN_GROUP) && strcmp(reporter_grouping(reporter), "function") != 0)
        return error_new(ERROR_USAGE, "this report cannot be grouped; try -report hotspots");
    if (!(abilities & CAN_SHOW_SOURCE) && vtune_value(request, "source-object"))
        return error_new(ERROR_USAGE, "-source-object needs -report hotspots, of one result");
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (vtune_value(request, needs[i].option) && !(abilities & needs[i].ability))
            vtune_warn(request, "-%s is ignored: this report has no use for it.", needs[i].option);
    }
    VTUNE_EACH(given, request, "report-knob") {
        if (strcmp(request->subject, "timeline") != 0 &&
            !text_starts_with(given->value, "show-issues="))
            vtune_warn(request, "-report-knob %s is ignored: this report has no such setting.",
                       given->value);
    }
    return NULL;
}

static struct error *open_result(struct reporter *reporter, const char *name)
{
    const struct vtune_request *request = reporter->request;
    CLEANUP(vtune_words_release) struct vtune_words folders = {0};
    result_folder_expand(name, request->arena, &folders);
    VEC_EACH(folder, &folders.list) {
        vtune_tell(request, "Using result path `%s'",
                   result_folder_absolute(*folder, request->arena));
        TRY(vtune_search(request, *folder));
    }
    struct profile *profile = NULL;
    TRY(open_results((char *const *)folders.list.items, folders.list.count, &profile));
    runs_add(&reporter->runs, reporter->profile ? SIDE_AFTER : SIDE_BEFORE, profile);
    reporter->profile = reporter->profile ? reporter->profile : profile;
    return NULL;
}

static bool asks_for_values(const struct vtune_request *request, const char *option)
{
    return vtune_value(request, option) && strcmp(vtune_value(request, option), "?") == 0;
}

static struct error *write_form(struct reporter *reporter, struct form form, struct text *out)
{
    const struct vtune_request *request = reporter->request;
    if (form.abilities & CAN_SHOW_SOURCE && vtune_value(request, "source-object")) {
        bool sorts = vtune_value(request, "sort-asc") || vtune_value(request, "sort-desc");
        form = (struct form){vtune_source_object, sorts ? LIST : LIST & ~CAN_RANK};
    }
    TRY(check_abilities(reporter, form.abilities));
    if (!form.fill)
        return vtune_summary(reporter, out);
    TRY(form.fill(reporter, reporter_grouping(reporter), reporter->sheet));
    if (asks_for_values(request, "column")) {
        text_append_string(out, "Available values for '-column' option are:\n");
        sheet_append_column_names(reporter->sheet, out);
        return NULL;
    }
    TRY(sheet_choose(request, form.abilities & CAN_RANK, reporter->sheet));
    sheet_write(reporter->sheet, reporter->format, out);
    return NULL;
}

static bool is_input(const struct reporter *reporter, const struct os_file_info *file)
{
    VEC_EACH(run, &reporter->runs.list) {
        size_t count = 0;
        const struct profile_part *parts = profile_parts(run->profile, &count);
        for (size_t i = 0; i < count; i++) {
            if (same_file_is_at(file, parts[i].path))
                return true;
        }
    }
    return false;
}

static struct error *write_to_device(const char *path, const struct text *text)
{
    FILE *device = fopen(path, "wb");
    bool is_written = device && fwrite(text_string(text), 1, text->length, device) == text->length;
    if ((device && fclose(device) != 0) || !is_written)
        return error_from_errno(errno, "cannot write %s", path);
    return NULL;
}

static struct error *deliver(const struct reporter *reporter, const struct text *text)
{
    const char *path = vtune_value(reporter->request, "report-output");
    if (!path || strcmp(path, "/dev/stdout") == 0) {
        fwrite(text_string(text), 1, text->length, stdout);
        return NULL;
    }
    struct os_file_info old;
    bool replaces = os_file_info(path, &old);
    if (replaces && !old.is_regular)
        return write_to_device(path, text);
    if (text_ends_with(path, ".hsp") || (replaces && is_input(reporter, &old)))
        return error_new(ERROR_USAGE, "%s is a result's name; choose another for the report", path);
    CLEANUP(os_output_cleanup) struct os_output *output = NULL;
    TRY(os_output_create_draft(path, &output));
    TRY(os_output_write(output, text_string(text), text->length));
    return os_output_publish(output);
}

static struct error *report(const struct vtune_request *request, const struct kind *kind,
                            const struct vtune_words *results)
{
    CLEANUP(reporter_release) struct reporter reporter = {request, .sheet = report_create()};
    CLEANUP(text_release) struct text text = {0};
    bool compares = results->list.count > 1;
    if (results->list.count > SIDE_COUNT || (compares && !kind->compared.fill))
        return error_new(ERROR_USAGE, "summary, hotspots and top-down compare two results, and no "
                                      "more; 'hotspur report' adds several up");
    TRY(sheet_format_read(request, &reporter.format));
    TRY(question_read(request, &reporter.query));
    VEC_EACH(name, &results->list)
        TRY(open_result(&reporter, *name));
    struct event_list events = event_list_of(reporter.profile, request->arena);
    reporter.lacks_clock = events.count && !events.has_time;
    if (reporter.lacks_clock && kind->alone.fill != vtune_hw_events)
        vtune_warn(request, "No clock was sampled, so there is no CPU Time; the reports hotspots "
                            "and hw-events show the events' counts.");
    TRY(write_form(&reporter, compares ? kind->compared : kind->alone, &text));
    TRY(deliver(&reporter, &text));
    VEC_EACH(warning, &reporter.sheet->warnings)
        vtune_warn(request, "%s", *warning);
    return NULL;
}

struct error *vtune_report(const struct vtune_request *request)
{
    const struct kind *kind = NULL;
    TRY(find_kind(request->subject, &kind));
    if (asks_for_values(request, "group-by") || asks_for_values(request, "filter")) {
        CLEANUP(text_release) struct text names = {0};
        vtune_grouping_append_names(&names);
        printf("Available values for '-group-by' and '-filter' options are:\n%s", names.data);
        return NULL;
    }
    CLEANUP(vtune_words_release) struct vtune_words results = {0};
    TRY(result_folder_names(request, &results));
    return report(request, kind, &results);
}

struct error *vtune_check_summary(const struct vtune_request *request)
{
    CLEANUP(query_release) struct query query = {0};
    TRY(sheet_format_read(request, &(struct sheet_format){0}));
    return question_read(request, &query);
}

struct error *vtune_summarise(const struct vtune_request *request, const char *result)
{
    if (vtune_value(request, "no-summary")) {
        vtune_tell(request, "Using result path `%s'", result);
        return vtune_search(request, result);
    }
    CLEANUP(vtune_words_release) struct vtune_words results = {0};
    VEC_PUSH(&results.list, result);
    return report(request, kinds, &results);
}
