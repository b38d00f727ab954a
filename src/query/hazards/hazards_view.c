/* hazards_view.c: the memory hazards that the models found, with their instructions and remedies.
 */
#include <inttypes.h>

#include "query/code/code_warnings.h"
#include "query/hazards/hazard_keys.h"
#include "query/hazards/wording.h"
#include "query/view.h"

static const struct column columns[] = {
    {"kind", "Kind", STYLE_TEXT, 0,
     "store-forward, 4k-alias, line-split, false-sharing or true-sharing"},
    {"function", "Function", STYLE_FUNCTION, 0, "That of the load, or of the access that suffers"},
    {"file", "File", STYLE_PATH, COLUMN_DATA_ONLY, "Its source file"},
    {"line", "Line", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING, "Its source line"},
    {"other_line", "Other line", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING,
     "That of the store, or of the other thread's access; empty for a split"},
    {"self_s", "Self", STYLE_SHARE, COLUMN_BAR,
     "All CPU time sampled at the instruction and its copies"},
    {"evidence", "Evidence", STYLE_TEXT, COLUMN_DATA_ONLY, "What the model saw, in words"},
    {"remedy", "Remedy", STYLE_TEXT, COLUMN_DATA_ONLY, "What to change"},
    {"held_percent", "Held %", STYLE_NUMBER, COLUMN_DATA_ONLY, "hits as a share of accesses"},
    {"hits", "Hits", STYLE_NUMBER, COLUMN_DATA_ONLY, "Accesses at which the pattern held"},
    {"accesses", "Accesses", STYLE_NUMBER, COLUMN_DATA_ONLY, "Those that bursts could judge"},
    {"page_splits", "Page splits", STYLE_NUMBER, COLUMN_DATA_ONLY, "Hits that crossed a page too"},
    {"module", "Module", STYLE_TEXT, COLUMN_DATA_ONLY, "The file that holds the code"},
    {"address", "Address", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING, "Of the instruction"},
    {"instruction", "Instruction", STYLE_CODE, COLUMN_DATA_ONLY, "Its text"},
    {"copies", "Copies", STYLE_NUMBER, COLUMN_DATA_ONLY,
     "How many instructions unrolling made of it"},
    {"addresses", "Addresses", STYLE_TEXT, COLUMN_DATA_ONLY, "Of them all, joined by blanks"},
    {"access", "Access", STYLE_TEXT, COLUMN_DATA_ONLY, "load, store or update"},
    {"size_bytes", "Size", STYLE_NUMBER, COLUMN_DATA_ONLY, "Of the access"},
    {"alignment_bytes", "Alignment", STYLE_NUMBER, COLUMN_DATA_ONLY, "Of its hits, up to 64"},
    {"region", "Region", STYLE_TEXT, COLUMN_DATA_ONLY, "global, stack, heap or thread-local"},
    {"host", "Host", STYLE_TEXT, COLUMN_DATA_ONLY, "For inlined code, the function that holds it"},
    {"host_file", "Host file", STYLE_PATH, COLUMN_DATA_ONLY, "Where the host calls it"},
    {"host_line", "Host line", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING, "And on which line"},
    {"place", "Line", STYLE_PATH, COLUMN_TEXT_ONLY, NULL},
    {"other_place", "With", STYLE_PATH, COLUMN_TEXT_ONLY | COLUMN_OPTIONAL | COLUMN_KEPT_LONGER,
     NULL},
    {"held", "Held", STYLE_NUMBER, COLUMN_TEXT_ONLY, NULL},
    {"data", "Data", STYLE_TEXT, COLUMN_OPTIONAL, "The global's name, or else the region"},
    {"other_function", "Other function", STYLE_FUNCTION, COLUMN_DATA_ONLY,
     "This and the rest are as above, for the other access"},
    {"other_file", "Other file", STYLE_PATH, COLUMN_DATA_ONLY, "Its source file"},
    {"other_address", "Other address", STYLE_NUMBER, COLUMN_DATA_ONLY | COLUMN_RISING,
     "Of its instruction"},
    {"other_instruction", "Other instruction", STYLE_CODE, COLUMN_DATA_ONLY, "Its text"},
    {"other_access", "Other access", STYLE_TEXT, COLUMN_DATA_ONLY, "load, store or update"},
    {"other_size_bytes", "Other size", STYLE_NUMBER, COLUMN_DATA_ONLY, "Of that access"},
    {"other_alignment_bytes", "Other alignment", STYLE_NUMBER, COLUMN_DATA_ONLY, "Up to 64"},
    {"other_data", "Other data", STYLE_TEXT, COLUMN_DATA_ONLY, "Its global, or else its region"},
    {"other_region", "Other region", STYLE_TEXT, COLUMN_DATA_ONLY, "Its region"},
    {"other_self_s", "Other self", STYLE_SHARE, COLUMN_DATA_ONLY, "All CPU time sampled there"},
    {0},
};

enum {
    READABLE_ROW_LIMIT = 15
};

