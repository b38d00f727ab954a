/* dataset.h: a profile as flat tables that a query filters, for SQL and for exports. table.h
 * declares them, and table_cursor.h reads them.
 *
 * Each filter narrows the tables for whose rows it has a meaning, and leaves the others whole.
 * Threads: no locking. */
#pragma once

#include "query/annotations/annotation_scan.h"
#include "query/dataset/sample_picker.h"
#include "query/dataset/stack_tree.h"
#include "query/time_classes.h"

struct dataset_property {
    uint32_t part;
    const char *name;
    struct cell value;
};

struct dataset {
    const struct profile *profile;
    const struct query *query;
    struct report *report;
    size_t cache_limit_bytes; /* For each column that is looked up. */

    struct stack_tree stacks;
    struct task_types types;
    struct sample_picker samples;
    struct time_classes classes;
    struct annotation_scan *filters[TABLE_COUNT]; /* NULL if the query has none. */
    uint64_t *sample_numbers;                     /* By block: that of its first row. */
    VEC(struct dataset_property) properties;

    struct profile_scan scans[TABLE_COUNT];
    struct id_map damaged_blocks;
    VEC(struct row_index *) indexes;
    struct arena cell_texts; /* Of the latest cell. */
};

/* `profile` is from query_prepare(). Release `out` also after a failure. */
struct error *dataset_start(const struct profile *profile, const struct query *query,
                            enum tree_detail detail, struct report *report, struct dataset *out);
void dataset_release(struct dataset *data);

/* The scan at that block, or NULL if the block is damaged or outside the query's range. */
const struct profile_scan *dataset_read_block(struct dataset *data, enum table table,
                                              size_t number);
bool dataset_has_read(const struct dataset *data, enum table table);
/* Whether the query keeps a row of the scan's block, as an annotation of the kind `table`. */
bool dataset_keeps(struct dataset *data, enum table table, const struct profile_scan *scan,
                   const void *row, uint64_t time_ns);
/* The id of the innermost task in a task stack, or 0. */
uint64_t dataset_task_of(const struct dataset *data, uint32_t task_stack);

/* Warns of what was damaged or lost in the tables that were read. */
void dataset_warn(const struct dataset *data);
