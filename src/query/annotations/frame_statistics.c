#include "query/annotations/frame_statistics.h"

#include "query/annotations/annotation.h"

static const struct column columns[] = {
    {"domain", "Domain", STYLE_FUNCTION, 0, NULL},
    {"count", "Frames", STYLE_NUMBER, 0, NULL},
    {"total_s", "Total", STYLE_NUMBER, 0, NULL},
    {"p50_s", "Median", STYLE_NUMBER, 0, NULL},
    {"p99_s", "99%", STYLE_NUMBER, 0, NULL},
    {"max_s", "Max", STYLE_NUMBER, 0, NULL},
    {"slowest", "Slowest frame", STYLE_NUMBER, 0, NULL},
    {0},
};

static struct domain_frames *find_domain(struct frame_statistics *statistics,
                                         const struct profile *profile, uint32_t string)
{
    if (!statistics->latest_id || string != statistics->latest_string) {
        const char *name = annotation_name(profile, string);
        statistics->latest_string = string;
        statistics->latest_id = interner_add_string(&statistics->names, name);
        if (statistics->latest_id > statistics->domains.count)
            VEC_PUSH(&statistics->domains, (struct domain_frames){.name = name});
    }
    return &statistics->domains.items[statistics->latest_id - 1];
}

void frame_statistics_add(struct frame_statistics *statistics, const struct profile *profile,
                          const struct frame_row *frame)
{
    if (frame->flags & TASK_UNENDED)
        return;
    struct domain_frames *domain = find_domain(statistics, profile, frame->domain);
    if (frame->duration_ns >= domain->durations.max_ns)
        domain->slowest_number = frame->number;
    durations_add(&domain->durations, frame->duration_ns);
}

void frame_statistics_tell(struct frame_statistics *statistics, const char *title, size_t limit,
                           struct report *report)
{
    if (statistics->domains.count == 0)
        return;
    struct report *table = report_add_section(report, title)->table = report_create();
    report_add_columns(table, columns);
    VEC_EACH(domain, &statistics->domains) {
        struct cell *cell = report_add_row(table)->cells;
        *cell++ = cell_text(domain->name);
        *cell++ = cell_integer(domain->durations.count);
        *cell++ = cell_duration(domain->durations.total_ns);
        *cell++ = cell_duration(durations_percentile_ns(&domain->durations, 50));
        *cell++ = cell_duration(durations_percentile_ns(&domain->durations, 99));
        *cell++ = cell_duration(domain->durations.max_ns);
        *cell = cell_integer(domain->slowest_number);
    }
    report_sort(table, (struct report_order){report_find_column(table, "total_s"), true});
    table->rows.count = MIN(table->rows.count, limit);
}

void frame_statistics_release(struct frame_statistics *statistics)
{
    VEC_EACH(domain, &statistics->domains)
        durations_release(&domain->durations);
    vec_release(&statistics->domains);
    interner_release(&statistics->names);
}
