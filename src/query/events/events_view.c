/* events_view.c: the samples and the count of each event, in all or by any keys. */
#include <inttypes.h>

#include "base/memory.h"
#include "query/events/count_columns.h"
#include "query/events/flat_groups.h"
#include "query/view.h"

enum {
    READING_LIMIT = 15 /* Rows for each event. */
};

static const struct column columns[] = {
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"samples", "Samples", STYLE_NUMBER, COLUMN_BESIDE_SHARES, "Samples of the event"},
    {"count", "Count", STYLE_NUMBER, COLUMN_BESIDE_SHARES,
     "The sum of their periods, scaled where counters took turns; nanoseconds for a clock"},
    {"share", "Share", STYLE_NUMBER, COLUMN_BESIDE_SHARES | COLUMN_FRACTION,
     "Its part of the event's whole count, from 0 to 1"},
    {"precision", "Precision", STYLE_TEXT, 0,
     "precise, or skidding where samples land after the instruction that caused them"},
    {"running", "Running", STYLE_NUMBER, COLUMN_FRACTION,
     "The part of the time for which the event had a counter"},
    {0},
};

struct event_sum {
    size_t place;
    const struct flat_group *group; /* NULL for an event that was never seen. */
    uint64_t sample_count, count;
};

struct event_sums {
    VEC(struct event_sum) list;
    uint64_t *wholes; /* By place. */
};

static void event_sums_release(struct event_sums *sums)
{
    vec_release(&sums->list);
    memory_cleanup(&sums->wholes);
}

static int compare_sums(const void *left, const void *right)
{
    const struct event_sum *a = left, *b = right;
    if (a->place != b->place)
        return COMPARE(a->place, b->place);
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->group, b->group);
}

static void sum_up(const struct flat_groups *flat, struct event_sums *out)
{
    out->wholes = memory_alloc(flat->list.count + 1, sizeof *out->wholes);
    VEC_EXTEND(&out->list, flat->groups.count);
    for (size_t i = 0; i < flat->selection.bundles.count; i++) {
        const struct bundle *bundle = &flat->selection.bundles.items[i];
        struct event_sum *sum = &out->list.items[flat->group_of[i]];
        sum->place = flat->list.places[bundle->event];
        sum->group = &flat->groups.items[flat->group_of[i]];
        sum->sample_count += bundle->sample_count;
        sum->count += bundle->time_ns;
        out->wholes[sum->place] += bundle->time_ns;
    }
    bool lists_all = flat->grouping.count == 1 && flat->query.filters.count == 0;
    for (size_t place = 0; lists_all && place < flat->list.count; place++) {
        if (!out->wholes[place] && flat->list.events[place].has_totals)
            VEC_PUSH(&out->list, (struct event_sum){.place = place});
    }
    VEC_SORT(&out->list, compare_sums);
}

static struct report_row *add_row(const struct flat_groups *flat, const struct event_sum *sum,
                                  uint64_t whole, struct report *report)
{
    const struct listed_event *event = &flat->list.events[sum->place];
    struct report_row *row = sum->group ? grouping_add_row(&flat->grouping, sum->group->values,
                                                           sum->group->forms, report)
                                        : report_add_row(report);
    row->cells[0] = cell_text(event->name);
    struct cell *cell = row->cells + flat->grouping.asked_count;
    *cell++ = cell_integer((int64_t)sum->sample_count);
    *cell++ = cell_integer((int64_t)sum->count);
    *cell++ = whole ? ratio_cell((double)sum->count / (double)whole) : (struct cell){0};
    *cell++ = cell_text(event->is_precise ? "precise" : "skidding");
    *cell = ratio_cell(listed_event_running_share(event));
    return row;
}

static void hide(struct report *report, const char *id)
{
    report->columns.items[report_find_column(report, id)].flags |= COLUMN_DATA_ONLY;
}

/* With keys, each event gets a heading, and a reader its largest rows. */
static void add_rows(const struct flat_groups *flat, const struct event_sums *sums,
                     struct report *report)
{
    const struct query *query = &flat->query;
    bool has_headings = flat->grouping.count > 1 && !query->sort;
    bool is_brief = has_headings && query->is_for_reading && !query->has_limit;
    size_t rank = 0, left_out_count = 0;
    bool takes_turns = false;
    VEC_EACH(sum, &sums->list) {
        const struct listed_event *event = &flat->list.events[sum->place];
        uint64_t whole = sums->wholes[sum->place];
        rank = sum > sums->list.items && sum[-1].place == sum->place ? rank + 1 : 0;
        takes_turns |= listed_event_running_share(event) < 1;
        if ((is_brief && rank >= READING_LIMIT) ||
            report_percent(sum->count, whole) < query->min_percent) {
            left_out_count++;
            continue;
        }
        struct report_row *row = add_row(flat, sum, whole, report);
        if (has_headings && rank == 0)
            row->heading = arena_printf(&report->arena, "%s: %" PRIu64 "%s, %s", event->name, whole,
                                        event->is_time ? " ns" : "",
                                        event->is_precise ? "precise" : "skidding");
    }
    if (left_out_count)
        report_note(report, "%zu smaller rows are left out; --limit all shows every row.",
                    left_out_count);
    if (has_headings) {
        hide(report, "event");
        hide(report, "precision");
    }
    if (flat->grouping.count == 1)
        hide(report, "share");
    if (!takes_turns)
        hide(report, "running");
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    const char *key_list =
        query->group_by ? arena_printf(&report->arena, "event,%s", query->group_by) : "event";
    CLEANUP(flat_groups_release) struct flat_groups flat = {0};
    TRY(flat_groups_make(profile, query, key_list, NULL, report, &flat));
    grouping_add_columns(&flat.grouping, columns, report);
    CLEANUP(event_sums_release) struct event_sums sums = {0};
    sum_up(&flat, &sums);
    add_rows(&flat, &sums, report);
    flat_groups_set_title(&flat, report, "%" PRIu64 " sample%s", flat.selection.sample_count,
                          flat.selection.sample_count == 1 ? "" : "s");
    event_list_warn(&flat.list, report);
    return NULL;
}

const struct view events_view = {
    .name = "events",
    .summary = "The samples and the count of each event, in all or by any keys",
    .default_keys = "event",
    .columns = columns,
    .counts_cpu_time = true,
    .run = run,
};
