/* annotation_scan.h: a walk over the annotations that a query keeps, a block at a time.
 * An annotation is in the time range if it starts there. */
#pragma once

#include "query/annotations/block_lineages.h"
#include "query/filter.h"

struct grouping;

struct annotation_scan {
    /* The current annotation, and its row, which is valid until the next. */
    struct annotation at;
    const void *row;

    struct task_types types;
    struct instance_index index; /* Empty unless asked for, or a filter needs it. */
    struct profile_scan blocks;

    const struct annotation_source *source;
    const struct query *query;
    struct report *report;
    VEC(struct filter) filters;
    uint32_t *threads_by_process;
    size_t next_row;
    uint64_t kept_count;
    unsigned options;
    struct relation_row parent_relation;
    uint32_t parents; /* The lineage of the parent of the current row of TASKS. */
    struct block_lineages lineages;
    const struct store_block *traced_block;
};

enum annotation_scan_option {
    SCAN_WITH_INDEX = 1 << 0,
    SCAN_QUIETLY = 1 << 1,   /* It serves another view, so only damage is worth a warning. */
    SCAN_LENIENTLY = 1 << 2, /* It passes over a filter that means nothing for the table. */
};

/* A scan of TABLE_TASKS leaves out groups. One of TABLE_RELATIONS also gives a relation for each
 * task or group that named its parent. Fails for a filter
 * that means nothing for the table. Release `out` also after a failure. */
struct error *annotation_scan_start(const struct profile *profile, const struct query *query,
                                    enum table table, unsigned options, struct report *report,
                                    struct annotation_scan *out);
/* False at the end, where it adds its warnings to the report. */
bool annotation_scan_next(struct annotation_scan *scan);
/* For those who read the blocks themselves, in place of annotation_scan_next(). It makes a row of
 * the block the current one, and says whether the filters keep it; the caller tests the range. */
bool annotation_scan_offer(struct annotation_scan *scan, const struct profile_scan *block,
                           const void *row);
/* The same in two steps, for a task whose parent has the lineage `parents`. False for a group. */
bool annotation_scan_move_to_task(struct annotation_scan *scan, const struct profile_part *part,
                                  const struct task_row *task, uint32_t parents);
bool annotation_scan_passes_filters(struct annotation_scan *scan);
void annotation_scan_finish(const struct annotation_scan *scan);
void annotation_scan_release(struct annotation_scan *scan);

/* Groups by the query's keys. Fails, with a list of those that would do, unless each means
 * something for the table. */
struct error *annotation_scan_start_grouping(const struct annotation_scan *scan,
                                             struct grouping *out);
/* Titles the report with the count so far and the query's filters. */
void annotation_scan_set_title(const struct annotation_scan *scan);

static inline bool annotation_scan_is_in_range(const struct annotation_scan *scan, uint64_t time_ns)
{
    return time_ns >= scan->blocks.from_ns && time_ns < scan->blocks.to_ns;
}

/* The instance id of a number in the current row. */
static inline uint64_t annotation_scan_id(const struct annotation_scan *scan, uint64_t id)
{
    return annotation_id(scan->blocks.profile, scan->blocks.part, id);
}

static inline const struct instance *annotation_scan_find(struct annotation_scan *scan, uint64_t id)
{
    return instance_index_find(&scan->index, annotation_scan_id(scan, id));
}
