/* frames.c: pairs the begins and ends of frames, and numbers them. */
#include <stdlib.h>

#include "base/memory.h"
#include "record/annotations/state.h"

enum {
    OPEN_FRAME_LIMIT = 1 << 16
};

/* The frames of one domain. */
struct series {
    uint64_t count;
    uint64_t latest_key;
};

struct open_frame {
    struct frame_row row;
    bool is_tentative; /* The time after the last of a row of boundaries is no frame. */
};

static struct series *find_series(const struct call *call)
{
    uint32_t domain = dictionary_string(call, call->record->domain);
    struct series *series = roster_find(&call->process->frame_series, domain);
    if (!series)
        roster_add(&call->process->frame_series, domain, series = MEMORY_NEW(struct series));
    return series;
}

static struct frame_row start(const struct call *call, uint64_t start_ns)
{
    return (struct frame_row){
        .start_ns = start_ns,
        .id = references_new_id(call),
        .number = ++find_series(call)->count,
        .domain = dictionary_string(call, call->record->domain),
        .process = call->process->process->row.id,
    };
}

static void finish(struct annotations *annotations, struct frame_row row, uint64_t end_ns)
{
    if (pauses_cover(annotations->pauses, row.start_ns))
        return;
    row.duration_ns = end_ns > row.start_ns ? end_ns - row.start_ns : 0;
    annotations->counts.unended += row.flags & TASK_UNENDED;
    store_batch_add(annotations->batch, TABLE_FRAMES, &row);
    if (row.duration_ns > annotations->slowest_frame.duration_ns && !(row.flags & TASK_UNENDED))
        annotations->slowest_frame = row;
}

struct frame_row annotations_take_slowest_frame(struct annotations *annotations)
{
    struct frame_row slowest = annotations->slowest_frame;
    annotations->slowest_frame = (struct frame_row){0};
    return slowest;
}

static uint64_t frame_key(const struct call *call)
{
    return instances_key(call->record->domain, &call->arguments->id);
}

void frames_begin(const struct call *call)
{
    struct roster *open = &call->process->open_frames;
    uint64_t key = frame_key(call);
    if (roster_find(open, key)) /* ITT says to ignore it. */
        return;
    if (open->entries.count >= OPEN_FRAME_LIMIT) {
        call->annotations->counts.lost++;
        return;
    }
    struct open_frame *frame = MEMORY_NEW(struct open_frame);
    *frame = (struct open_frame){start(call, call->record->time_ns),
                                 call->record->kind == WIRE_FRAME_NEXT};
    roster_add(open, key, frame);
    find_series(call)->latest_key = key;
}

static bool end_frame(const struct call *call, uint64_t key)
{
    struct open_frame *frame = roster_find(&call->process->open_frames, key);
    if (!frame)
        return false;
    roster_remove(&call->process->open_frames, key);
    finish(call->annotations, frame->row, call->record->time_ns);
    free(frame);
    return true;
}

void frames_end(const struct call *call)
{
    /* Without an id, it means the current frame, which may have one. */
    if (!end_frame(call, frame_key(call)) &&
        (wire_id_is_set(&call->arguments->id) || !end_frame(call, find_series(call)->latest_key)))
        call->annotations->counts.stray_ends++;
}

void frames_next(const struct call *call)
{
    end_frame(call, frame_key(call));
    frames_begin(call);
}

void frames_submit(const struct call *call)
{
    uint64_t start_ns = call->arguments->value ? call->arguments->value : call->record->time_ns;
    finish(call->annotations, start(call, start_ns), call_time_ns(call));
}

void frames_close_process(struct annotations *annotations, struct annotated_process *process,
                          uint64_t time_ns)
{
    VEC_EACH(entry, &process->open_frames.entries) {
        struct open_frame *frame = entry->object;
        frame->row.flags |= TASK_UNENDED;
        if (!frame->is_tentative)
            finish(annotations, frame->row, time_ns);
        free(frame);
    }
    roster_release(&process->open_frames);
}
