/* strides_view.c: each memory access of the hot loops, and how its address moves. */
#include <inttypes.h>

#include "query/code/code_warnings.h"
#include "query/code/loop_survey.h"
#include "query/hazards/stride.h"
#include "query/hazards/wording.h"
#include "query/small_rows.h"
#include "query/view.h"

enum {
    FUNCTION_CELL,
    FILE_CELL,
    LINE_CELL,
    LOOP_CELL,
    LOOP_LINE_CELL,
    LOOP_TIME_CELL,
    SELF_CELL,
    PLACE_CELL,
    ACCESS_CELL,
    SIZE_CELL,
    STRIDE_CELL,
    PATTERN_CELL,
    REGULAR_CELL,
    ADDRESS_CELL,
    INSTRUCTION_CELL,
};

static const struct column columns[] = {
    {"function", "Function", STYLE_FUNCTION, COLUMN_DATA_ONLY, "That of the access"},
    {"file", "File", STYLE_PATH, COLUMN_DATA_ONLY, "Its source file"},
    {"line", "Line", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING, "Its source line"},
    {"loop", "Loop", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING, "The address of its loop"},
    {"loop_line", "Loop line", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING,
     "And that loop's line"},
    {"loop_s", "Loop time", STYLE_SHARE, COLUMN_DATA_ONLY,
     "CPU time in the loop, without inner loops"},
    {"self_s", "Self", STYLE_SHARE, COLUMN_BLANK_ZERO, "CPU time at the instruction"},
    {"place", "Line", STYLE_PATH, COLUMN_TEXT_ONLY, NULL},
    {"access", "Access", STYLE_TEXT, 0, "load, store or update"},
    {"size_bytes", "Size", STYLE_NUMBER, 0, "Of the access"},
    {"stride_bytes", "Stride", STYLE_NUMBER, 0, "From one turn of the machine's loop to the next"},
    {"pattern", "Pattern", STYLE_TEXT, 0, "fixed, sequential, strided, irregular or unknown"},
    {"regular_percent", "Regular %", STYLE_NUMBER, COLUMN_DATA_ONLY,
     "Of turns with the commonest stride"},
    {"address", "Address", STYLE_NUMBER, COLUMN_OPTIONAL | COLUMN_RISING, "Of the instruction"},
    {"instruction", "Instruction", STYLE_CODE, COLUMN_OPTIONAL | COLUMN_KEPT_LONGER, "Its text"},
    {0},
};

struct sheet {
    struct loop_survey survey;
    struct loop_accesses accesses;
    struct report *report;
};

static void sheet_release(struct sheet *sheet)
{
    vec_release(&sheet->accesses);
    loop_survey_release(&sheet->survey);
}

static struct report_row *add_row(const struct sheet *sheet, const struct listing *listing,
                                  const struct loop_access *access)
{
    const struct profile *profile = sheet->survey.evidence.profile;
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    struct arena *arena = &sheet->report->arena;
    struct frame frame = evidence_frame(&sheet->survey.evidence, access->instruction->address);
    struct report_row *row = report_add_row(sheet->report);
    row->cells[FUNCTION_CELL] = cell_text(frame_function_name(profile, &frame, arena));
    if (frame.line) {
        row->cells[FILE_CELL] = cell_text(files[frame.file].path);
        row->cells[LINE_CELL] = cell_integer(frame.line);
        row->cells[PLACE_CELL] =
            cell_text(wording_place(&sheet->survey.evidence, access->instruction, arena));
    }
    row->cells[SELF_CELL] = cell_duration((int64_t)access->instruction->self_ns);
    row->cells[ACCESS_CELL] = cell_text(wording_access(access->instruction->flags));
    row->cells[SIZE_CELL] = cell_integer(access->instruction->size_bytes);
    row->cells[PATTERN_CELL] = cell_text(stride_pattern_name(access->stride.pattern));
    if (access->stride.pattern != STRIDE_UNKNOWN)
        row->cells[REGULAR_CELL] = cell_real(access->stride.percent);
    if (access->stride.pattern != STRIDE_UNKNOWN && access->stride.pattern != STRIDE_IRREGULAR)
        row->cells[STRIDE_CELL] = cell_integer(access->stride.bytes);
    row->cells[ADDRESS_CELL] = cell_text(arena_printf(arena, "0x%" PRIx64, frame.offset));
    row->cells[INSTRUCTION_CELL] = cell_text(listing_instruction_text(
        listing, access->index, code_times_syntax(&sheet->survey.code), arena));
    return row;
}

static void add_loop(struct sheet *sheet, const struct timed_loop *loop)
{
    const struct profile *profile = sheet->survey.evidence.profile;
    const struct location_row *locations = profile_rows(profile, TABLE_LOCATIONS);
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    struct arena *arena = &sheet->report->arena;
    const struct location_row *place =
        &locations[loop_place_of(&sheet->survey.subject, loop).location];
    struct cell address = loop_address_cell(loop, arena);
    const char *heading =
        arena_printf(arena, "%s: loop at %s%s, %.1f%% of the time", functions[place->function].name,
                     place->line ? arena_printf(arena, "line %" PRIu32 ", ", place->line) : "",
                     address.text, report_percent(loop->self_ns, sheet->report->whole_ns));
    stride_list_loop(&sheet->survey.evidence, loop, &sheet->accesses);
    VEC_EACH(access, &sheet->accesses) {
        if (!evidence_shows(&sheet->survey.evidence, access->instruction->address))
            continue;
        struct report_row *row = add_row(sheet, loop->listing, access);
        row->heading = sheet->survey.subject.query.sort ? NULL : TAKE(heading);
        row->cells[LOOP_CELL] = address;
        row->cells[LOOP_TIME_CELL] = cell_duration((int64_t)loop->self_ns);
        if (place->line)
            row->cells[LOOP_LINE_CELL] = cell_integer(place->line);
    }
}

static int compare_loops(const void *left, const void *right)
{
    const struct timed_loop *a = *(const struct timed_loop *const *)left;
    const struct timed_loop *b = *(const struct timed_loop *const *)right;
    return a->self_ns != b->self_ns ? COMPARE(b->self_ns, a->self_ns) : COMPARE(a, b);
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(sheet_release) struct sheet sheet = {.report = report};
    report_add_columns(report, columns);
    TRY(loop_survey_make(profile, query, report, &sheet.survey));
    evidence_warn(&sheet.survey.evidence, report);
    if (!evidence_was_recorded(profile))
        return NULL;
    CLEANUP(vec_release) VEC(const struct timed_loop *) order = {0};
    VEC_EACH(loop, &sheet.survey.loops.all)
        VEC_PUSH(&order, loop);
    VEC_SORT(&order, compare_loops);
    const struct largest_rows largest =
        small_rows_below(order.count ? order.items[0]->self_ns / 100 : 0);
    struct small_rows small = small_rows_for(query, report, &largest);
    VEC_EACH(loop, &order) {
        if (!small_rows_drop(&small, (*loop)->self_ns))
            add_loop(&sheet, *loop);
    }
    if (report->rows.count == 0)
        report_note(report, "No burst met an access in a hot loop, other than to its stack frame.");
    small_rows_note(&small, report);
    code_warnings_of_unlisted(&sheet.survey.code, report);
    return NULL;
}

const struct view strides_view = {
    .name = "strides",
    .summary = "The memory accesses of each hot loop, and how their addresses move",
    .columns = columns,
    .run = run,
};
