/* asm_view.c: one function's instructions in basic blocks, with corrected and raw time. */
#include <inttypes.h>

#include "query/code/call_targets.h"
#include "query/code/code_warnings.h"
#include "query/hazards/marks.h"
#include "query/hazards/stride.h"
#include "query/view.h"

enum {
    ADDRESS_CELL,
    BLOCK_CELL,
    INSTRUCTION_CELL,
    FILE_CELL,
    LINE_CELL,
    SELF_CELL,
    RAW_CELL,
    TOTAL_CELL,
    FUNCTION_CELL,
    TARGET_CELL,
    CALLEE_CELL,
    SAMPLED_CALLEE_CELL,
    PLACE_CELL,
    STRIDE_CELL,
    HAZARDS_CELL,
    INLINED_AT_CELL,
};

static const struct column columns[] = {
    {"address", "Address", STYLE_NUMBER, COLUMN_RISING, "As the module's file states it"},
    {"block", "Block", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING,
     "Its basic block, from 1 in each machine function"},
    {"instruction", "Instruction", STYLE_CODE, 0, "With the block or function that it leads to"},
    {"file", "File", STYLE_PATH, COLUMN_DATA_ONLY, "Its source file"},
    {"line", "Line", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING, "Its source line"},
    {"self_s", "Self", STYLE_SHARE, COLUMN_BAR | COLUMN_BLANK_ZERO, "CPU time, by --attribution"},
    {"raw_s", "Raw", STYLE_SHARE, COLUMN_BLANK_ZERO, "CPU time of the samples that stopped at it"},
    {"total_s", "Total", STYLE_SHARE, COLUMN_BLANK_ZERO | COLUMN_OPTIONAL, "With what it calls"},
    {"function", "Function", STYLE_TEXT, COLUMN_DATA_ONLY, "Whose line it is"},
    {"target", "Target", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING,
     "The address that a direct jump or call leads to"},
    {"callee", "Callee", STYLE_TEXT, COLUMN_DATA_ONLY,
     "The function that it leads to, if that has a name"},
    {"sampled_callee", "Sampled callee", STYLE_TEXT, COLUMN_DATA_ONLY,
     "The function with samples that it leads to, also through the PLT, the GOT or a pointer"},
    {"place", "Line", STYLE_PATH, COLUMN_TEXT_ONLY | COLUMN_OPTIONAL, NULL},
    {"stride", "Stride", STYLE_NUMBER, COLUMN_OPTIONAL,
     "How its address moves, with --analysis memory-access"},
    {"hazards", "Hazards", STYLE_TEXT, COLUMN_DATA_ONLY, "Their kinds, joined by '; '"},
    {"inlined_at", "Inlined at", STYLE_TEXT, COLUMN_DATA_ONLY,
     "The calls that it was inlined through, as FILE:LINE, innermost first and joined by '; '"},
    {0},
};

enum {
    SHOWN_PREDECESSOR_LIMIT = 6
};

struct sheet {
    struct subject subject;
    struct code_times code;
    struct findings findings;
    struct call_targets targets;
    struct report *report;
    size_t hottest_row;
    uint64_t most_ns;
};

static void sheet_release(struct sheet *sheet)
{
    call_targets_release(&sheet->targets);
    findings_release(&sheet->findings);
    code_times_release(&sheet->code);
    subject_release(&sheet->subject);
}

static void append_host(const struct listing *listing, struct text *out)
{
    const struct profile *profile = listing->owner->profile;
    const struct location_row *locations = profile_rows(profile, TABLE_LOCATIONS);
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    uint32_t location = frame_outermost_location(profile, listing->locations[0]);
    const struct function_row *host = &functions[locations[location].function];
    text_printf(out, "%s%s in %s: ", host->name, host->parameters,
                text_base_name(modules[listing->module].path));
}

static const char *heading_for(const struct listing *listing, uint32_t index, bool is_first,
                               struct arena *arena)
{
    CLEANUP(text_release) struct text heading = {0};
    if (is_first)
        append_host(listing, &heading);
    const struct flow_block *block = &listing->graph.blocks.items[index];
    text_printf(&heading, "block %" PRIu32 "%s", index + 1, block->is_padding ? ", padding" : "");
    uint32_t loop = listing->forest.loop_of[index];
    if (loop != FLOW_NONE && listing->forest.loops[loop].header == index)
        text_append_string(&heading, ", head of a loop");
    for (uint32_t i = 0; i < MIN(block->predecessors.count, SHOWN_PREDECESSOR_LIMIT); i++)
        text_printf(&heading, "%s%" PRIu32, i ? ", " : ", from ", block->predecessors.items[i] + 1);
    if (block->predecessors.count > SHOWN_PREDECESSOR_LIMIT)
        text_append_string(&heading, ", ...");
    return arena_copy_string(arena, text_string(&heading));
}

