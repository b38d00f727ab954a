/* hitches_view.c: what takes more time in the slowest frames than in the others. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/units.h"
#include "query/annotations/frame_set.h"
#include "query/flat_sums.h"
#include "query/listing.h"
#include "query/view.h"

enum {
    READING_LIMIT = 20,
    FEW_SAMPLES_COUNT = 20
};

static const struct column columns[] = {
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"slow_s", "Slow", STYLE_NUMBER, 0, "Self time a frame, in the slowest 1% of the frames"},
    {"usual_s", "Usual", STYLE_NUMBER, COLUMN_BLANK_ZERO, "Self time a frame, in the rest"},
    {"delta_s", "More", STYLE_NUMBER, 0, "The first minus the second"},
    {"total_delta_s", "With callees", STYLE_NUMBER, COLUMN_OPTIONAL, "The same for total time"},
    {0},
};

struct hitch_row {
    uint32_t context, label, forms;
    uint64_t self_ns[PACE_COUNT], total_ns[PACE_COUNT];
};

struct hitches {
    const struct profile *profile;
    struct query query; /* Its last filter chooses the pace. */
    struct report *report;
    struct frame_set frames;
    struct grouping grouping;
    struct id_map row_ids;
    VEC(struct hitch_row) rows;
    uint64_t cpu_ns[PACE_COUNT], sample_counts[PACE_COUNT];
};

static void hitches_release(struct hitches *hitches)
{
    vec_release(&hitches->query.filters);
    frame_set_release(&hitches->frames);
    grouping_release(&hitches->grouping);
    id_map_release(&hitches->row_ids);
    vec_release(&hitches->rows);
}

static struct hitch_row *row_of(struct hitches *hitches, const struct flat_sum *sum)
{
    uint32_t id = id_map_intern(&hitches->row_ids, id_map_pair(sum->context, sum->label));
    if (id > hitches->rows.count)
        VEC_PUSH(&hitches->rows, (struct hitch_row){.context = sum->context, .label = sum->label});
    return &hitches->rows.items[id - 1];
}

/* The user hears of the samples that the user chose, and not of each pace's share of them. */
static struct error *warn_of_samples(const struct profile *profile, const struct query *query,
                                     struct report *report)
{
    CLEANUP(selection_release) struct selection selection = {0};
    return selection_make(profile, query, NULL, report, &selection);
}

static struct error *add_samples(struct hitches *hitches, enum pace pace)
{
    struct query *query = &hitches->query;
    query->filters.items[query->filters.count - 1] = pace == PACE_SLOW ? "hitch=yes" : "hitch=no";
    CLEANUP(selection_release) struct selection selection = {0};
    CLEANUP(report_cleanup) struct report *unseen = report_create();
    TRY(selection_make(hitches->profile, query, &hitches->grouping, unseen, &selection));
    hitches->cpu_ns[pace] = selection.time_ns;
    hitches->sample_counts[pace] = selection.sample_count;

    CLEANUP(flat_sums_release) struct flat_sums sums = {0};
    flat_sums_find(&selection, call_labeller_of(&hitches->grouping), &sums);
    VEC_EACH(sum, &sums.list) {
        struct hitch_row *row = row_of(hitches, sum);
        row->forms |= sum->forms;
        row->self_ns[pace] = sum->self_ns;
        row->total_ns[pace] = sum->total_ns;
    }
    return NULL;
}

static int64_t a_frame_ns(const struct hitches *hitches, const uint64_t *times_ns, enum pace pace)
{
    return (int64_t)(times_ns[pace] / hitches->frames.counts[pace] & INT64_MAX);
}

static int64_t more_ns(const struct hitches *hitches, const uint64_t *times_ns)
{
    return a_frame_ns(hitches, times_ns, PACE_SLOW) - a_frame_ns(hitches, times_ns, PACE_USUAL);
}

