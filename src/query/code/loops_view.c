/* loops_view.c: the loops that have time, with their lines and vector width. */
#include <inttypes.h>

#include "base/bisect.h"
#include "query/code/code_warnings.h"
#include "query/code/loop_survey.h"
#include "query/hazards/stride.h"
#include "query/small_rows.h"
#include "query/view.h"

enum {
    FUNCTION_CELL,
    FILE_CELL,
    LINE_CELL,
    SELF_CELL,
    TOTAL_CELL,
    BITS_CELL,
    LAST_LINE_CELL,
    DEPTH_CELL,
    ADDRESS_CELL,
    PARENT_CELL,
    MODULE_CELL,
    HOST_CELL,
    HOST_FILE_CELL,
    HOST_LINE_CELL,
    WIDTH_CELL,
    PLACE_CELL,
    STRIDES_CELL,
};

static const struct column columns[] = {
    {"function", "Function", STYLE_FUNCTION, 0, "The function that holds the loop's statement"},
    {"file", "File", STYLE_PATH, COLUMN_DATA_ONLY, "Its source file"},
    {"line", "Line", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING, "The line of its condition"},
    {"self_s", "Self", STYLE_SHARE, COLUMN_BAR, "CPU time in the loop, without inner loops"},
    {"total_s", "Total", STYLE_SHARE, 0, "With inner loops and calls"},
    {"vector_bits", "Bits", STYLE_NUMBER, COLUMN_DATA_ONLY, "128, 256 or 512; 0 for a scalar loop"},
    {"last_line", "Last line", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING, "Of its body"},
    {"depth", "Depth", STYLE_NUMBER, COLUMN_DATA_ONLY, "How many loops are around it"},
    {"address", "Address", STYLE_NUMBER, COLUMN_OPTIONAL | COLUMN_RISING, "Of its head"},
    {"parent", "Parent", STYLE_NUMBER, COLUMN_DATA_ONLY, "The address of the loop around it"},
    {"module", "Module", STYLE_TEXT, COLUMN_DATA_ONLY, "The file that holds the code"},
    {"host", "Host", STYLE_TEXT, COLUMN_DATA_ONLY,
     "For an inlined loop, the function that holds its code"},
    {"host_file", "Host file", STYLE_PATH, COLUMN_DATA_ONLY, "Where the host calls it"},
    {"host_line", "Host line", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING, "And on which line"},
    {"width", "Vector", STYLE_NUMBER, COLUMN_TEXT_ONLY, NULL},
    {"place", "Lines", STYLE_NUMBER, COLUMN_TEXT_ONLY, NULL},
    {"strides", "Strides", STYLE_TEXT, COLUMN_OPTIONAL,
     "Of its accesses, with --analysis memory-access"},
    {0},
};

struct sheet {
    struct loop_survey survey;
    VEC(const struct timed_loop *) order; /* By parent, and then by falling time. */
    struct small_rows small;
    struct report *report;
};

static void sheet_release(struct sheet *sheet)
{
    vec_release(&sheet->order);
    loop_survey_release(&sheet->survey);
}

static void fill_host(const struct sheet *sheet, const struct location_row *location,
                      struct report_row *row)
{
    const struct profile *profile = sheet->survey.subject.selection.profile;
    const struct location_row *locations = profile_rows(profile, TABLE_LOCATIONS);
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    location = &locations[frame_outermost_location(profile, location->caller)];
    row->flags = ROW_INLINED;
    row->cells[HOST_CELL] = cell_text(functions[location->function].name);
    if (!location->line)
        return;
    row->cells[HOST_FILE_CELL] = cell_text(files[location->file].path);
    row->cells[HOST_LINE_CELL] = cell_integer(location->line);
    row->note = arena_printf(&sheet->report->arena, "  from %s:%" PRIu32,
                             text_base_name(files[location->file].path), location->line);
}

static void fill_place(const struct sheet *sheet, struct loop_place place, struct report_row *row)
{
    const struct profile *profile = sheet->survey.subject.selection.profile;
    const struct location_row *locations = profile_rows(profile, TABLE_LOCATIONS);
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    const struct location_row *location = &locations[place.location];
    row->cells[FUNCTION_CELL] = cell_text(functions[location->function].name);
    if (location->caller)
        fill_host(sheet, location, row);
    if (!location->line)
        return;
    row->cells[FILE_CELL] = cell_text(files[location->file].path);
    row->cells[LINE_CELL] = cell_integer(location->line);
    row->cells[LAST_LINE_CELL] = cell_integer(MAX(place.last_line, location->line));
    CLEANUP(text_release) struct text lines = {0};
    text_printf(&lines, "%s:%" PRIu32, text_base_name(files[location->file].path), location->line);
    if (place.last_line > location->line)
        text_printf(&lines, "-%" PRIu32, place.last_line);
    row->cells[PLACE_CELL] = cell_text(arena_copy_string(&sheet->report->arena, lines.data));
}

