#include "query/annotations/task_path_stream.h"

#include <stdlib.h>

#include "base/id_map.h"
#include "base/interner.h"
#include "base/memory.h"
#include "query/annotations/task_paths.h"

enum {
    RING_COUNT = 1 << 18,
    /* Whole blocks are read, so the ring may be that far ahead of what was asked for. */
    REACH_COUNT = RING_COUNT - BLOCK_ROW_LIMIT,
};

struct task_path_stream {
    struct interner ids;
    struct task_paths *paths;
    struct profile_scan scan;
    uint32_t highest_read;
    struct id_map elders; /* 1 + the path of each task stack that is needed beyond the reach. */
    uint32_t ring[RING_COUNT];
};

static struct profile_scan scan_of(const struct profile *profile, enum table table,
                                   column_set columns)
{
    return (struct profile_scan){profile, table, .to_ns = UINT64_MAX, .columns = columns};
}

static uint32_t first_id(const struct profile_scan *scan)
{
    return scan->part->id_bases[TABLE_TASK_STACKS] + scan->block->first_id;
}

static void note_use(struct task_path_stream *stream, uint32_t used, uint32_t highest)
{
    if (used && highest - used > REACH_COUNT)
        id_map_put(&stream->elders, used, 1);
}

static void find_elders(const struct profile *profile, struct task_path_stream *stream)
{
    CLEANUP(profile_scan_release)
    struct profile_scan samples = scan_of(profile, TABLE_SAMPLES, COLUMN_OF(sample, task_stack));
    for (uint32_t highest = 0; profile_scan_next(&samples);) {
        const struct sample_row *rows = samples.rows;
        for (size_t i = 0; i < samples.row_count; i++) {
            highest = MAX(highest, rows[i].task_stack);
            note_use(stream, rows[i].task_stack, highest);
        }
    }
    CLEANUP(profile_scan_release)
    struct profile_scan stacks = scan_of(profile, TABLE_TASK_STACKS, COLUMN_OF(task_stack, parent));
    while (profile_scan_next(&stacks)) {
        const struct task_stack_row *rows = stacks.rows;
        for (uint32_t i = 0, first = first_id(&stacks); i < stacks.row_count; i++)
            note_use(stream, rows[i].parent, first + i);
    }
}

static uint32_t recall(const struct task_path_stream *stream, uint32_t task_stack)
{
    if (task_stack && stream->highest_read - task_stack < RING_COUNT)
        return stream->ring[task_stack % RING_COUNT];
    uint32_t elder = task_stack ? id_map_get(&stream->elders, task_stack) : 0;
    return elder ? elder - 1 : 0;
}

/* False at the end. */
static bool read_block(struct task_path_stream *stream)
{
    if (!profile_scan_next(&stream->scan))
        return false;
    const struct task_stack_row *row = stream->scan.rows, *end = row + stream->scan.row_count;
    for (uint32_t id = first_id(&stream->scan); row < end; row++, id++) {
        const struct task_path path = {recall(stream, row->parent), row->type, row->group,
                                       row->track};
        uint32_t number = interner_add(&stream->ids, &path, sizeof path);
        if (number == stream->paths->list.count)
            VEC_PUSH(&stream->paths->list, path);
        stream->ring[id % RING_COUNT] = number;
        stream->highest_read = id;
        if (id_map_get(&stream->elders, id))
            id_map_put(&stream->elders, id, number + 1);
    }
    return true;
}

static void go_to_start(const struct profile *profile, struct task_path_stream *stream)
{
    profile_scan_release(&stream->scan);
    stream->scan = scan_of(profile, TABLE_TASK_STACKS,
                           COLUMN_OF(task_stack, parent) | COLUMN_OF(task_stack, type) |
                               COLUMN_OF(task_stack, group) | COLUMN_OF(task_stack, track));
    stream->highest_read = 0;
}

struct task_path_stream *task_path_stream_create(const struct profile *profile,
                                                 struct task_paths *paths)
{
    struct task_path_stream *stream = MEMORY_NEW(struct task_path_stream);
    stream->paths = paths;
    VEC_EXTEND(&paths->list, 1);
    find_elders(profile, stream);
    go_to_start(profile, stream);
    while (read_block(stream)) /* Keys need all paths before the first sample. */
        continue;
    go_to_start(profile, stream);
    return stream;
}

void task_path_stream_destroy(struct task_path_stream *stream)
{
    if (!stream)
        return;
    interner_release(&stream->ids);
    profile_scan_release(&stream->scan);
    id_map_release(&stream->elders);
    free(stream);
}

uint32_t task_path_stream_find(struct task_path_stream *stream, uint32_t task_stack)
{
    while (task_stack > stream->highest_read && read_block(stream))
        continue;
    return recall(stream, task_stack);
}
