/* line_times.h: the time on each line of a function, and of the code inlined into it. */
#pragma once

#include "query/code/subject.h"

struct line_callee {
    const char *name;
    uint64_t total_ns;
    bool is_inlined;
};

struct line_time {
    /* Where results share a path, the row of FILES that stands for all. 0 where unknown. */
    uint32_t file;
    uint32_t line;
    uint32_t function; /* The subject, if it has code on this line. */
    bool is_own;       /* Whether it has. */
    uint64_t self_ns, total_ns;
    uint64_t heat_ns; /* Its total, less the time that the lines of inlined code show. */
    VEC(struct line_callee) callees; /* The dearest first. */
};

struct line_times {
    const struct subject *subject;
    VEC(struct line_time) lines;
    struct id_map line_ids; /* By file and line: the index in `lines`, plus one. */
    uint32_t *files;        /* By id: the file that stands for it. */
    uint64_t total_ns;      /* Of the function. */
};

/* `out` must be zeroed. Names live in the arena. */
void line_times_measure(const struct subject *subject, struct arena *arena, struct line_times *out);
void line_times_release(struct line_times *times);
/* NULL for a line without time. `file` is any of those with the path. */
struct line_time *line_times_find(const struct line_times *times, uint32_t file, uint32_t line);
