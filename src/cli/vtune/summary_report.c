/* summary_report.c: the summary, as indented facts and short tables. */
#include <string.h>

#include "cli/vtune/reports.h"
#include "query/events/event_list.h"
#include "query/view.h"

enum {
    TOP_COUNT = 5,
    INDENT = 4,
};

struct fact {
    int level;
    const char *title;
    const char *name; /* Of the row in our summary. The fact is left out where there is none. */
};

static const struct fact run_facts[] = {
    {0, "Elapsed Time", "elapsed_s"},     {1, "CPU Time", "cpu_s"},
    {2, "Effective Time", "effective_s"}, {2, "Spin Time", "spin_s"},
    {2, "Overhead Time", "overhead_s"},   {1, "Wait Time", "wait_s"},
    {1, "Total Thread Count", "threads"},
};

struct summary {
    struct reporter *reporter;
    struct text *out;
};

static struct cell value_of(const struct report *summary, const char *name)
{
    VEC_EACH(row, &summary->rows) {
        if (strcmp(row->cells[0].text, name) == 0)
            return row->cells[1];
    }
    return (struct cell){0};
}

static struct error *ask_summary(struct reporter *reporter, const struct profile *profile,
                                 struct report **out)
{
    struct query query = reporter_query(reporter, &summary_view, NULL);
    return reporter_ask(reporter, profile, &query, out);
}

/* An empty value makes a heading. */
static void write_fact(const struct summary *summary, int level, const char *title,
                       struct cell value)
{
    struct sheet_format format = summary->reporter->format;
    if (format.delimiter)
        text_printf(summary->out, "%d%s%s%s", level, format.delimiter, title, format.delimiter);
    else
        text_printf(summary->out, "%*s%s%s", level * INDENT, "", title,
                    value.type == CELL_EMPTY ? "" : ": ");
    sheet_append_cell(summary->out, value, COLUMN_BESIDE_SHARES, format);
    text_append_char(summary->out, '\n');
}

static void write_table(const struct summary *summary, const char *title, struct report *table)
{
    struct sheet_format format = summary->reporter->format;
    if (format.delimiter)
        format.margin = arena_printf(&table->arena, "0%s", format.delimiter);
    else
        text_append_char(summary->out, '\n');
    write_fact(summary, 0, title, (struct cell){0});
    sheet_write(table, format, summary->out);
}

/* Shows `columns` of the first rows, and sums the numbers of the rest in one row. */
static void write_top(const struct summary *summary, const char *title, struct report *list,
                      const char *const *columns, uint64_t whole_ns)
{
    CLEANUP(report_cleanup) struct report *top = report_create();
    for (const char *const *column = columns; *column; column++)
        VEC_PUSH(&top->columns, list->columns.items[report_find_column(list, *column)]);
    size_t ranking = 0, count = top->columns.count;
    while (top->columns.items[ranking].style != STYLE_NUMBER)
        ranking++;
    if (whole_ns)
        sheet_add_number(top, "% of CPU Time(%)", NULL, COLUMN_FRACTION);
    report_sort(list, (struct report_order){report_find_column(list, columns[ranking]), true});
    struct cell *cells = NULL;
    VEC_EACH(row, &list->rows) {
        size_t number = (size_t)(row - list->rows.items);
        if (!report_cell(list, row, columns[ranking]).integer)
            break;
        cells = number <= TOP_COUNT ? report_add_row(top)->cells : cells;
        for (size_t i = 0; i < count; i++) {
            struct cell cell = report_cell(list, row, columns[i]);
            if (number <= TOP_COUNT)
                cells[i] = cell;
            else if (cell.type == CELL_TEXT || text_starts_with(columns[i], "Average"))
                cells[i] = cell_text(i == 0 ? "[Others]" : "N/A");
            else
                cells[i].integer += cell.integer;
        }
        if (whole_ns)
            cells[count] = cell_real(report_percent((uint64_t)cells[ranking].integer, whole_ns));
    }
    if (top->rows.count)
        write_table(summary, title, top);
}

/* The table is left out where the list lacks one of its columns. */
static struct error *add_top(const struct summary *summary, const char *title, const char *grouping,
                             const char *const *columns, uint64_t whole_ns)
{
    CLEANUP(report_cleanup) struct report *list = report_create();
    TRY(vtune_hotspots(summary->reporter, grouping, list));
    for (const char *const *column = columns; *column; column++) {
        if (report_find_column(list, *column) == SIZE_MAX)
            return NULL;
    }
    write_top(summary, title, list, columns, whole_ns);
    return NULL;
}

