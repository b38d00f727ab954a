#include "query/timeline/lane.h"

#include "base/bisect.h"
#include "base/cursor.h"
#include "base/leb.h"

enum {
    CHUNK_SPAN_COUNT = 32,
    NUMBERS_PER_SPAN = 4,
    NARROW_PIXELS = 2, /* A span that is narrower can be merged... */
    RUN_PIXELS = 4,    /* ...into a run up to this wide. */
};

void lane_prepend(struct lane *lane, const struct lane_span *span)
{
    struct lane_run run = lane_run_of(span);
    size_t count = lane->chunks.count;
    struct lane_span next = lane->earliest;
    if (count > 0 && lane->chunks.items[count - 1].whole.count < CHUNK_SPAN_COUNT) {
        lane_run_prepend(&lane->chunks.items[count - 1].whole, &run);
    } else {
        VEC_PUSH(&lane->chunks, (struct lane_chunk){run, .offset_bytes = lane->packed.length});
        next = (struct lane_span){.start_ns = span->end_ns};
    }
    char *at = text_reserve(&lane->packed, (size_t)NUMBERS_PER_SPAN * LEB_LIMIT_BYTES);
    at = leb_put(at, next.start_ns - span->end_ns);
    at = leb_put(at, run.busy_ns);
    at = leb_put(at, leb_zigzag(span->id - next.id));
    at = leb_put(at, span->label);
    text_set_length(&lane->packed, (size_t)(at - lane->packed.data));
    lane->earliest = *span;
}

void lane_release(struct lane *lane)
{
    vec_release(&lane->chunks);
    text_release(&lane->packed);
    *lane = (struct lane){0};
}

/* The latest comes first. */
static void unpack(const struct lane *lane, const struct lane_chunk *chunk,
                   struct lane_span out[CHUNK_SPAN_COUNT])
{
    struct cursor in =
        cursor_over((struct bytes){(uint8_t *)lane->packed.data + chunk->offset_bytes,
                                   lane->packed.length - chunk->offset_bytes});
    struct lane_span span = {.start_ns = chunk->whole.span.end_ns};
    for (size_t i = 0; i < chunk->whole.count; i++) {
        span.end_ns = span.start_ns - cursor_uleb(&in);
        span.start_ns = span.end_ns - cursor_uleb(&in);
        span.id += leb_unzigzag(cursor_uleb(&in));
        span.label = cursor_uleb(&in);
        out[i] = span;
    }
}

size_t lane_find_chunk(const struct lane *lane, uint64_t time_ns)
{
    return BISECT(i, lane->chunks.count, lane->chunks.items[i].whole.span.start_ns > time_ns);
}

size_t lane_find_chunks(const struct lane *lane, const struct viewport *viewport, size_t *end_out)
{
    size_t end = lane_find_chunk(lane, viewport->from_ns);
    while (end < lane->chunks.count &&
           lane->chunks.items[end].whole.span.end_ns >= viewport->from_ns)
        end++;
    *end_out = end;
    return lane_find_chunk(lane, viewport->to_ns);
}

struct lane_painter lane_painter_for(const struct viewport *viewport, struct lane_runs *out)
{
    double pixel_ns = viewport_pixel_ns(viewport);
    return (struct lane_painter){*viewport, (uint64_t)(NARROW_PIXELS * pixel_ns) + 1,
                                 (uint64_t)(RUN_PIXELS * pixel_ns), .out = out};
}

void lane_painter_finish(struct lane_painter *painter)
{
    struct lane_run *runs = painter->out->list.items;
    size_t count = painter->out->list.count;
    for (size_t i = 0; i < count / 2; i++) {
        struct lane_run later = runs[i];
        runs[i] = runs[count - 1 - i];
        runs[count - 1 - i] = later;
    }
}

void lane_draw(const struct lane *lane, const struct viewport *viewport, struct lane_runs *out)
{
    struct lane_painter painter = lane_painter_for(viewport, out);
    out->list.count = 0;
    size_t end = 0;
    for (size_t i = lane_find_chunks(lane, viewport, &end); i < end; i++) {
        const struct lane_chunk *chunk = &lane->chunks.items[i];
        if (lane_painter_takes_whole(&painter, &chunk->whole)) {
            lane_paint(&painter, &chunk->whole);
            continue;
        }
        struct lane_span spans[CHUNK_SPAN_COUNT];
        unpack(lane, chunk, spans);
        for (const struct lane_span *span = spans; span < spans + chunk->whole.count; span++) {
            struct lane_run piece = lane_run_of(span);
            if (lane_span_is_in(span, viewport))
                lane_paint(&painter, &piece);
        }
    }
    lane_painter_finish(&painter);
}

void lane_runs_release(struct lane_runs *runs)
{
    vec_release(&runs->list);
}

bool lane_holds(const struct lane *lane, uint64_t id, uint64_t start_ns)
{
    for (size_t i = lane_find_chunk(lane, start_ns); i < lane->chunks.count; i++) {
        const struct lane_chunk *chunk = &lane->chunks.items[i];
        if (chunk->whole.span.end_ns < start_ns)
            break;
        struct lane_span spans[CHUNK_SPAN_COUNT];
        unpack(lane, chunk, spans);
        for (size_t k = 0; k < chunk->whole.count; k++) {
            if (spans[k].id == id)
                return true;
        }
    }
    return false;
}
