/* subject.c: see subject.h. */
#include "query/code/subject.h"

#include "base/interner.h"
#include "base/shell_word.h"

/* clang 14 names a region after no function, so it is known by the line that starts it. */
static bool starts_at_own_line(const struct subject *subject, const struct function_row *region)
{
    const struct profile *profile = subject->selection.profile;
    const struct location_row *locations = profile_rows(profile, TABLE_LOCATIONS);
    for (size_t id = profile_count(profile, TABLE_LOCATIONS); id > 0 && region->line; id--) {
        if (subject->set.functions[locations[id].function] && locations[id].file == region->file &&
            locations[id].line == region->line)
            return true;
    }
    return false;
}

static bool is_own_region(const struct subject *subject, const struct function_row *function)
{
    if (text_starts_with(function->name, ".omp_outlined."))
        return starts_at_own_line(subject, function);
    if (!text_starts_with(function->name, subject->set.name))
        return false;
    const char *suffix = function->name + strlen(subject->set.name);
    return text_starts_with(suffix, "._omp_fn.") || text_starts_with(suffix, ".omp_outlined");
}

/* The compiler makes a function of each OpenMP region. Without those, the lines that do the work
 * would seem to take no time. */
static void add_regions(struct subject *subject, struct report *report)
{
    const struct profile *profile = subject->selection.profile;
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    bool has_any = false;
    for (size_t id = 1; id <= profile_count(profile, TABLE_FUNCTIONS); id++) {
        if (!subject->set.functions[id] && is_own_region(subject, &functions[id]))
            subject->set.functions[id] = has_any = true;
    }
    if (has_any)
        report_note(report, "The OpenMP regions of %s are included, with the time of all threads.",
                    subject->set.name);
}

static struct error *find(struct subject *subject, const char *typed, struct report *report)
{
    const struct profile *profile = subject->selection.profile;
    TRY(function_set_find(profile, typed, &report->arena, &subject->set));
    add_regions(subject, report);
    const struct location_row *locations = profile_rows(profile, TABLE_LOCATIONS);
    size_t count = profile_count(profile, TABLE_LOCATIONS);
    subject->is_inside = ARENA_ARRAY(&report->arena, bool, count + 1);
    for (size_t id = 1; id <= count; id++)
        subject->is_inside[id] = subject->is_inside[locations[id].caller] ||
                                 subject->set.functions[locations[id].function];
    return NULL;
}

struct error *subject_select(const struct profile *profile, const struct query *query,
                             struct report *report, struct subject *out)
{
    out->query = *query;
    out->query.function = NULL;
    TRY(selection_make(profile, &out->query, NULL, report, &out->selection));
    return query->function ? find(out, query->function, report) : NULL;
}

/* NULL if no sample lies in a function. */
static const char *hottest_name(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    CLEANUP(interner_release) struct interner names = {0};
    CLEANUP(vec_release) VEC(uint64_t) times_ns = {0};
    const char *hottest = NULL;
    uint64_t most_ns = 0;
    VEC_EACH(bundle, &selection->bundles) {
        struct frame frame =
            frame_at(profile, bundle_site(profile, bundle), !selection->query->folds_inlines);
        if (!frame.function)
            continue;
        size_t id = interner_add_string(&names, functions[frame.function].name);
        VEC_EXTEND(&times_ns, id + 1);
        times_ns.items[id] += bundle->time_ns;
        if (times_ns.items[id] > most_ns) {
            most_ns = times_ns.items[id];
            hottest = functions[frame.function].name;
        }
    }
    return hottest;
}

struct error *subject_default_to_hottest(struct subject *subject, struct report *report)
{
    if (subject->set.name)
        return NULL;
    const char *hottest = hottest_name(&subject->selection);
    if (!hottest) {
        const struct profile *profile = subject->selection.profile;
        if (subject->selection.sample_count && profile_count(profile, TABLE_FUNCTIONS) == 0)
            report_warn(report, "Names and lines were not read yet; run 'hotspur resolve %s'.",
                        profile_name(profile));
        else
            report_warn(report, "No sample lies in a known function, so there is no code to show.");
        return NULL;
    }
    report->subject = hottest;
    report_note(report, "This is '%s', which has the most %s; --function chooses another.", hottest,
                report->unit ? report->unit : "self time");
    return find(subject, hottest, report);
}

void subject_release(struct subject *subject)
{
    selection_release(&subject->selection);
}

bool subject_has_frame(const struct subject *subject, const struct frame *frame)
{
    return function_set_has(&subject->set, frame) || subject->is_inside[frame->host];
}

uint32_t subject_shown_location(const struct subject *subject, uint32_t location)
{
    if (!subject->query.folds_inlines)
        return location;
    return frame_outermost_location(subject->selection.profile, location);
}

const char *subject_resolve_command(const struct subject *subject, const char *function,
                                    struct arena *arena)
{
    CLEANUP(text_release) struct text command = {0};
    text_printf(&command, "hotspur resolve %s --function ",
                profile_name(subject->selection.profile));
    shell_word_append(&command, function);
    return arena_copy_string(arena, text_string(&command));
}