struct sheet {
    struct hazard_keys keys;
    struct subject subject;
    struct findings findings;
    struct report *report;
    struct hazards hazards;
};

/* One of a finding's two accesses. */
struct side {
    const char *prefix; /* Of its columns. */
    const struct met_instruction *instruction;
    uint32_t flags, size_bytes, data;
    uint64_t address_bits;
    struct bytes code;
};

static void sheet_release(struct sheet *sheet)
{
    hazards_release(&sheet->hazards);
    findings_release(&sheet->findings);
    subject_release(&sheet->subject);
    hazard_keys_release(&sheet->keys);
}

/* Of the latest row. */
static struct cell *cell_of(const struct sheet *sheet, const char *prefix, const char *id)
{
    struct report *report = sheet->report;
    CLEANUP(text_release) struct text name = {0};
    text_printf(&name, "%s%s", prefix, id);
    return &report->rows.items[report->rows.count - 1].cells[report_find_column(report, name.data)];
}

/* NULL for JIT code that is not embedded. */
static const char *instruction_text(struct sheet *sheet, const struct frame *frame,
                                    struct bytes code)
{
    enum instruction_syntax syntax = sheet->subject.query.is_att_syntax ? SYNTAX_ATT : SYNTAX_INTEL;
    struct arena *arena = &sheet->report->arena;
    struct code_place place = listings_at(&sheet->findings.evidence.listings, frame, frame->offset);
    if (place.listing)
        return listing_instruction_text(place.listing, place.instruction, syntax, arena);
    CLEANUP(vec_release) struct instruction_list instructions = {0};
    CLEANUP(text_release) struct text text = {0};
    instruction_decode_all(code, frame->offset, false, &instructions);
    if (instructions.count == 0)
        return NULL;
    instruction_append_text(instructions.items, syntax, &text);
    return arena_copy_string(arena, text_string(&text));
}

static void fill_side(struct sheet *sheet, struct side side, struct text *note)
{
    const struct evidence *evidence = &sheet->findings.evidence;
    const struct profile *profile = evidence->profile;
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    struct arena *arena = &sheet->report->arena;
    struct frame frame = evidence_frame(evidence, side.instruction->address);
    const char *text = instruction_text(sheet, &frame, side.code);
    unsigned alignment_bytes = wording_alignment_bytes(side.address_bits);
    const struct cell none = {0};
    const struct {
        const char *id;
        struct cell value;
    } cells[] = {
        {"function", cell_text(frame_function_name(profile, &frame, arena))},
        {"file", frame.file ? cell_text(files[frame.file].path) : none},
        {"line", frame.line ? cell_integer(frame.line) : none},
        {"address", cell_text(arena_printf(arena, "0x%" PRIx64, frame.offset))},
        {"instruction", text ? cell_text(text) : none},
        {"access", cell_text(wording_access(side.flags))},
        {"size_bytes", cell_integer(side.size_bytes)},
        {"alignment_bytes", alignment_bytes ? cell_integer(alignment_bytes) : none},
        {"data", side.data ? cell_text(wording_data(profile, side.data, arena)) : none},
        {"region", side.data ? cell_text(wording_region(profile, side.data)) : none},
        {"self_s", cell_duration((int64_t)side.instruction->self_ns)},
        {"place", cell_text(wording_place(evidence, side.instruction, arena))},
    };
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        *cell_of(sheet, side.prefix, cells[i].id) = cells[i].value;
    text_printf(note, "%-6s 0x%" PRIx64 "  %s\n", wording_access(side.flags), frame.offset,
                text ? text : "");
}

static void fill_host(const struct sheet *sheet, const struct finding *finding,
                      struct report_row *row, struct text *note)
{
    const struct profile *profile = sheet->findings.evidence.profile;
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    struct frame frame = evidence_frame(&sheet->findings.evidence, finding->instruction->address);
    *cell_of(sheet, "", "module") = cell_text(frame_module_name(profile, &frame));
    if (!frame.host)
        return;
    row->flags |= ROW_INLINED;
    for (const char *lead = "From"; frame_step_out(profile, &frame); lead = ",")
        text_printf(note, "%s %s:%" PRIu32, lead, text_base_name(files[frame.file].path),
                    frame.line);
    const char *host = frame_function_name(profile, &frame, &sheet->report->arena);
    text_printf(note, " in %s.\n", host);
    *cell_of(sheet, "", "host") = cell_text(host);
    if (frame.line) {
        *cell_of(sheet, "host_", "file") = cell_text(files[frame.file].path);
        *cell_of(sheet, "host_", "line") = cell_integer(frame.line);
    }
}