static void fill_location(const struct sheet *sheet, uint32_t id, struct cell *cells)
{
    const struct profile *profile = sheet->subject.selection.profile;
    const struct location_row *locations = profile_rows(profile, TABLE_LOCATIONS);
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    const struct location_row *location = &locations[subject_shown_location(&sheet->subject, id)];
    const char *path = files[location->file].path;
    cells[FUNCTION_CELL] = cell_text(functions[location->function].name);
    if (location->file)
        cells[FILE_CELL] = cell_text(path);
    if (location->line) {
        cells[LINE_CELL] = cell_integer(location->line);
        cells[PLACE_CELL] = cell_text(arena_printf(&sheet->report->arena, "%s:%" PRIu32,
                                                   text_base_name(path), location->line));
    }
    CLEANUP(text_release) struct text calls = {0};
    for (uint32_t at = location->caller; at; at = locations[at].caller)
        text_printf(&calls, "%s%s:%" PRIu32, calls.length ? "; " : "",
                    files[locations[at].file].path, locations[at].line);
    if (calls.length)
        cells[INLINED_AT_CELL] = cell_text(arena_copy_string(&sheet->report->arena, calls.data));
}

static void fill_target(const struct listing *listing, const struct instruction *instruction,
                        struct arena *arena, struct cell *cells)
{
    if (!instruction->target_vaddr)
        return;
    if (!instruction->is_indirect)
        cells[TARGET_CELL] =
            cell_text(arena_printf(arena, "0x%" PRIx64, instruction->target_vaddr));
    const char *callee =
        code_index_name(&listing->owner->index, listing->module, instruction->target_vaddr);
    if (callee)
        cells[CALLEE_CELL] = cell_text(callee);
}

static void fill_memory(const struct sheet *sheet, const struct listing *listing, uint32_t index,
                        struct report_row *row)
{
    const struct met_instruction *met =
        evidence_in_listing(&sheet->findings.evidence, listing, index);
    struct stride stride = stride_of(met);
    if (stride.pattern != STRIDE_UNKNOWN)
        row->cells[STRIDE_CELL] = cell_text(stride_text(stride, &sheet->report->arena));
    hazard_marks_instruction(&sheet->findings, met, row, HAZARDS_CELL, &sheet->report->arena);
}

static struct report_row *add_row(struct sheet *sheet, const struct listing *listing,
                                  uint32_t index)
{
    struct report *report = sheet->report;
    const struct instruction *instruction = &listing->graph.instructions.items[index];
    const struct instruction_time *time = &listing->times[index];
    struct report_row *row = report_add_row(report);
    row->cells[ADDRESS_CELL] =
        cell_text(arena_printf(&report->arena, "0x%" PRIx64, instruction->vaddr));
    row->cells[BLOCK_CELL] = cell_integer(listing->graph.block_of[index] + 1);
    row->cells[INSTRUCTION_CELL] = cell_text(
        listing_instruction_text(listing, index, code_times_syntax(&sheet->code), &report->arena));
    fill_location(sheet, listing->locations[index], row->cells);
    fill_target(listing, instruction, &report->arena, row->cells);
    const char *callee = call_targets_name(&sheet->targets, listing, index, &report->arena);
    if (callee)
        row->cells[SAMPLED_CALLEE_CELL] = cell_text(callee);
    fill_memory(sheet, listing, index, row);
    row->cells[SELF_CELL] = cell_duration(time->self_ns);
    row->cells[RAW_CELL] = cell_duration(time->raw_ns);
    bool only_repeats_self = sheet->subject.query.is_for_reading && time->total_ns == time->self_ns;
    if (!only_repeats_self)
        row->cells[TOTAL_CELL] = cell_duration(time->total_ns);
    row->flags = instruction->kind == INSTRUCTION_PADDING ? ROW_FAINT : 0;
    if (time->total_ns > sheet->most_ns) {
        sheet->most_ns = time->total_ns;
        sheet->hottest_row = report->rows.count - 1;
    }
    return row;
}

static void add_listing(struct sheet *sheet, const struct listing *listing)
{
    uint32_t shown_block = FLOW_NONE;
    for (uint32_t i = 0; i < listing->graph.instructions.count; i++) {
        if (!code_times_shows(&sheet->code, listing, i))
            continue;
        struct report_row *row = add_row(sheet, listing, i);
        uint32_t block = listing->graph.block_of[i];
        if (block != shown_block && !sheet->subject.query.sort)
            row->heading =
                heading_for(listing, block, shown_block == FLOW_NONE, &sheet->report->arena);
        shown_block = block;
    }
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(sheet_release) struct sheet sheet = {.report = report};
    report_add_columns(report, columns);
    TRY(subject_select(profile, query, report, &sheet.subject));
    TRY(subject_default_to_hottest(&sheet.subject, report));
    if (!sheet.subject.set.name)
        return NULL;
    TRY(findings_make(&sheet.subject, report, &sheet.findings));
    code_times_measure(&sheet.subject, &sheet.code);
    call_targets_find(&sheet.code, &sheet.targets);
    VEC_EACH(listing, &sheet.code.listings.all)
        if (listing->is_sampled)
            add_listing(&sheet, listing);
    if (sheet.most_ns > 0)
        report->rows.items[sheet.hottest_row].flags = ROW_FOCUS | ROW_STRONG;
    code_warnings_of_unlisted(&sheet.code, report);
    code_warnings_add(&sheet.subject, report);
    return NULL;
}

const struct view asm_view = {
    .name = "asm",
    .summary = "The instructions of one --function, with corrected and raw time",
    .columns = columns,
    .counts = {"self_s", "total_s", "address,file,line,function"},
    .run = run,
};
