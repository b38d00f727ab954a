/* task_totals.h: sums tasks into rows, for the views that show their statistics. */
#pragma once

#include "analysis/durations.h"
#include "query/annotations/task_walk.h"

/* In this order in every such view. */
#define TASK_TOTAL_COLUMNS                                                                      \
    {"count", "Count", STYLE_NUMBER, 0, "Instances"},                                           \
        {"total_s", "Total", STYLE_NUMBER, 0, "The sum of their durations"},                    \
        {"self_s", "Self", STYLE_NUMBER, 0, "The same, without the tasks nested in them"},      \
        {"cpu_s", "CPU", STYLE_NUMBER, COLUMN_BLANK_ZERO,                                       \
         "CPU time sampled in them and in the tasks nested in them"},                           \
        {"min_s", "Min", STYLE_NUMBER, COLUMN_OPTIONAL, "The shortest duration"},               \
        {"p50_s", "Median", STYLE_NUMBER, 0, "The median duration"},                            \
        {"p99_s", "99%", STYLE_NUMBER, COLUMN_OPTIONAL, "The duration that 99% do not exceed"}, \
        {"max_s", "Max", STYLE_NUMBER, 0, "The longest duration"},                              \
        {"slowest_id", "Slowest", STYLE_NUMBER, COLUMN_DATA_ONLY, "The id of that instance"},   \
        {"slowest_start_s", "At", STYLE_NUMBER, COLUMN_DATA_ONLY, "When it started"},           \
    {                                                                                           \
        "unended", "Unended", STYLE_NUMBER, COLUMN_OPTIONAL | COLUMN_BLANK_ZERO,                \
            "Instances that never ended"                                                        \
    }

struct task_total {
    struct durations durations;
    uint64_t self_ns, cpu_ns;
    uint64_t slowest_place, slowest_id, slowest_start_ns;
    uint64_t unended_count;
};

struct task_totals {
    VEC(struct task_total) list; /* By row. */
};

/* Runs the scan to its end. The classes are the rows. */
void task_totals_collect(struct annotation_scan *scan, struct task_classifier classifier,
                         struct task_totals *out);
void task_totals_release(struct task_totals *totals);

/* Fills the cells of TASK_TOTAL_COLUMNS. */
void task_total_fill(const struct task_total *total, struct cell *cells);
