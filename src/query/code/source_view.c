/* source_view.c: one function's source, with self and total time on every line. */
#include <inttypes.h>

#include "base/template_name.h"
#include "base/utf8.h"
#include "query/code/code_warnings.h"
#include "query/code/crowded_line.h"
#include "query/code/source_layout.h"
#include "query/hazards/marks.h"
#include "query/small_rows.h"
#include "query/view.h"

enum {
    FILE_CELL,
    LINE_CELL,
    SELF_CELL,
    TOTAL_CELL,
    TEXT_CELL,
    CALLEE_CELL,
    FUNCTION_CELL,
    INSTRUCTIONS_CELL,
    HAZARDS_CELL,
};

static const struct column columns[] = {
    {"file", "File", STYLE_PATH, COLUMN_DATA_ONLY, "The source file"},
    {"line", "Line", STYLE_NUMBER, COLUMN_RISING, "Empty for code that has no line"},
    {"self_s", "Self", STYLE_SHARE, COLUMN_BLANK_ZERO, "CPU time in the line's own instructions"},
    {"total_s", "Total", STYLE_SHARE, COLUMN_BAR | COLUMN_BLANK_ZERO,
     "With what it calls, inlined or not"},
    {"text", "Source", STYLE_CODE, 0, "The line, if its file is embedded"},
    {"callee", "Callee", STYLE_TEXT, COLUMN_DATA_ONLY,
     "What the line calls, the dearest first, joined by '; '"},
    {"function", "Function", STYLE_TEXT, COLUMN_DATA_ONLY, "Whose line it is, if it has time"},
    {"hot_instructions", "Instructions", STYLE_TEXT, COLUMN_DATA_ONLY,
     "For a line that stands for a whole loop or many instructions"},
    {"hazards", "Hazards", STYLE_TEXT, COLUMN_DATA_ONLY,
     "Their kinds, joined by '; ', with --analysis memory-access"},
    {0},
};

enum {
    SHOWN_CALLEE_LIMIT = 3,
    READABLE_LINE_BYTES = 400
};

struct sheet {
    struct subject subject;
    struct line_times lines;
    struct code_times code;
    struct findings findings;
    struct source_layout layout;
    struct id_map shown_lines;
    bool lacks_inlined_text;
    const struct line_time *hottest;
    uint64_t least_ns; /* Of a line or a callee that is worth a reader's time. */
    struct report *report;
};

static void sheet_release(struct sheet *sheet)
{
    id_map_release(&sheet->shown_lines);
    source_layout_release(&sheet->layout);
    findings_release(&sheet->findings);
    code_times_release(&sheet->code);
    line_times_release(&sheet->lines);
    subject_release(&sheet->subject);
}

static struct cell callee_cell(const struct line_time *line, struct arena *arena)
{
    CLEANUP(text_release) struct text names = {0};
    VEC_EACH(callee, &line->callees)
        text_printf(&names, "%s%s", names.length ? "; " : "", callee->name);
    return names.length ? cell_text(arena_copy_string(arena, names.data)) : (struct cell){0};
}

static const char *note_for(const struct sheet *sheet, const struct line_time *line,
                            const char *instructions)
{
    CLEANUP(text_release) struct text note = {0};
    for (size_t i = 0; i < MIN(line->callees.count, SHOWN_CALLEE_LIMIT); i++) {
        const struct line_callee *callee = &line->callees.items[i];
        if (callee->total_ns < sheet->least_ns)
            break;
        text_printf(&note, "%s%5.1f%%  in ", note.length ? "\n" : "",
                    report_percent(callee->total_ns, sheet->report->whole_ns));
        template_name_append_brief(&note, callee->name);
        text_append_string(&note, callee->is_inlined ? " (inlined)" : "");
    }
    if (instructions)
        text_printf(&note, "%s%s", note.length ? "\n" : "", instructions);
    return note.length ? arena_copy_string(&sheet->report->arena, note.data) : NULL;
}

static void fill_times(const struct sheet *sheet, const struct line_time *line,
                       struct report_row *row)
{
    const struct function_row *functions =
        profile_rows(sheet->subject.selection.profile, TABLE_FUNCTIONS);
    row->cells[SELF_CELL] = cell_duration(line->self_ns);
    row->cells[TOTAL_CELL] = cell_duration(line->total_ns);
    row->cells[CALLEE_CELL] = callee_cell(line, &sheet->report->arena);
    row->cells[FUNCTION_CELL] =
        cell_text(line->function ? functions[line->function].name : sheet->subject.set.name);
    const char *instructions =
        crowded_line_explain(&sheet->lines, &sheet->code, line, sheet->report);
    if (instructions)
        row->cells[INSTRUCTIONS_CELL] = cell_text(instructions);
    row->note = note_for(sheet, line, instructions);
    row->flags = line == sheet->hottest ? ROW_FOCUS | ROW_STRONG : 0;
}

static const char *text_of(const struct sheet *sheet, const struct source_page *page, uint32_t line)
{
    bool is_for_reading = sheet->subject.query.is_for_reading;
    if (line == 0)
        return is_for_reading ? "(code without a line)" : "";
    const char *text = line <= page->text.line_count ? page->text.lines[line] : "";
    size_t length = 0;
    while (is_for_reading && text[length] && length < READABLE_LINE_BYTES)
        length += utf8_first(text + length).size_bytes;
    if (is_for_reading && text[length])
        return arena_printf(&sheet->report->arena, "%.*s ...", (int)length, text);
    return text;
}