static void fill_copies(const struct sheet *sheet, const struct hazard *hazard, struct text *note)
{
    CLEANUP(text_release) struct text addresses = {0};
    VEC_EACH(instruction, &hazard->instructions)
        text_printf(&addresses, "%s0x%" PRIx64, addresses.length ? " " : "",
                    evidence_frame(&sheet->findings.evidence, (*instruction)->address).offset);
    *cell_of(sheet, "", "self_s") = cell_duration((int64_t)hazard->self_ns);
    *cell_of(sheet, "", "copies") = cell_integer((int64_t)hazard->instructions.count);
    *cell_of(sheet, "", "addresses") =
        cell_text(arena_copy_string(&sheet->report->arena, text_string(&addresses)));
    if (hazard->instructions.count > 1)
        text_printf(note, "This is the hottest of %zu copies, whose times and counts are added.\n",
                    hazard->instructions.count);
}

static void add_row(struct sheet *sheet, const struct hazard *hazard)
{
    const struct finding *finding = &hazard->sum;
    const struct evidence *evidence = &sheet->findings.evidence;
    const struct met_pattern *pattern = finding->pattern;
    const struct burst_hit_row *example = &pattern->example;
    struct arena *arena = &sheet->report->arena;
    struct report_row *row = report_add_row(sheet->report);
    CLEANUP(text_release) struct text note = {0};
    fill_side(sheet,
              (struct side){"", finding->instruction, example->flags,
                            finding->instruction->size_bytes, example->data, pattern->address_bits,
                            pattern->code},
              &note);
    if (finding->other)
        fill_side(sheet,
                  (struct side){"other_", finding->other, example->other_flags,
                                example->other_size_bytes, example->other_data,
                                pattern->other_address_bits, pattern->other_code},
                  &note);
    fill_copies(sheet, hazard, &note);
    fill_host(sheet, finding, row, &note);
    double percent = report_percent(finding->hit_count, finding->count);
    const char *words = wording_evidence(evidence, finding, arena);
    const char *remedy = wording_remedy(evidence, finding, arena);
    *cell_of(sheet, "", "kind") = cell_text(finding_kind_name(finding->kind));
    *cell_of(sheet, "", "evidence") = cell_text(words);
    *cell_of(sheet, "", "remedy") = cell_text(remedy);
    *cell_of(sheet, "", "held") = cell_text(arena_printf(arena, "%.0f%%", percent));
    *cell_of(sheet, "", "held_percent") = cell_real(percent);
    *cell_of(sheet, "", "hits") = cell_integer((int64_t)finding->hit_count);
    *cell_of(sheet, "", "accesses") = cell_integer((int64_t)finding->count);
    *cell_of(sheet, "", "page_splits") = cell_integer((int64_t)finding->page_count);
    row->note = arena_printf(arena, "%s%s\n%s", text_string(&note), words, remedy);
}

static void tell_basis(const struct sheet *sheet)
{
    const struct burst_totals *totals = &sheet->findings.evidence.totals;
    report_note(sheet->report,
                "%s from %" PRIu64 " bursts with %" PRIu64 " accesses, %.1f%% of them at unknown "
                "addresses.%s",
                sheet->report->rows.count ? "These patterns are modelled, not counted,"
                                          : "No hazard was modelled",
                totals->count, totals->access_count,
                report_percent(totals->access_count - totals->known_count, totals->access_count),
                sheet->report->rows.count ? " Self is all the time at an instruction; a hazard may "
                                            "cost less, or nothing on this CPU."
                                          : "");
}

/* Gives the number that are left out. */
static size_t add_rows(struct sheet *sheet, const struct query *query)
{
    struct report *report = sheet->report;
    bool shows_all = !query->is_for_reading || report->shows_every_row || query->sort;
    report_add_columns(report, columns);
    VEC_EACH(hazard, &sheet->hazards) {
        bool is_small = query->has_min_percent &&
                        report_percent(hazard->self_ns, report->whole_ns) < query->min_percent;
        if (!is_small && (shows_all || report->rows.count < READABLE_ROW_LIMIT))
            add_row(sheet, hazard);
    }
    return sheet->hazards.count - report->rows.count;
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(sheet_release) struct sheet sheet = {.report = report};
    TRY(hazard_keys_start(profile, query, report, &sheet.keys));
    TRY(subject_select(profile, &sheet.keys.query, report, &sheet.subject));
    TRY(findings_make(&sheet.subject, report, &sheet.findings));
    findings_list_hazards(&sheet.findings, &sheet.hazards);
    hazard_keys_filter(&sheet.keys, &sheet.hazards, report);
    size_t left_out_count = 0;
    if (sheet.keys.groups.count)
        hazard_keys_tabulate(&sheet.keys, &sheet.findings.evidence, &sheet.hazards, report);
    else
        left_out_count = add_rows(&sheet, query);
    if (evidence_was_recorded(profile))
        tell_basis(&sheet);
    if (left_out_count)
        report_note(report, "%zu with less time are left out; --limit all shows every row.",
                    left_out_count);
    evidence_warn(&sheet.findings.evidence, report);
    code_warnings_add(&sheet.subject, report);
    return NULL;
}

const struct view hazards_view = {
    .name = "hazards",
    .summary = "Blocked store forwarding, 4K aliasing, splits and sharing, by instruction",
    .default_keys = "",
    .columns = columns,
    .run = run,
};