static void add_rows(const struct hitches *hitches, struct listing *listing)
{
    VEC_EACH(row, &hitches->rows) {
        int64_t delta_ns = more_ns(hitches, row->self_ns);
        if (hitches->query.is_for_reading && !hitches->query.has_limit && delta_ns <= 0)
            continue;
        grouping_fill(&hitches->grouping, row->context, row->label, listing->cells);
        unsigned flags = grouping_fill_forms(&hitches->grouping, row->forms, listing->cells);
        struct cell *cell = listing->cells + hitches->grouping.asked_count;
        *cell++ = cell_duration(a_frame_ns(hitches, row->self_ns, PACE_SLOW));
        *cell++ = cell_duration(a_frame_ns(hitches, row->self_ns, PACE_USUAL));
        *cell++ = cell_duration(delta_ns);
        *cell = cell_duration(more_ns(hitches, row->total_ns));
        struct report_row *added = listing_add(listing);
        if (added)
            added->flags = flags;
    }
    listing_finish(listing);
}

static double milliseconds(int64_t time_ns)
{
    return (double)time_ns / (double)NS_PER_MS;
}

static void explain(const struct hitches *hitches, const struct query *query)
{
    const struct frame_set *frames = &hitches->frames;
    struct report *report = hitches->report;
    CLEANUP(text_release) struct text title = {0};
    text_printf(&title,
                "%s: the slowest %" PRIu64 " of %" PRIu64
                " frames took %.2f ms on average, and the "
                "rest %.2f ms",
                profile_name(hitches->profile), frames->counts[PACE_SLOW],
                frames->counts[PACE_SLOW] + frames->counts[PACE_USUAL],
                milliseconds(a_frame_ns(hitches, frames->totals_ns, PACE_SLOW)),
                milliseconds(a_frame_ns(hitches, frames->totals_ns, PACE_USUAL)));
    query_describe(query, &title);
    report->title = arena_copy_string(&report->arena, text_string(&title));
    report_note(report,
                "Times are CPU time a frame. For whole stacks: hotspur report top-down %s "
                "--filter hitch=yes",
                profile_name(hitches->profile));

    int64_t longer_ns = more_ns(hitches, frames->totals_ns);
    int64_t busier_ns = more_ns(hitches, hitches->cpu_ns);
    if (busier_ns < longer_ns / 2 && query->filters.count == 0 && query->under.count == 0)
        report_warn(report,
                    "A slow frame is %.2f ms longer but has only %.2f ms more CPU time, so it "
                    "mostly waited, slept or was not scheduled.",
                    milliseconds(longer_ns), milliseconds(MAX(busier_ns, 0)));
    if (hitches->sample_counts[PACE_SLOW] < FEW_SAMPLES_COUNT)
        report_warn(report,
                    "The slow frames have only %" PRIu64 " samples; record more frames, or with "
                    "--frequency 10000.",
                    hitches->sample_counts[PACE_SLOW]);
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(hitches_release)
    struct hitches hitches = {.profile = profile, .query = *query, .report = report};
    hitches.query.filters = (__typeof__(query->filters)){0};
    VEC_EACH(typed, &query->filters)
        VEC_PUSH(&hitches.query.filters, *typed);
    VEC_PUSH(&hitches.query.filters, "hitch=yes");
    TRY(grouping_start(profile, &hitches.query, NULL, report, &hitches.grouping));
    grouping_add_columns(&hitches.grouping, columns, report);
    struct listing listing;
    TRY(listing_start(query, "delta_s", READING_LIMIT, report, &listing));

    TRY(frame_set_load(profile, &hitches.query, report, &hitches.frames));
    TRY(frame_set_rank(profile, &hitches.query, report, &hitches.frames));
    if (hitches.frames.counts[PACE_USUAL] == 0) {
        if (hitches.frames.spans.list.count > 0)
            report_warn(report, "There are not two whole frames to compare; record more of them, "
                                "or widen the filters and the time range.");
        return NULL;
    }
    TRY(warn_of_samples(profile, query, report));
    TRY(add_samples(&hitches, PACE_SLOW));
    TRY(add_samples(&hitches, PACE_USUAL));
    if (hitches.grouping.labels.pairs.count == 0) /* With no frame key, total time is self time. */
        report->columns.items[report_find_column(report, "total_delta_s")].flags |=
            COLUMN_DATA_ONLY;
    add_rows(&hitches, &listing);
    explain(&hitches, query);
    return NULL;
}

const struct view hitches_view = {
    .name = "hitches",
    .summary = "What runs in the slowest 1% of the frames, and not in a usual one",
    .default_keys = "function,module",
    .columns = columns,
    .sorts_itself = true,
    .run = run,
};
