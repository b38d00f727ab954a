/* crowded_line.c: see crowded_line.h. */
#include "query/code/crowded_line.h"

#include <inttypes.h>

#include "base/memory.h"
#include "query/code/code_warnings.h"

enum {
    HOT_PERCENT = 10, /* Of the function's total. */
    MANY_COUNT = 24,  /* Instructions on the line, */
    SPREAD_COUNT = 6, /* of which this many have time. */
    LISTED_LIMIT = 5,
};

struct hot_instruction {
    struct code_place place;
    uint64_t self_ns;
};

struct crowd {
    size_t instruction_count;
    bool holds_loop;
    VEC(struct hot_instruction) sampled;
};

static bool is_on_line(const struct line_times *lines, uint32_t location,
                       const struct line_time *line)
{
    const struct location_row *rows =
        profile_rows(lines->subject->selection.profile, TABLE_LOCATIONS);
    const struct location_row *row = &rows[subject_shown_location(lines->subject, location)];
    return row->line == line->line && lines->files[row->file] == line->file;
}

static void gather(const struct line_times *lines, struct listing *listing,
                   const struct line_time *line, struct crowd *crowd)
{
    struct loop_share {
        bool has_time, has_other_line;
    };
    CLEANUP(memory_cleanup)
    struct loop_share *loops = memory_alloc(listing->forest.count + 1, sizeof *loops);
    size_t count = 0;
    for (uint32_t i = 0; i < listing->graph.instructions.count; i++) {
        uint32_t loop = listing->forest.loop_of[listing->graph.block_of[i]];
        struct loop_share *share = &loops[MIN(loop, listing->forest.count)];
        if (listing->graph.instructions.items[i].kind == INSTRUCTION_PADDING)
            continue;
        if (!is_on_line(lines, listing->locations[i], line)) {
            share->has_other_line = true;
            continue;
        }
        count++;
        if (listing->times[i].self_ns) {
            share->has_time = true;
            VEC_PUSH(&crowd->sampled,
                     (struct hot_instruction){{listing, i}, listing->times[i].self_ns});
        }
    }
    crowd->instruction_count = MAX(crowd->instruction_count, count);
    for (uint32_t loop = 0; loop < listing->forest.count; loop++)
        crowd->holds_loop |= loops[loop].has_time && !loops[loop].has_other_line;
}

static int compare_instructions(const void *left, const void *right)
{
    const struct hot_instruction *a = left, *b = right;
    return a->self_ns != b->self_ns ? COMPARE(b->self_ns, a->self_ns)
                                    : COMPARE(a->place.instruction, b->place.instruction);
}

static const char *list_hottest(const struct code_times *code, struct crowd *crowd,
                                struct report *report)
{
    CLEANUP(text_release) struct text list = {0};
    VEC_SORT(&crowd->sampled, compare_instructions);
    for (size_t i = 0; i < MIN(crowd->sampled.count, LISTED_LIMIT); i++) {
        const struct hot_instruction *hot = &crowd->sampled.items[i];
        struct code_place place = hot->place;
        text_printf(&list, "%s%5.1f%%  0x%" PRIx64 "  %s", i ? "\n" : "",
                    report_percent(hot->self_ns, report->whole_ns),
                    place.listing->graph.instructions.items[place.instruction].vaddr,
                    listing_instruction_text(place.listing, place.instruction,
                                             code_times_syntax(code), &report->arena));
    }
    return arena_copy_string(&report->arena, text_string(&list));
}

const char *crowded_line_explain(const struct line_times *lines, const struct code_times *code,
                                 const struct line_time *line, struct report *report)
{
    if (!line->line || report_percent(line->self_ns, lines->total_ns) < HOT_PERCENT)
        return NULL;
    struct crowd crowd = {0};
    VEC_EACH(listing, &code->listings.all)
        if (listing->is_sampled)
            gather(lines, listing, line, &crowd);
    bool is_many = crowd.instruction_count >= MANY_COUNT && crowd.sampled.count >= SPREAD_COUNT;
    const char *list = crowd.holds_loop || is_many ? list_hottest(code, &crowd, report) : NULL;
    vec_release(&crowd.sampled);
    const struct profile *profile = lines->subject->selection.profile;
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    if (list)
        report_warn(report, "The compiler gave %zu instructions%s the one line %s:%" PRIu32 ". %s",
                    crowd.instruction_count, crowd.holds_loop ? ", with a whole loop," : "",
                    text_base_name(files[line->file].path), line->line,
                    code_warnings_finer_lines(profile, line->function));
    return list;
}