static void add_row(const struct sheet *sheet, const struct timed_loop *loop,
                    struct loop_place place, uint32_t shown_depth)
{
    const struct module_row *modules =
        profile_rows(sheet->survey.subject.selection.profile, TABLE_MODULES);
    struct arena *arena = &sheet->report->arena;
    struct report_row *row = report_add_row(sheet->report);
    fill_place(sheet, place, row);
    row->depth = sheet->report->is_tree ? shown_depth : 0;
    row->cells[SELF_CELL] = cell_duration(loop->self_ns);
    row->cells[TOTAL_CELL] = cell_duration(loop->total_ns);
    row->cells[BITS_CELL] = cell_integer(loop->vector_bits);
    row->cells[DEPTH_CELL] = cell_integer(loop->depth);
    row->cells[ADDRESS_CELL] = loop_address_cell(loop, arena);
    if (loop->parent != FLOW_NONE)
        row->cells[PARENT_CELL] =
            loop_address_cell(&sheet->survey.loops.all.items[loop->parent], arena);
    row->cells[MODULE_CELL] = cell_text(text_base_name(modules[loop->listing->module].path));
    row->cells[STRIDES_CELL] = stride_summary_cell(&sheet->survey.evidence, loop, arena);
    row->cells[WIDTH_CELL] =
        cell_text(loop->vector_bits ? arena_printf(arena, "%u-bit", loop->vector_bits) : "scalar");
}

static int compare_loops(const void *left, const void *right)
{
    const struct timed_loop *a = *(const struct timed_loop *const *)left;
    const struct timed_loop *b = *(const struct timed_loop *const *)right;
    if (a->parent != b->parent)
        return COMPARE(a->parent, b->parent);
    if (a->nest_ns != b->nest_ns)
        return COMPARE(b->nest_ns, a->nest_ns);
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns) : COMPARE(a, b);
}

static size_t first_child(const struct sheet *sheet, uint32_t parent)
{
    return BISECT(i, sheet->order.count, sheet->order.items[i]->parent < parent);
}

static void add_children(struct sheet *sheet, uint32_t parent, uint32_t shown_depth)
{
    const struct subject *subject = &sheet->survey.subject;
    for (size_t i = first_child(sheet, parent);
         i < sheet->order.count && sheet->order.items[i]->parent == parent; i++) {
        const struct timed_loop *loop = sheet->order.items[i];
        if (small_rows_drop(&sheet->small, loop->total_ns))
            continue;
        struct loop_place place = loop_place_of(subject, loop);
        /* A loop of the host, around the place where the function was inlined, is not its own. */
        bool is_shown = !subject->set.name || subject->is_inside[place.location];
        if (is_shown)
            add_row(sheet, loop, place, shown_depth);
        add_children(sheet, loop - sheet->survey.loops.all.items, shown_depth + is_shown);
    }
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(sheet_release) struct sheet sheet = {.report = report};
    report_add_columns(report, columns);
    TRY(loop_survey_make(profile, query, report, &sheet.survey));
    uint64_t most_ns = 0;
    VEC_EACH(loop, &sheet.survey.loops.all) {
        VEC_PUSH(&sheet.order, loop);
        most_ns = MAX(most_ns, loop->total_ns);
    }
    const struct largest_rows largest = small_rows_below(most_ns / 100);
    VEC_SORT(&sheet.order, compare_loops);
    sheet.small = small_rows_for(query, report, &largest);
    report->is_tree = query->is_for_reading && !query->sort;
    add_children(&sheet, FLOW_NONE, 0);
    if (!report->is_tree)
        report_sort(report, (struct report_order){SELF_CELL, true});
    if (report->rows.count == 0)
        report_note(report, "No embedded loop%s%s has time.", query->function ? " of " : "",
                    query->function ? sheet.survey.subject.set.name : "");
    small_rows_note(&sheet.small, report);
    code_warnings_of_unlisted(&sheet.survey.code, report);
    code_warnings_add(&sheet.survey.subject, report);
    return NULL;
}

const struct view loops_view = {
    .name = "loops",
    .summary = "The hot loops, or those of one --function, with their lines and vector width",
    .columns = columns,
    .counts = {"self_s", "total_s", NULL},
    .run = run,
};
