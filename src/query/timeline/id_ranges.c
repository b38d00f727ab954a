#include "query/timeline/id_ranges.h"

#include "query/annotations/annotation.h"

/* A zeroed range holds every id, so either half may be set first. */
struct id_range {
    _Atomic uint64_t lowest, complement_of_highest;
};

static const enum table tables[] = {TABLE_TASKS, TABLE_FRAMES, TABLE_MARKERS, TABLE_METADATA,
                                    TABLE_RELATIONS};

struct id_ranges id_ranges_for(const struct profile *profile, struct arena *arena)
{
    struct id_ranges ranges = {0};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        ranges.by_table[tables[i]] =
            ARENA_ARRAY(arena, struct id_range, profile_block_count(profile, tables[i]));
    return ranges;
}

struct id_pair {
    uint64_t one, other; /* As stored. Both are 0 for a row that names no instance. */
};

static inline struct id_pair ids_in(const struct profile_scan *scan, size_t row)
{
    uint64_t id = 0;
    if (scan->table == TABLE_TASKS) {
        id = ((const struct task_row *)scan->rows)[row].id;
    } else if (scan->table == TABLE_FRAMES) {
        id = ((const struct frame_row *)scan->rows)[row].id;
    } else if (scan->table == TABLE_MARKERS) {
        id = ((const struct marker_row *)scan->rows)[row].id;
    } else if (scan->table == TABLE_METADATA) {
        const struct metadata_row *metadata = (const struct metadata_row *)scan->rows + row;
        id = metadata->scope == SCOPE_TASK ? metadata->owner : 0;
    } else {
        const struct relation_row *relation = (const struct relation_row *)scan->rows + row;
        return (struct id_pair){relation->head, relation->tail};
    }
    return (struct id_pair){id, id};
}

void id_ranges_set(const struct id_ranges *ranges, enum table table, size_t block, uint64_t lowest,
                   uint64_t highest)
{
    ranges->by_table[table][block].lowest = lowest;
    ranges->by_table[table][block].complement_of_highest = ~highest;
}

void id_ranges_learn(const struct id_ranges *ranges, const struct profile_scan *scan, size_t block)
{
    uint64_t lowest = UINT64_MAX, highest = 0, base = annotation_id_base(scan->profile, scan->part);
    for (size_t row = 0; row < scan->row_count; row++) {
        struct id_pair ids = ids_in(scan, row);
        if (!ids.one && !ids.other)
            continue;
        lowest = MIN(lowest, MIN(ids.one, ids.other) + base);
        highest = MAX(highest, MAX(ids.one, ids.other) + base);
    }
    id_ranges_set(ranges, scan->table, block, lowest, highest);
}

void id_search_restart(struct id_search *search, uint64_t id)
{
    search->id = id;
    search->block = search->next_row = 0;
}

static bool load_if_promising(struct id_search *search)
{
    const struct id_range *range = &search->ranges->by_table[search->scan.table][search->block];
    if (search->id < range->lowest || search->id > ~range->complement_of_highest)
        return false;
    if (search->loaded_block == search->block + 1)
        return true;
    search->scan.to_ns = UINT64_MAX;
    bool is_read = profile_scan_block(&search->scan, search->block);
    search->loaded_block = is_read ? search->block + 1 : 0;
    if (is_read)
        id_ranges_learn(search->ranges, &search->scan, search->block);
    return is_read;
}

const void *id_search_next(struct id_search *search)
{
    const struct profile_scan *scan = &search->scan;
    size_t block_count = search->id ? profile_block_count(scan->profile, scan->table) : 0;
    for (; search->block < block_count; search->block++, search->next_row = 0) {
        if (!load_if_promising(search))
            continue;
        uint64_t stored_id = search->id - annotation_id_base(scan->profile, scan->part);
        while (stored_id && search->next_row < scan->row_count) {
            size_t row = search->next_row++;
            struct id_pair ids = ids_in(scan, row);
            if (ids.one == stored_id || ids.other == stored_id)
                return (const char *)scan->rows + row * schema_tables[scan->table].row_bytes;
        }
    }
    return NULL;
}

void id_search_release(struct id_search *search)
{
    profile_scan_release(&search->scan);
}
