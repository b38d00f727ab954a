/* report.h: the answer to a query: a table, with warnings and with hints for showing it as text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

enum cell_type {
    CELL_EMPTY, /* null in JSON. */
    CELL_TEXT,
    CELL_INTEGER,
    CELL_DURATION, /* `integer` is nanoseconds, and is shown as seconds. */
    CELL_REAL,
};

struct cell {
    enum cell_type type;
    union {
        const char *text; /* Any bytes. Borrowed from the report's arena or the profile. */
        int64_t integer;
        double real;
    };
};

static inline struct cell cell_text(const char *text)
{
    return (struct cell){.type = CELL_TEXT, .text = text};
}

static inline struct cell cell_integer(int64_t integer)
{
    return (struct cell){.type = CELL_INTEGER, .integer = integer};
}

static inline struct cell cell_duration(int64_t duration_ns)
{
    return (struct cell){.type = CELL_DURATION, .integer = duration_ns};
}

static inline struct cell cell_real(double real)
{
    return (struct cell){.type = CELL_REAL, .real = real};
}

/* Orders numbers by value and texts by their bytes. */
int cell_compare(const struct cell *a, const struct cell *b);

/* How text shows a column. */
enum column_style {
    STYLE_TEXT,     /* Cut at its end where there is no room. */
    STYLE_FUNCTION, /* Loses parameters, then template arguments, and then its middle. */
    STYLE_PATH,     /* Loses its leading folders. */
    STYLE_CODE,     /* Tabs are expanded; cut at its end. */
    STYLE_NUMBER,   /* Set to the right, and never cut. */
    STYLE_SHARE,    /* A duration, and its percentage of `whole_ns`. These columns come first. */
};

enum column_flag {
    COLUMN_BAR = 1 << 0,        /* With STYLE_SHARE: text draws a bar too. */
    COLUMN_DATA_ONLY = 1 << 1,  /* In CSV and JSON, but not in text. */
    COLUMN_TEXT_ONLY = 1 << 2,  /* The opposite. */
    COLUMN_OPTIONAL = 1 << 3,   /* Text drops it where room is short, or it is blank throughout. */
    COLUMN_BLANK_ZERO = 1 << 4, /* Text leaves a zero blank. */
    COLUMN_GROUP_KEYS = 1 << 5, /* In a view's declaration: the group keys go here. */
    COLUMN_RISING = 1 << 6, /* Its numbers are names or places, so --sort puts the lowest first. */
    COLUMN_TELLS_NONE = 1 << 7,      /* Text writes [none] for an empty cell. */
    COLUMN_MOMENT = 1 << 8,          /* A time since the start: text shows it to the microsecond. */
    COLUMN_KEPT_LONGER = 1 << 9,     /* With COLUMN_OPTIONAL: the last of those to be dropped. */
    COLUMN_UNIT_OF_SHARES = 1 << 10, /* Text gives it in seconds where it gives the shares so. */
    COLUMN_BESIDE_SHARES = 1 << 12,  /* Text shows it after the shares, before the names. */
    COLUMN_FRACTION = 1 << 13,       /* From 0 to 1. Text shows a percentage. */
    COLUMN_RATIO = 1 << 14,          /* Text shows two decimals. */
};

/* A table of these ends with a zeroed entry. */
struct column {
    const char *id;    /* In CSV and JSON, and for --sort. */
    const char *title; /* In text. */
    enum column_style style;
    unsigned flags;
    const char *help;
};

enum row_flag {
    ROW_INLINED = 1 << 0, /* Text marks the function as inlined. */
    ROW_FOCUS = 1 << 1,   /* A terminal too small for all rows shows those around the first such. */
    ROW_STRONG = 1 << 2,
    ROW_FAINT = 1 << 3,
    ROW_PARTLY_INLINED = 1 << 4,
    ROW_RECURSIVE = 1 << 5, /* It stands for every level of a direct recursion. */
};

