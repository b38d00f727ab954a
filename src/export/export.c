#include "export/export.h"

#include "base/long_work.h"
#include "base/units.h"
#include "query/name_list.h"
#include "query/view.h"

#define AS_FORMAT_ADDRESS(name) &name##_format,
const struct export_format *const export_formats[] = {EXPORT_FORMATS(AS_FORMAT_ADDRESS) NULL};

static const double noticeable_percent = 5;

struct error *export_format_find(const char *name, const struct export_format **out)
{
    CLEANUP(name_list_release) struct name_list known = name_list_for(name);
    for (const struct export_format *const *format = export_formats; *format; format++) {
        if (strcmp((*format)->name, name) == 0) {
            *out = *format;
            return NULL;
        }
        name_list_add(&known, (*format)->name);
    }
    if (!*name)
        return error_new(ERROR_USAGE,
                         "export needs a format as its first word; the formats are: %s",
                         text_string(&known.names));
    return name_list_error(&known, "format");
}

static struct error *check(const struct query *query, const struct export_format *format)
{
    if (query->group_by && !format->default_keys)
        return error_new(ERROR_USAGE,
                         "the %s format has a fixed shape; --group-by is for folded, svg and pprof",
                         format->name);
    if (query->has_min_percent && format != &svg_format)
        return error_new(ERROR_USAGE, "--min-percent is for svg; the %s format leaves nothing out",
                         format->name);
    if (query->event && query->time != QUERY_TIME_CPU)
        return error_new(ERROR_USAGE, "an export is of one measure; give --event or --time");
    return NULL;
}

static void warn_of_unsampled(const struct export_job *job)
{
    uint64_t unsampled = 0;
    VEC_EACH(bundle, &job->selection.bundles)
        unsampled += bundle->sample_count ? 0 : bundle->time_ns;
    double percent = report_percent(unsampled, job->selection.time_ns);
    if (percent >= noticeable_percent)
        report_warn(job->report,
                    "%s (%.0f%%) has no samples, as [kernel] and [unsampled] have none, and is "
                    "left out; --weighted keeps it.",
                    report_amount(job->report, unsampled), percent);
}

static void job_release(struct export_job *job)
{
    selection_release(&job->selection);
    grouping_release(&job->grouping);
}

struct error *export_run(const struct profile *profile, const struct query *query,
                         const struct export_options *options, struct report *report)
{
    const struct export_format *format = options->format;
    const struct view view = {.name = format->name, .default_keys = format->default_keys};
    struct query asked = *query;
    asked.view = &view;
    asked.weighing = query->time == QUERY_TIME_CPU ? WEIGH_CHOSEN_EVENT : WEIGH_TIME;
    TRY(check(&asked, format));
    CLEANUP(export_output_release) struct export_output output = {0};
    TRY(export_output_open(options->path, profile, &output));
    TRY(query_prepare(profile, &asked, report, &profile));

    CLEANUP(job_release)
    struct export_job job = {profile, &asked, report, &output,
                             .is_weighted = options->is_weighted || query->time != QUERY_TIME_CPU};
    TRY(grouping_start(profile, &asked, format->frame_keys, report, &job.grouping));
    TRY(selection_make(profile, &asked, &job.grouping, report, &job.selection));
    if (format->holds_only_samples && !job.is_weighted)
        warn_of_unsampled(&job);
    long_work_tell("writing", format->name, 0, 0);
    TRY(format->write(&job));
    return export_output_finish(&output);
}

const char *export_measure_name(const struct export_job *job)
{
    static const char *const times[] = {
        [QUERY_TIME_CPU] = "cpu", [QUERY_TIME_WAIT] = "wait", [QUERY_TIME_WALL] = "wall"};
    return job->selection.unit ? job->selection.unit : times[job->query->time];
}

uint64_t export_amount(const struct export_job *job, uint64_t weight)
{
    return job->selection.unit ? weight : (weight + NS_PER_US / 2) / NS_PER_US;
}

const char *export_thread_name(const struct export_job *job, uint32_t thread)
{
    const struct key_use use = {.profile = job->profile, .arena = &job->report->arena};
    return thread_key.show(&use, thread).text;
}
