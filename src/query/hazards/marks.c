/* marks.c: see marks.h. */
#include "query/hazards/marks.h"

#include "query/hazards/wording.h"

/* What a row of a view stands for: an instruction, or else a line. */
struct spot {
    const struct met_instruction *instruction;
    const char *path;
    uint32_t line;
};

static bool is_at(const struct profile *profile, const struct met_instruction *instruction,
                  const struct spot *spot)
{
    if (!instruction || !spot->path)
        return instruction && instruction == spot->instruction;
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    struct frame frame = frame_at(profile, (struct site){.address = instruction->address}, true);
    do {
        if (frame.line == spot->line && strcmp(files[frame.file].path, spot->path) == 0)
            return true;
    } while (frame_step_out(profile, &frame));
    return false;
}

static const char *note_of(const struct evidence *evidence, const struct finding *finding,
                           struct arena *arena)
{
    const char *partner =
        finding->other ? arena_printf(arena, ", with %s %s at %s",
                                      finding_is_sharing(finding) ? "another thread's" : "the",
                                      wording_access(finding->pattern->example.other_flags),
                                      wording_place(evidence, finding->other, arena))
                       : "";
    return arena_printf(arena, "! %s in %.0f%% of accesses%s (modelled)",
                        finding_kind_name(finding->kind),
                        report_percent(finding->hit_count, finding->count), partner);
}

static void add_note(struct report_row *row, const char *note, struct arena *arena)
{
    row->note = row->note ? arena_printf(arena, "%s\n%s", row->note, note) : note;
}

/* Of each kind, the finding with the most time speaks. */
static void mark(const struct findings *findings, struct spot spot, struct report_row *row,
                 size_t cell, struct arena *arena)
{
    const struct evidence *evidence = &findings->evidence;
    CLEANUP(text_release) struct text kinds = {0};
    bool is_told[HAZARD_KIND_COUNT] = {0}, is_told_as_cause[HAZARD_KIND_COUNT] = {0};
    VEC_EACH(finding, &findings->all) {
        const char *kind = finding_kind_name(finding->kind);
        if (is_at(evidence->profile, finding->instruction, &spot)) {
            if (is_told[finding->kind])
                continue;
            is_told[finding->kind] = true;
            text_printf(&kinds, "%s%s", kinds.length ? "; " : "", kind);
            add_note(row, note_of(evidence, finding, arena), arena);
        } else if (!finding_is_sharing(finding) && !is_told_as_cause[finding->kind] &&
                   is_at(evidence->profile, finding->other, &spot)) {
            is_told_as_cause[finding->kind] = true;
            add_note(row,
                     arena_printf(arena, "! causes the %s at %s", kind,
                                  wording_place(evidence, finding->instruction, arena)),
                     arena);
        }
    }
    if (kinds.length)
        row->cells[cell] = cell_text(arena_copy_string(arena, kinds.data));
}

void hazard_marks_instruction(const struct findings *findings,
                              const struct met_instruction *instruction, struct report_row *row,
                              size_t cell, struct arena *arena)
{
    if (instruction && instruction->address)
        mark(findings, (struct spot){.instruction = instruction}, row, cell, arena);
}

void hazard_marks_line(const struct findings *findings, const char *path, uint32_t line,
                       struct report_row *row, size_t cell, struct arena *arena)
{
    if (line)
        mark(findings, (struct spot){.path = path, .line = line}, row, cell, arena);
}
