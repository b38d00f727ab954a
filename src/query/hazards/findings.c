/* findings.c: see findings.h. */
#include "query/hazards/findings.h"

#include "base/units.h"
#include "query/hazards/stride.h"

enum {
    /* A pattern needs this many bursts, and this fraction of all. */
    LEAST_BURST_COUNT = 4,
    HOT_DIVISOR = 500,
    /* Its instruction, or its copies together, must run this often in a burst, or have that
     * fraction of the time. */
    LEAST_REPEAT_COUNT = 2,
    LEAST_COPIES_REPEAT_COUNT = 4,
    /* Memory that was read late can belong to the program's next phase, but only for a moment. */
    LATE_BURST_PERCENT = 25,
    /* This share of the time around it shows that an instruction runs, and stalls. */
    STALL_PERCENT = 40,
    /* Threads that pick their places at random meet on the same bytes only now and then. */
    TRUE_SHARING_PERCENT = 10,
};

#define LEAST_TIME_NS (2500 * NS_PER_US)

/* Of an instruction's accesses. A 4-byte load that walks off its alignment splits once in 16, and
 * addresses that have nothing to do with each other alias up to once in 8. */
static const unsigned least_percents[HAZARD_KIND_COUNT] = {
    [HAZARD_STORE_FORWARD] = 10, [HAZARD_4K_ALIAS] = 20,     [HAZARD_LINE_SPLIT] = 4,
    [HAZARD_FALSE_SHARING] = 10, [HAZARD_TRUE_SHARING] = 10,
};

/* A pattern, with what groups it. */
struct candidate {
    const struct met_pattern *pattern;
    enum hazard_kind kind;
    uint64_t other_line; /* With its file, or the instruction where it has none. */
};

/* The sum of some patterns of one instruction. */
struct tally {
    const struct met_pattern *commonest;
    uint64_t count, page_count, burst_count, late_burst_count, unplaced_burst_count;
};

const char *finding_kind_name(enum hazard_kind kind)
{
#define AS_NAME(id, number, name) [number] = (name),
    static const char *const names[] = {HAZARD_KINDS(AS_NAME)};
    return names[kind];
}

static struct code_place place_of(struct evidence *evidence,
                                  const struct met_instruction *instruction)
{
    struct frame frame =
        frame_at(evidence->profile, (struct site){.address = instruction->address}, false);
    return listings_at(&evidence->listings, &frame, frame.offset);
}

static bool may_be_in_loop(struct evidence *evidence, const struct met_instruction *instruction)
{
    struct code_place place = place_of(evidence, instruction);
    const struct listing *listing = place.listing;
    return !listing ||
           listing->forest.loop_of[listing->graph.block_of[place.instruction]] != FLOW_NONE;
}

static bool has_run(struct evidence *evidence, uint32_t position)
{
    const struct met_instruction *instruction = &evidence->instructions.items[position];
    if (instruction->has_run || !instruction->address)
        return true;
    struct code_place place = place_of(evidence, instruction);
    const struct listing *listing = place.listing;
    if (!listing)
        return false;
    const struct flow_block *block =
        &listing->graph.blocks.items[listing->graph.block_of[place.instruction]];
    for (uint32_t i = block->first; i <= block->last; i++) {
        const struct met_instruction *neighbour = evidence_in_listing(evidence, listing, i);
        if (neighbour && neighbour->has_run)
            return true;
    }
    return false;
}

static bool passes(const struct met_instruction *mover, const struct met_instruction *other)
{
    enum stride_pattern pattern = stride_of(other).pattern;
    return stride_of(mover).pattern > STRIDE_FIXED &&
           (pattern == STRIDE_FIXED ||
            (pattern == STRIDE_UNKNOWN && other->count * LEAST_COPIES_REPEAT_COUNT < mover->count));
}

/* An address that stands still is passed by any that moves, wherever the two are put. */
static bool is_chance(const struct evidence *evidence, const struct met_pattern *pattern)
{
    const struct met_instruction *load = &evidence->instructions.items[pattern->instruction];
    const struct met_instruction *store = &evidence->instructions.items[pattern->other];
    return pattern->kind == HAZARD_4K_ALIAS && (passes(load, store) || passes(store, load));
}

/* Bursts also run through the cold code between two hot loops, where the loads of a loop's
 * constants look like copies of one. */
