/* view.h: the declaration of a view, from which its help and its columns follow. */
#pragma once

#include "query/query.h"

/* The columns of CPU time that other events get counterparts of. */
struct view_counts {
    const char *self, *total;   /* The second may be NULL. */
    const char *naming_columns; /* What tells rows apart, between commas. NULL for the keys. */
};

struct view {
    const char *name;
    const char *summary; /* One line. */
    /* NULL if the view cannot be grouped. Otherwise its default keys, which may be "". */
    const char *default_keys;
    const struct column *columns;
    /* --function must be given. In other views it acts as --under. */
    bool needs_function;
    /* It applies --sort itself. Other views' rows are sorted once they have run. */
    bool sorts_itself;
    /* Its keys and filters test annotations, and not samples. */
    bool lists_annotations;
    struct view_counts counts;
    /* Whatever --time says. So do those that list annotations. */
    bool counts_cpu_time;
    /* Adds the columns, with report_add_columns() or grouping_add_columns(), and then the rows.
     * --limit is applied afterwards. */
    struct error *(*run)(const struct profile *profile, const struct query *query,
                         struct report *report);
};

/* Each is defined in its own NAME_view.c. */
#define VIEWS(X)   \
    X(summary)     \
    X(hotspots)    \
    X(top_down)    \
    X(bottom_up)   \
    X(callers)     \
    X(source)      \
    X(asm)         \
    X(loops)       \
    X(hazards)     \
    X(strides)     \
    X(events)      \
    X(uarch)       \
    X(accesses)    \
    X(threads)     \
    X(waits)       \
    X(locks)       \
    X(concurrency) \
    X(serial)      \
    X(ranks)       \
    X(tasks)       \
    X(task_tree)   \
    X(instances)   \
    X(frames)      \
    X(hitches)     \
    X(markers)     \
    X(counters)    \
    X(metadata)    \
    X(relations)

#define AS_VIEW_DECLARATION(name) extern const struct view name##_view;
VIEWS(AS_VIEW_DECLARATION)

/* Ends with NULL. */
extern const struct view *const views[];

/* Fails with ERROR_USAGE and a list of the views. */
struct error *view_find(const char *name, const struct view **out);
