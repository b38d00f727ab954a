/* text_lines.h: chooses the lines that a table shows, and draws the branches of a tree. */
#pragma once

#include "base/os_terminal.h"
#include "query/report.h"

struct text_line {
    const struct report_row *row; /* NULL where the line stands for several rows. */
    const char *fold;             /* What it says then. */
    const char *branches;         /* What stands before the name. */
};

struct text_lines {
    VEC(struct text_line) list;
    size_t above_count, below_count; /* Rows outside the window around ROW_FOCUS. */
    bool aligns_only_children;       /* The tree is too deep to indent every level. */
    struct arena arena;
};

/* `name_column` is the one that shows the tree. */
void text_lines_plan(const struct report *report, size_t name_column,
                     const struct os_terminal *terminal, struct text_lines *out);
void text_lines_release(struct text_lines *lines);