/* All but `cells` matters to text alone. */
struct report_row {
    struct cell *cells;  /* One for each column. */
    const char *heading; /* A line above the row, or NULL. */
    const char *note;    /* Lines below it, or NULL. */
    uint32_t depth;      /* In a tree. */
    uint32_t flags;
};

struct report_fact {
    const char *label; /* NULL for a paragraph. */
    const char *text;
    bool is_command; /* To be pasted into a shell. */
};

/* Text that follows the table. */
struct report_section {
    const char *title; /* Or NULL. */
    VEC(struct report_fact) facts;
    struct report *table; /* Owned, or NULL. */
    bool holds_warnings;  /* The report's warnings go here, and not at the end. */
};

/* The view that shows what a warning is about. */
struct report_lead {
    const char *view;
    const char *group_by, *filter, *search; /* Each may be NULL. */
    const char *warning;
};

struct report {
    VEC(struct column) columns;
    VEC(struct report_row) rows;
    uint64_t sunk_row_count; /* Rows before these, which went to the query's sink. */
    VEC(const char *) warnings;
    VEC(struct report_lead) leads;
    struct arena arena;

    /* For text alone. */
    const char *title;   /* Or NULL. */
    uint64_t whole_ns;   /* What 100% stands for. */
    const char *unit;    /* The event whose counts the shares are. NULL for time. */
    double period_ns;    /* How much of the whole one sample stands for, in a view of samples. */
    const char *subject; /* The function that a view of code chose by itself, or NULL. */
    bool is_tree;
    bool repeats_chains;      /* Its branches share long chains, which text shows once. */
    bool is_told_in_sections; /* Text leaves the table out. */
    bool shows_every_row;     /* The user chose the rows, so ROW_FOCUS cuts none. */
    VEC(const char *) notes;  /* Below the table. */
    VEC(struct report_section) sections;
};

struct report *report_create(void);
void report_destroy(struct report *report);
DEFINE_CLEANUP(report, report_destroy)

/* Add all columns before the first row. */
void report_add_columns(struct report *report, const struct column *columns);
/* SIZE_MAX if there is none. */
size_t report_find_column(const struct report *report, const char *id);
/* Its cells are empty. The pointer is valid until the next row is added. */
struct report_row *report_add_row(struct report *report);
/* Likewise until the next section. */
struct report_section *report_add_section(struct report *report, const char *title);
/* A row of a report whose two columns are a name and a value. */
void report_add_pair(struct report *report, const char *name, struct cell value);
/* Adds to the latest section. `label` is NULL for a paragraph. */
PRINTF_LIKE(3, 4)
struct report_fact *report_add_fact(struct report *report, const char *label, const char *format,
                                    ...);

/* A whole sentence with its remedy, for every format. A repeat is dropped. */
PRINTF_LIKE(2, 3) void report_warn(struct report *report, const char *format, ...);
/* Likewise, for one whose detail the viewer can show. The report borrows the lead's texts. */
PRINTF_LIKE(3, 4)
void report_warn_and_lead(struct report *report, struct report_lead lead, const char *format, ...);
PRINTF_LIKE(2, 3) void report_note(struct report *report, const char *format, ...);

/* A part of the whole: "1.250 s", or "300 page-faults". It is kept in the report's arena. */
const char *report_amount(struct report *report, uint64_t amount);

static inline double report_percent(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

struct report_order {
    size_t column;
    bool is_descending;
};

/* Reads COLUMN, COLUMN:asc or COLUMN:desc. Numbers fall and texts rise, unless it says otherwise.
 */
struct error *report_parse_order(const struct report *report, const char *typed,
                                 struct report_order *out);
/* Below 0 if `a` comes first. */
int report_order_compare(struct report_order order, const struct cell *a, const struct cell *b);
/* Equal rows keep their order. */
void report_sort(struct report *report, struct report_order order);
