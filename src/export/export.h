/* export.h: writes a profile in another tool's format. */
#pragma once

#include "export/output.h"
#include "query/selection.h"

/* One export at work. */
struct export_job {
    const struct profile *profile;
    const struct query *query;
    struct report *report;
    struct export_output *output;
    bool is_weighted; /* It holds time, or an event's count, where it would count samples. */
    struct grouping grouping;
    struct selection selection;
};

struct export_format {
    const char *name;
    const char *summary;   /* One line. */
    const char *file_name; /* Of an example. NULL for text, which may go to standard output. */
    /* NULL if it cannot be grouped. Otherwise its default keys, which may be "". */
    const char *default_keys;
    const char *frame_keys;  /* As for grouping_start(). */
    bool holds_only_samples; /* Unless it is weighted, it has no place for time without any. */
    struct error *(*write)(struct export_job *job);
};

/* Each is defined in its own NAME.c. */
#define EXPORT_FORMATS(X) X(folded) X(chrome) X(pprof) X(speedscope) X(svg) X(sqlite)

#define AS_FORMAT_DECLARATION(name) extern const struct export_format name##_format;
EXPORT_FORMATS(AS_FORMAT_DECLARATION)

/* Ends with NULL. */
extern const struct export_format *const export_formats[];

/* Fails with ERROR_USAGE and a list of the formats. */
struct error *export_format_find(const char *name, const struct export_format **out);

struct export_options {
    const struct export_format *format;
    const char *path; /* NULL for standard output. */
    bool is_weighted;
};

/* The report gets the warnings. */
struct error *export_run(const struct profile *profile, const struct query *query,
                         const struct export_options *options, struct report *report);

/* What the weights are of: "cpu", "wait", "wall" or an event's name. */
const char *export_measure_name(const struct export_job *job);
/* Microseconds, or the event's count. */
uint64_t export_amount(const struct export_job *job, uint64_t weight);
/* As reports show it: "NAME (ID)". It lives in the report's arena. */
const char *export_thread_name(const struct export_job *job, uint32_t thread);