static bool is_hot(struct findings *findings, uint32_t position)
{
    struct evidence *evidence = &findings->evidence;
    const struct met_instruction *instruction = &evidence->instructions.items[position];
    const struct copy_group *group =
        &findings->copies.groups.items[findings->copies.group_of.items[position]];
    return instruction->count >= LEAST_REPEAT_COUNT * instruction->burst_count ||
           (group->count >= LEAST_COPIES_REPEAT_COUNT * group->burst_count &&
            may_be_in_loop(evidence, instruction)) ||
           group->self_ns >= MAX(LEAST_TIME_NS, evidence->subject->selection.time_ns / HOT_DIVISOR);
}

/* After a guess, a burst may have followed code that never runs. Corrected attribution guesses too,
 * and may give such code some time. */
static bool is_on_real_path(struct evidence *evidence, const struct met_pattern *pattern)
{
    const struct met_instruction *instruction = &evidence->instructions.items[pattern->instruction];
    double time_percent =
        report_percent(instruction->self_ns, evidence->subject->selection.time_ns);
    double nearby_percent = report_percent(instruction->burst_count, evidence->totals.count);
    return pattern->guessed_burst_count < pattern->burst_count ||
           100 * time_percent >= STALL_PERCENT * nearby_percent ||
           (has_run(evidence, pattern->instruction) && has_run(evidence, pattern->other));
}

static uint64_t line_of(const struct evidence *evidence, uint32_t position)
{
    struct frame frame = evidence_frame(evidence, evidence->instructions.items[position].address);
    return frame.line ? id_map_pair(frame.line, frame.file) : position;
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->pattern->instruction != b->pattern->instruction)
        return COMPARE(a->pattern->instruction, b->pattern->instruction);
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    return a->other_line != b->other_line ? COMPARE(a->other_line, b->other_line)
                                          : COMPARE(a->pattern, b->pattern);
}

static struct tally tally_of(const struct candidate *first, const struct candidate *end)
{
    struct tally tally = {.commonest = first->pattern};
    for (const struct candidate *at = first; at < end; at++) {
        const struct met_pattern *pattern = at->pattern;
        bool is_own_kind = pattern->kind == at->kind,
             was_own_kind = tally.commonest->kind == at->kind;
        if (is_own_kind != was_own_kind ? is_own_kind : pattern->count > tally.commonest->count)
            tally.commonest = pattern;
        tally.count += pattern->count;
        tally.page_count += pattern->page_count;
        tally.burst_count += pattern->burst_count;
        tally.late_burst_count += pattern->late_burst_count;
        tally.unplaced_burst_count += pattern->unplaced_burst_count;
    }
    return tally;
}

static struct finding finding_of(const struct evidence *evidence, enum hazard_kind kind,
                                 const struct tally *tally)
{
    const struct met_instruction *all = evidence->instructions.items;
    const struct met_instruction *instruction = &all[tally->commonest->instruction];
    uint64_t count = tally->unplaced_burst_count ? instruction->count : instruction->known_count;
    return (struct finding){
        .kind = kind,
        .instruction = instruction,
        .other = tally->commonest->other ? &all[tally->commonest->other] : NULL,
        .pattern = tally->commonest,
        .hit_count = tally->count,
        .page_count = tally->page_count,
        .count = MAX(count, tally->count),
    };
}

static bool is_enough(const struct evidence *evidence, enum hazard_kind kind,
                      const struct tally *tally)
{
    struct finding finding = finding_of(evidence, kind, tally);
    uint64_t least_count = MAX(LEAST_BURST_COUNT, evidence->totals.count / HOT_DIVISOR);
    bool rests_on_late_memory = tally->burst_count - tally->late_burst_count < LEAST_BURST_COUNT;
    /* Threads that take turns on a CPU meet in only some of their bursts. */
    unsigned late_percent =
        finding_is_sharing(&finding) ? least_percents[kind] : LATE_BURST_PERCENT;
    return tally->burst_count >= least_count &&
           report_percent(finding.hit_count, finding.count) >= least_percents[kind] &&
           (!rests_on_late_memory ||
            report_percent(tally->burst_count, finding.instruction->known_burst_count) >=
                late_percent);
}

/* The candidates are those of one kind at one instruction. Each other line that is enough gives a
 * finding. If none is, all together may be, and the commonest stands for them. */
