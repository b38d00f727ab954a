/* uarch_view.c: how each group spent the slots of the pipeline, with its CPI and miss rates. */
#include <math.h>

#include "analysis/top_down.h"
#include "base/memory.h"
#include "query/events/count_columns.h"
#include "query/events/flat_groups.h"
#include "query/view.h"

enum {
    READING_LIMIT = 30,
    FEW_SAMPLES_COUNT = 100,
    SHARE_FLAGS = COLUMN_BESIDE_SHARES | COLUMN_FRACTION,
};

/* After the keys, in the order of enum slot_share. A result has those that its events allow. */
static const struct column columns[] = {
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"retiring", "Retiring", STYLE_NUMBER, SHARE_FLAGS,
     "The part of the slots, from 0 to 1, that did work which counted"},
    {"frontend_bound", "Front end", STYLE_NUMBER, SHARE_FLAGS,
     "That stayed empty, for want of decoded instructions"},
    {"bad_speculation", "Bad spec.", STYLE_NUMBER, SHARE_FLAGS,
     "That was wasted on wrong paths, and on recovering from them"},
    {"backend_bound", "Back end", STYLE_NUMBER, SHARE_FLAGS,
     "That waited for memory or for execution units"},
    {"smt_contention", "Sibling", STYLE_NUMBER, SHARE_FLAGS,
     "That went to the core's other thread, on AMD"},
    {"samples", "Samples", STYLE_NUMBER, COLUMN_BESIDE_SHARES | COLUMN_OPTIONAL,
     "Of all events. CPI, miss rates and the counts of events follow"},
    {0},
};

struct uarch_row {
    const struct flat_group *group;
    uint64_t *counts; /* By place. */
    uint64_t size, sample_count;
};

struct sheet {
    struct flat_groups flat;
    struct top_down top_down;
    const struct event_ratio *ratios;
    size_t event_count;
    VEC(struct uarch_row) rows;
    uint64_t wholes[EVENT_COLUMN_LIMIT];
    struct report *report;
};

static void sheet_release(struct sheet *sheet)
{
    flat_groups_release(&sheet->flat);
    vec_release(&sheet->rows);
}

static int compare_rows(const void *left, const void *right)
{
    const struct uarch_row *a = left, *b = right;
    if (a->size != b->size)
        return COMPARE(b->size, a->size);
    return a->sample_count != b->sample_count ? COMPARE(b->sample_count, a->sample_count)
                                              : COMPARE(a->group, b->group);
}

static void sum_up(struct sheet *sheet)
{
    const struct flat_groups *flat = &sheet->flat;
    VEC_EACH(group, &flat->groups)
        VEC_PUSH(&sheet->rows,
                 (struct uarch_row){group, .counts = ARENA_ARRAY(&sheet->report->arena, uint64_t,
                                                                 sheet->event_count)});
    for (size_t i = 0; i < flat->selection.bundles.count; i++) {
        const struct bundle *bundle = &flat->selection.bundles.items[i];
        struct uarch_row *row = &sheet->rows.items[flat->group_of[i]];
        size_t place = flat->list.places[bundle->event];
        if (place >= sheet->event_count || flat->list.events[place].is_time)
            continue;
        row->counts[place] += bundle->time_ns;
        sheet->wholes[place] += bundle->time_ns;
        row->sample_count += bundle->sample_count;
        row->size += event_name_is(&flat->list.names[place], EVENT_CYCLES) ? bundle->time_ns : 0;
    }
    VEC_SORT(&sheet->rows, compare_rows);
}

static void add_columns(struct sheet *sheet)
{
    const struct event_list *list = &sheet->flat.list;
    struct column chosen[COUNT_OF(columns)] = {columns[0]};
    size_t count = 1;
    for (enum slot_share share = 0; share < SLOT_SHARE_COUNT; share++) {
        if (top_down_has(&sheet->top_down, share))
            chosen[count++] = columns[1 + share];
    }
    chosen[count] = columns[1 + SLOT_SHARE_COUNT];
    grouping_add_columns(&sheet->flat.grouping, chosen, sheet->report);
    for (const struct event_ratio *ratio = sheet->ratios; ratio->id; ratio++)
        VEC_PUSH(&sheet->report->columns, ratio_column(ratio));
    for (size_t place = 0; place < sheet->event_count; place++) {
        if (!count_columns_show(list, place))
            continue;
        struct column column = count_column(&list->events[place], false, sheet->report);
        if (top_down_is_term(&list->names[place]))
            column.flags |= COLUMN_DATA_ONLY;
        else if (!event_name_is(&list->names[place], EVENT_CYCLES))
            column.flags |= COLUMN_OPTIONAL;
        VEC_PUSH(&sheet->report->columns, column);
    }
}

