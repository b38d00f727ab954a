#include "query/listing.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* An unlimited listing goes to the query's sink in batches of this size, each one sorted. */
    BATCH_ROW_COUNT = 1 << 18,
    LEAST_SPARE_ROW_COUNT = 256
};

struct error *listing_start(const struct query *query, const char *order, uint64_t reading_limit,
                            struct report *report, struct listing *out)
{
    uint64_t default_limit = query->is_for_reading ? reading_limit : UINT64_MAX;
    *out = (struct listing){
        .query = query,
        .report = report,
        .limit = query->has_limit ? query->limit : default_limit,
        .cells = ARENA_ARRAY(&report->arena, struct cell, report->columns.count),
    };
    return report_parse_order(report, query->sort ? query->sort : order, &out->order);
}

static void sort_and_cut(struct listing *listing)
{
    struct report *report = listing->report;
    report_sort(report, listing->order);
    report->rows.count = MIN(report->rows.count, listing->limit);
}

static void make_room(struct listing *listing)
{
    struct report *report = listing->report;
    const struct query *query = listing->query;
    if (listing->limit != UINT64_MAX) {
        if (report->rows.count < 2 * listing->limit + LEAST_SPARE_ROW_COUNT)
            return;
        sort_and_cut(listing);
        listing->last_place = report->rows.items[listing->limit].cells[listing->order.column];
        listing->has_last_place = true;
    } else if (query->sink.take && !query->sort && report->rows.count == BATCH_ROW_COUNT) {
        sort_and_cut(listing);
        query->sink.take(query->sink.context, report);
        report->sunk_row_count += report->rows.count;
        report->rows.count = 0;
    }
}

/* Whether a row with that value in the order's column can still be shown. */
static bool may_show(const struct listing *listing, const struct cell *place)
{
    return !listing->has_last_place ||
           report_order_compare(listing->order, place, &listing->last_place) < 0;
}

struct report_row *listing_add(struct listing *listing)
{
    struct report *report = listing->report;
    size_t cell_bytes = report->columns.count * sizeof(struct cell);
    const struct cell *place = &listing->cells[listing->order.column];
    struct report_row *row = NULL;
    listing->offered_count++;
    make_room(listing);
    if (may_show(listing, place)) {
        row = report->rows.count < listing->made_count ? &report->rows.items[report->rows.count++]
                                                       : report_add_row(report);
        listing->made_count = MAX(listing->made_count, report->rows.count);
        *row = (struct report_row){.cells = memcpy(row->cells, listing->cells, cell_bytes)};
    }
    memset(listing->cells, 0, cell_bytes);
    return row;
}

void listing_finish(struct listing *listing)
{
    sort_and_cut(listing);
    if (listing->offered_count > listing->limit)
        report_note(listing->report,
                    "These are %" PRIu64 " of %" PRIu64 " rows; --limit all shows every row.",
                    listing->limit, listing->offered_count);
}
