#include "query/timeline/close_up.h"

#include <stdlib.h>

#include "base/memory.h"
#include "profile/block_pass.h"
#include "query/annotations/annotation.h"

/* The tasks of one block, merged as far as the view allows. */
struct block_drawing {
    struct id_map positions; /* By the address of a lane. */
    VEC(struct lane_painter *) painters;
    struct arena arena;
};

static bool mark_blocks(const struct lane *lane, const struct viewport *viewport, bool *is_wanted)
{
    const struct lane_painter painter = lane_painter_for(viewport, NULL);
    /* In a wide view, only the chunks at its edges can be cut. */
    const bool is_wide = lane->widest_ns <= painter.run_ns && lane->longest_ns < painter.narrow_ns;
    bool wants_any = false;
    const size_t earliest = lane_find_chunk(lane, viewport->from_ns);
    size_t end = 0;
    for (size_t i = lane_find_chunks(lane, viewport, &end); i < end; i++) {
        const struct lane_chunk *chunk = &lane->chunks.items[i];
        if (chunk->whole.count > 1 && !lane_painter_takes_whole(&painter, &chunk->whole))
            wants_any = is_wanted[chunk->block] = true;
        if (is_wide && chunk->whole.span.end_ns <= viewport->to_ns && i + 1 < earliest)
            i = earliest - 1;
    }
    return wants_any;
}

static struct lane_painter *find_painter(const struct close_up *close_up,
                                         struct block_drawing *drawing, const struct task_row *task)
{
    const struct tracks *tracks = &close_up->timeline->tracks;
    bool is_async = false;
    uint32_t id = tracks_find(tracks, tracks_owner_of_task(tracks->profile, task, &is_async));
    const struct lane_stack *stack = &tracks->list.items[id].spans;
    if (task_depth(task) > stack->lanes.count)
        return NULL;
    uint32_t position =
        id_map_intern(&drawing->positions, (uintptr_t)&stack->lanes.items[task_depth(task) - 1]);
    if (position > drawing->painters.count) {
        struct lane_painter painter = lane_painter_for(
            &close_up->viewport, ARENA_ARRAY(&drawing->arena, struct lane_runs, 1));
        VEC_PUSH(&drawing->painters, arena_copy(&drawing->arena, &painter, sizeof painter));
    }
    return drawing->painters.items[position - 1];
}

static void draw_block(void *context, const struct pass_block *block)
{
    const struct close_up *close_up = context;
    struct block_drawing *drawing = MEMORY_NEW(struct block_drawing);
    close_up->blocks.items[block->number] = drawing;
    struct known_lane {
        uint64_t key;
        struct lane_painter *painter;
    } lanes[TASK_LANE_SLOT_COUNT] = {0};
    const struct task_row *tasks = block->scan->rows;
    const uint64_t id_base = annotation_id_base(block->scan->profile, block->scan->part);
    for (size_t i = block->scan->row_count; i-- > 0;) {
        const struct task_row *task = &tasks[i];
        struct lane_span span =
            timeline_task_span(close_up->timeline, block->scan->part, id_base, task);
        if (!task_depth(task) || !lane_span_is_in(&span, &close_up->viewport))
            continue;
        uint64_t key = task_lane_key(task);
        struct known_lane *lane = &lanes[task_lane_slot(key)];
        if (lane->key != key)
            *lane = (struct known_lane){key, find_painter(close_up, drawing, task)};
        struct lane_run piece = lane_run_of(&span);
        if (lane->painter)
            lane_paint(lane->painter, &piece);
    }
}

void close_up_read(const struct timeline *timeline, const struct viewport *viewport,
                   const uint32_t *track_ids, struct close_up *out)
{
    *out = (struct close_up){timeline, .viewport = *viewport};
    size_t block_count = profile_block_count(timeline->profile, TABLE_TASKS);
    VEC_EXTEND(&out->blocks, block_count);
    CLEANUP(memory_cleanup) bool *is_wanted = memory_alloc(block_count, sizeof(bool));
    bool wants_any = false;
    for (; *track_ids; track_ids++) {
        VEC_EACH(lane, &timeline->tracks.list.items[*track_ids].spans.lanes)
            wants_any |= lane->is_outline && mark_blocks(lane, viewport, is_wanted);
    }
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {timeline->profile, TABLE_TASKS, .to_ns = UINT64_MAX,
                                .columns = TIMELINE_TASK_COLUMNS | COLUMN_OF(task, flags)};
    if (wants_any)
        block_pass_run(&scan,
                       &(struct block_steps){draw_block, .context = out, .is_wanted = is_wanted});
}

void close_up_release(struct close_up *close_up)
{
    VEC_EACH(block, &close_up->blocks) {
        if (!*block)
            continue;
        VEC_EACH(painter, &(*block)->painters)
            lane_runs_release((*painter)->out);
        vec_release(&(*block)->painters);
        id_map_release(&(*block)->positions);
        arena_release(&(*block)->arena);
        free(*block);
    }
    vec_release(&close_up->blocks);
}

static void paint_block(const struct block_drawing *drawing, const struct lane *lane,
                        struct lane_painter *painter)
{
    uint32_t position = id_map_get(&drawing->positions, (uintptr_t)lane);
    if (!position)
        return;
    VEC_EACH(piece, &drawing->painters.items[position - 1]->out->list)
        lane_paint(painter, piece);
}

void close_up_draw(const struct close_up *close_up, const struct lane *lane, struct lane_runs *out)
{
    if (!lane->is_outline) {
        lane_draw(lane, &close_up->viewport, out);
        return;
    }
    out->list.count = 0;
    struct lane_painter painter = lane_painter_for(&close_up->viewport, out);
    const struct block_drawing *painted = NULL;
    size_t end = 0;
    for (size_t i = lane_find_chunks(lane, &close_up->viewport, &end); i < end; i++) {
        const struct lane_chunk *chunk = &lane->chunks.items[i];
        const struct block_drawing *drawing = close_up->blocks.items[chunk->block];
        if (!drawing)
            lane_paint(&painter, &chunk->whole);
        else if (drawing != painted)
            paint_block(painted = drawing, lane, &painter);
    }
    lane_painter_finish(&painter);
}