static void add_row(const struct sheet *sheet, const struct uarch_row *from)
{
    const struct grouping *grouping = &sheet->flat.grouping;
    struct report_row *row =
        grouping_add_row(grouping, from->group->values, from->group->forms, sheet->report);
    row->flags |= from->sample_count < FEW_SAMPLES_COUNT ? ROW_FAINT : 0;
    struct cell *cell = row->cells + grouping->asked_count;
    double shares[SLOT_SHARE_COUNT];
    top_down_shares(&sheet->top_down, from->counts, shares);
    for (enum slot_share share = 0; share < SLOT_SHARE_COUNT; share++) {
        if (top_down_has(&sheet->top_down, share))
            *cell++ = ratio_cell(shares[share]);
    }
    *cell++ = cell_integer((int64_t)from->sample_count);
    cell += grouping->count - grouping->asked_count + (grouping->inlined_column != SIZE_MAX);
    for (const struct event_ratio *ratio = sheet->ratios; ratio->id; ratio++)
        *cell++ = ratio_cell(event_ratio_of(ratio, from->counts));
    for (size_t place = 0; place < sheet->event_count; place++) {
        if (count_columns_show(&sheet->flat.list, place))
            *cell++ = cell_integer((int64_t)from->counts[place]);
    }
}

static bool has_counts(const struct sheet *sheet, const struct uarch_row *row)
{
    for (size_t place = 0; place < sheet->event_count; place++) {
        if (row->counts[place])
            return true;
    }
    return false;
}

static void add_rows(const struct sheet *sheet)
{
    const struct query *query = &sheet->flat.query;
    VEC_EACH(row, &sheet->rows) {
        if (query->is_for_reading && !query->has_limit &&
            sheet->report->rows.count == READING_LIMIT) {
            report_note(sheet->report, "Smaller rows are left out; --limit all shows every row.");
            break;
        }
        if (has_counts(sheet, row))
            add_row(sheet, row);
    }
    report_note(sheet->report,
                "Each event is sampled by itself, so a row with under %d samples is only a hint.",
                FEW_SAMPLES_COUNT);
    count_columns_explain(&sheet->flat.list, sheet->report);
}

static const char *describe_whole(const struct sheet *sheet)
{
    static const char *const names[SLOT_SHARE_COUNT] = {"retiring", "front end", "bad speculation",
                                                        "back end", "the other thread"};
    CLEANUP(text_release) struct text text = {0};
    double shares[SLOT_SHARE_COUNT];
    top_down_shares(&sheet->top_down, sheet->wholes, shares);
    for (enum slot_share share = 0; share < SLOT_SHARE_COUNT; share++) {
        if (!isnan(shares[share]))
            text_printf(&text, ", %s %.1f%%", names[share], 100 * shares[share]);
    }
    for (const struct event_ratio *ratio = sheet->ratios; ratio->id; ratio++) {
        double value = event_ratio_of(ratio, sheet->wholes);
        if (!isnan(value))
            text_printf(&text, ratio->is_rate ? ", %s %.2f%%" : ", %s %.2f", ratio->title,
                        ratio->is_rate ? 100 * value : value);
    }
    return text.length ? arena_copy_string(&sheet->report->arena, text.data + strlen(", "))
                       : "no top-down split";
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(sheet_release) struct sheet sheet = {.report = report};
    TRY(flat_groups_make(profile, query, NULL, NULL, report, &sheet.flat));
    const struct event_list *list = &sheet.flat.list;
    sheet.event_count = MIN(list->count, EVENT_COLUMN_LIMIT);
    sheet.top_down = top_down_find(list->names, list->slot_counts, sheet.event_count);
    sheet.ratios = count_columns_ratios(list, &report->arena);
    sum_up(&sheet);
    add_columns(&sheet);
    if (event_list_has_counts(profile))
        add_rows(&sheet);
    flat_groups_set_title(&sheet.flat, report, "%s", describe_whole(&sheet));
    bool has_any = false;
    for (enum slot_share share = 0; share < SLOT_SHARE_COUNT; share++)
        has_any |= top_down_has(&sheet.top_down, share);
    if (!has_any)
        report_warn(report, "This result has no top-down events. Record with --analysis uarch, "
                            "which needs hardware counters; --analysis memory-access finds memory "
                            "hazards without them.");
    return NULL;
}

const struct view uarch_view = {
    .name = "uarch",
    .summary = "The top-down split of the pipeline's slots, with CPI and miss rates",
    .default_keys = "function,module",
    .columns = columns,
    .counts_cpu_time = true,
    .run = run,
};
