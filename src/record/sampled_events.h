/* sampled_events.h: gives the stream's events their rows, and their samples their weights. */
#pragma once

#include "capture/event.h"
#include "store/batch.h"

/* Set `batch`, and leave the rest zeroed. */
struct sampled_events {
    struct store_batch *batch;
    uint32_t clock_id; /* 0 if the collector has no clock. */
    uint32_t event_count, access_count;
    bool has_time;
};

/* Comes before any declaration. */
void sampled_events_add_clock(struct sampled_events *events, uint64_t period_ns);
void sampled_events_declare(struct sampled_events *events, const struct capture_declaration *event);
void sampled_events_add_totals(struct sampled_events *events, const struct capture_totals *totals);

/* Adds the row for the stream's event of that number. */
void sampled_events_add_count(struct sampled_events *events, uint32_t event, struct sample_row row);
/* Adds a row like `row` for the sample's event, and one for each of its other counts. */
void sampled_events_add_sample(struct sampled_events *events, const struct capture_sample *sample,
                               struct sample_row row);