static const char *path_of(const struct sheet *sheet, uint32_t file)
{
    const struct file_row *files = profile_rows(sheet->subject.selection.profile, TABLE_FILES);
    return files[file].path;
}

static struct report_row *add_row(const struct sheet *sheet, const struct source_page *page,
                                  uint32_t number)
{
    struct report_row *row = report_add_row(sheet->report);
    if (page->file)
        row->cells[FILE_CELL] = cell_text(path_of(sheet, page->file));
    if (number)
        row->cells[LINE_CELL] = cell_integer(number);
    row->cells[SELF_CELL] = row->cells[TOTAL_CELL] = cell_duration(0);
    row->cells[TEXT_CELL] = cell_text(text_of(sheet, page, number));
    const struct line_time *line = line_times_find(&sheet->lines, page->file, number);
    if (line)
        fill_times(sheet, line, row);
    hazard_marks_line(&sheet->findings, path_of(sheet, page->file), number, row, HAZARDS_CELL,
                      &sheet->report->arena);
    return row;
}

/* False if the line has its row already. */
static bool claim_line(struct sheet *sheet, uint32_t file, uint32_t number)
{
    size_t count = sheet->shown_lines.count;
    return id_map_intern(&sheet->shown_lines, id_map_pair(file, number)) > count;
}

static void add_page(struct sheet *sheet, const struct source_page *page)
{
    const char *heading = arena_printf(&sheet->report->arena, "%s%s",
                                       page->file ? path_of(sheet, page->file) : "No source file",
                                       page->is_own ? "" : " (inlined code)");
    VEC_EACH(range, &page->ranges) {
        for (uint64_t number = range->first; number <= range->last; number++) {
            if (!claim_line(sheet, page->file, number))
                continue;
            struct report_row *row = add_row(sheet, page, number);
            row->heading = sheet->subject.query.sort ? NULL : TAKE(heading);
        }
        if (!heading && page->text.line_count > 0 && range->last > 0)
            heading = "...";
    }
    /* A library without sources has many files, and one warning makes the point. */
    if (page->file && page->text.line_count == 0 && (page->is_own || !sheet->lacks_inlined_text)) {
        code_warnings_of_missing_source(&sheet->subject, page->file, sheet->report);
        sheet->lacks_inlined_text |= !page->is_own;
    }
}

static void introduce(struct sheet *sheet)
{
    struct report *report = sheet->report;
    VEC_EACH(line, &sheet->lines.lines)
        if (!sheet->hottest || line->heat_ns > sheet->hottest->heat_ns)
            sheet->hottest = line;
    if (!sheet->hottest) {
        function_set_warn_of_absence(&sheet->subject.set, sheet->subject.query.folds_inlines,
                                     report);
        return;
    }
    report->title =
        arena_printf(&report->arena, "%s\n%s has %s (%.1f%%) with what it calls", report->title,
                     sheet->subject.set.name, report_amount(report, sheet->lines.total_ns),
                     report_percent(sheet->lines.total_ns, report->whole_ns));
    if (sheet->hottest->line)
        report->title = arena_printf(
            &report->arena, "%s; its hottest line is %s:%" PRIu32, report->title,
            text_base_name(path_of(sheet, sheet->hottest->file)), sheet->hottest->line);
}

/* Only lines of inlined code are left out, and they are small beside the function, not the run. */
static struct small_rows leave_out_small_lines(const struct sheet *sheet)
{
    const struct largest_rows largest = small_rows_below(sheet->lines.total_ns / 100);
    struct small_rows small = small_rows_for(&sheet->subject.query, sheet->report, &largest);
    VEC_EACH(line, &sheet->lines.lines)
        if (!line->is_own)
            small_rows_drop(&small, line->total_ns);
    return small;
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(sheet_release) struct sheet sheet = {.report = report};
    report_add_columns(report, columns);
    if (query->sort) /* The files are mixed, so headings cannot tell them. */
        report->columns.items[FILE_CELL].flags = 0;
    TRY(subject_select(profile, query, report, &sheet.subject));
    TRY(subject_default_to_hottest(&sheet.subject, report));
    if (!sheet.subject.set.name)
        return NULL;
    line_times_measure(&sheet.subject, &report->arena, &sheet.lines);
    TRY(findings_make(&sheet.subject, report, &sheet.findings));
    code_times_measure(&sheet.subject, &sheet.code);
    struct small_rows small = leave_out_small_lines(&sheet);
    sheet.least_ns = small.least_ns;
    source_layout_make(&sheet.lines, &sheet.code, small.least_ns, &report->arena, &sheet.layout);
    introduce(&sheet);
    code_warnings_add(&sheet.subject, report);
    VEC_EACH(page, &sheet.layout.pages)
        add_page(&sheet, page);
    small_rows_note(&small, report);
    return NULL;
}

const struct view source_view = {
    .name = "source",
    .summary = "The source of one --function, with the time of each line and call",
    .columns = columns,
    .counts = {"self_s", "total_s", "file,line"},
    .run = run,
};