static void write_platform(const struct summary *summary)
{
    const struct store_reader *first =
        profile_parts(summary->reporter->profile, &(size_t){0})->reader;
    static const struct {
        const char *title;
        enum property property;
    } facts[] = {
        {"Application Command Line", PROPERTY_COMMAND},
        {"Operating System", PROPERTY_SYSTEM},
        {"Computer Name", PROPERTY_HOST},
        {"Collector Type", PROPERTY_COLLECTOR},
    };
    write_fact(summary, 0, "Collection and Platform Info", (struct cell){0});
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        write_fact(summary, 1, facts[i].title,
                   cell_text(store_reader_property(first, facts[i].property)));
    write_fact(summary, 1, "CPU", (struct cell){0});
    write_fact(summary, 2, "Name", cell_text(store_reader_property(first, PROPERTY_CPU_MODEL)));
    write_fact(summary, 2, "Logical CPU Count",
               cell_integer((int64_t)store_reader_statistic(first, STATISTIC_CPU_COUNT)));
}

static struct error *write_tables(const struct summary *summary, uint64_t cpu_ns)
{
    static const char *const functions[] = {"Function", "Module", "CPU Time", NULL};
    static const char *const tasks[] = {"Task Type", "Task Time", "Task Count", "Average Task Time",
                                        NULL};
    static const char *const objects[] = {"Sync Object", "Wait Time", "Wait Count", NULL};
    const struct profile *profile = summary->reporter->profile;
    TRY(add_top(summary, "Top Hotspots", "function", functions, cpu_ns));
    if (profile_count(profile, TABLE_TASK_TYPES))
        TRY(add_top(summary, "Top Tasks", "task", tasks, 0));
    if (profile_statistic(profile, STATISTIC_THREADING))
        TRY(add_top(summary, "Top Waiting Objects", "sync-obj", objects, 0));
    return NULL;
}

static struct error *write_events(const struct summary *summary)
{
    struct query query = reporter_query(summary->reporter, &events_view, NULL);
    CLEANUP(report_cleanup) struct report *events = NULL;
    TRY(reporter_ask(summary->reporter, summary->reporter->profile, &query, &events));
    CLEANUP(report_cleanup) struct report *table = report_create();
    sheet_add_key(table, "Hardware Event Type");
    sheet_add_number(table, "Hardware Event Count", NULL, COLUMN_BESIDE_SHARES);
    sheet_add_number(table, "Hardware Event Sample Count", NULL, COLUMN_BESIDE_SHARES);
    VEC_EACH(row, &events->rows) {
        struct cell *cells = report_add_row(table)->cells;
        cells[0] = report_cell(events, row, "event");
        cells[1] = report_cell(events, row, "count");
        cells[2] = report_cell(events, row, "samples");
    }
    write_table(summary, "Hardware Events", table);
    return NULL;
}

struct error *vtune_summary(struct reporter *reporter, struct text *out)
{
    struct summary summary = {reporter, out};
    CLEANUP(report_cleanup) struct report *ours = NULL;
    TRY(ask_summary(reporter, reporter->profile, &ours));
    const char *delimiter = reporter->format.delimiter;
    if (delimiter)
        text_printf(out, "Hierarchy Level%sMetric Name%sMetric Value\n", delimiter, delimiter);
    for (const struct fact *fact = run_facts; fact < run_facts + COUNT_OF(run_facts); fact++) {
        struct cell value = value_of(ours, fact->name);
        if (value.type != CELL_EMPTY)
            write_fact(&summary, fact->level, fact->title, value);
    }
    write_fact(&summary, 1, "Paused Time",
               cell_duration((int64_t)profile_statistic(reporter->profile, STATISTIC_PAUSED_NS)));
    TRY(write_tables(&summary, (uint64_t)value_of(ours, "cpu_s").integer));
    if (event_list_has_counts(reporter->profile))
        TRY(write_events(&summary));
    write_platform(&summary);
    return NULL;
}

struct error *vtune_compare_summary(struct reporter *reporter, const char *grouping,
                                    struct report *sheet)
{
    (void)grouping;
    CLEANUP(report_cleanup) struct report *first = NULL, *second = NULL;
    TRY(ask_summary(reporter, reporter->profile, &first));
    TRY(ask_summary(reporter, runs_reference(&reporter->runs)->profile, &second));
    sheet_add_key(sheet, "Metric Name");
    vtune_comparison_add_columns(sheet, "Metric Value", false);
    for (const struct fact *fact = run_facts; fact < run_facts + COUNT_OF(run_facts); fact++) {
        struct cell one = value_of(first, fact->name), other = value_of(second, fact->name);
        if (one.type == CELL_EMPTY || other.type == CELL_EMPTY)
            continue;
        struct cell *cells = report_add_row(sheet)->cells;
        cells[0] = cell_text(fact->title);
        vtune_comparison_fill(cells + 1, one, other);
    }
    return NULL;
}