static void judge(struct findings *findings, const struct candidate *first,
                  const struct candidate *end)
{
    const struct evidence *evidence = &findings->evidence;
    size_t count_before = findings->all.count;
    for (const struct candidate *from = first, *to = first; from < end; from = to) {
        while (to < end && to->other_line == from->other_line)
            to++;
        struct tally tally = tally_of(from, to);
        if (is_enough(evidence, first->kind, &tally))
            VEC_PUSH(&findings->all, finding_of(evidence, first->kind, &tally));
    }
    struct tally whole = tally_of(first, end);
    if (findings->all.count == count_before && first->kind != HAZARD_4K_ALIAS &&
        is_enough(evidence, first->kind, &whole))
        VEC_PUSH(&findings->all, finding_of(evidence, first->kind, &whole));
}

struct sharing_counts {
    uint64_t true_count, false_count;
};

static void settle_sharing(const struct evidence *evidence, struct candidate *candidates,
                           size_t count)
{
    CLEANUP(vec_release) VEC(struct sharing_counts) counts = {0};
    VEC_EXTEND(&counts, evidence->instructions.count);
    for (size_t i = 0; i < count; i++) {
        const struct met_pattern *pattern = candidates[i].pattern;
        if (pattern->kind == HAZARD_TRUE_SHARING)
            counts.items[pattern->instruction].true_count += pattern->count;
        if (pattern->kind == HAZARD_FALSE_SHARING)
            counts.items[pattern->instruction].false_count += pattern->count;
    }
    for (size_t i = 0; i < count; i++) {
        const struct sharing_counts *own = &counts.items[candidates[i].pattern->instruction];
        if (candidates[i].kind == HAZARD_FALSE_SHARING &&
            report_percent(own->true_count, own->false_count) >= TRUE_SHARING_PERCENT)
            candidates[i].kind = HAZARD_TRUE_SHARING;
    }
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    if (a->instruction->self_ns != b->instruction->self_ns)
        return COMPARE(b->instruction->self_ns, a->instruction->self_ns);
    return a->hit_count != b->hit_count ? COMPARE(b->hit_count, a->hit_count)
                                        : COMPARE(a->pattern, b->pattern);
}

struct error *findings_make(const struct subject *subject, struct report *report,
                            struct findings *out)
{
    struct evidence *evidence = &out->evidence;
    TRY(evidence_gather(subject, report, evidence));
    copies_find(evidence, &out->copies);
    CLEANUP(vec_release) VEC(struct candidate) candidates = {0};
    VEC_EACH(pattern, &evidence->patterns) {
        if (is_hot(out, pattern->instruction) && !is_chance(evidence, pattern) &&
            is_on_real_path(evidence, pattern))
            VEC_PUSH(&candidates,
                     (struct candidate){pattern, pattern->kind, line_of(evidence, pattern->other)});
    }
    settle_sharing(evidence, candidates.items, candidates.count);
    VEC_SORT(&candidates, compare_candidates);
    const struct candidate *all = candidates.items;
    for (size_t first = 0, end = 0; first < candidates.count; first = end) {
        while (end < candidates.count && all[end].kind == all[first].kind &&
               all[end].pattern->instruction == all[first].pattern->instruction)
            end++;
        judge(out, all + first, all + end);
    }
    VEC_SORT(&out->all, compare_findings);
    return NULL;
}

void findings_release(struct findings *findings)
{
    evidence_release(&findings->evidence);
    copies_release(&findings->copies);
    vec_release(&findings->all);
}

static int compare_hazards(const void *left, const void *right)
{
    const struct hazard *a = left, *b = right;
    return a->self_ns != b->self_ns ? COMPARE(b->self_ns, a->self_ns)
                                    : compare_findings(&a->sum, &b->sum);
}

void findings_list_hazards(struct findings *findings, struct hazards *out)
{
    CLEANUP(interner_release) struct interner seen = {0};
    VEC_EACH(finding, &findings->all) {
        if (!evidence_shows(&findings->evidence, finding->instruction->address))
            continue;
        const uint64_t key[] = {finding->kind,
                                findings->copies.group_of.items[finding->pattern->instruction],
                                line_of(&findings->evidence, finding->pattern->other)};
        size_t position = interner_add(&seen, key, sizeof key) - 1;
        if (position == out->count) {
            VEC_PUSH(out, (struct hazard){.sum = *finding});
        } else {
            out->items[position].sum.hit_count += finding->hit_count;
            out->items[position].sum.page_count += finding->page_count;
            out->items[position].sum.count += finding->count;
        }
        out->items[position].self_ns += finding->instruction->self_ns;
        VEC_PUSH(&out->items[position].instructions, finding->instruction);
    }
    VEC_SORT(out, compare_hazards);
}

void hazards_release(struct hazards *hazards)
{
    VEC_EACH(hazard, hazards)
        vec_release(&hazard->instructions);
    vec_release(hazards);
}
