/* text_fields.h: turns a report's columns into the fields of a line, and fits them to a width. */
#pragma once

#include "base/text.h"
#include "render/text_lines.h"

enum field_kind {
    FIELD_KIND_NUMBER,
    FIELD_KIND_PERCENT,
    FIELD_KIND_BAR,
    FIELD_KIND_TEXT,
};

struct field {
    size_t column;
    enum field_kind kind;
    const char *title;
    size_t gap, width; /* The gap comes before it. */
    bool holds_name;   /* It shows the tree, and marks what is inlined. */
    bool is_cramped;   /* Its names are cut hard, so the marks are short. */
    bool is_blank;     /* In every line. */
};

struct text_fields {
    const struct report *report;
    VEC(struct field) list;
    size_t name_column;
};

/* Times come first, so that long names cannot push them out of sight. */
void text_fields_choose(const struct report *report, struct text_fields *out);
/* `width` is 0 for no limit. */
void text_fields_fit(struct text_fields *fields, const struct text_lines *lines, size_t width);
void text_fields_release(struct text_fields *fields);

/* Appends a field's whole, harmless text, without branches or mark. Nothing for a bar. */
void text_fields_append(const struct text_fields *fields, const struct field *field,
                        const struct report_row *row, struct text *out);
/* What follows the name of an inlined or recursive function, or "". */
const char *text_fields_mark(const struct report_row *row, bool is_short);
