/* stride.c: see stride.h. */
#include "query/hazards/stride.h"

#include <inttypes.h>

#include "query/hazards/wording.h"

enum {
    REGULAR_PERCENT = 60,
    LEAST_MOVE_COUNT = 4,
    SUMMARY_LIMIT = 6,
};

static uint64_t magnitude(int64_t bytes)
{
    return bytes < 0 ? -(uint64_t)bytes : (uint64_t)bytes;
}

struct stride stride_of(const struct met_instruction *instruction)
{
    if (!instruction || instruction->move_count < LEAST_MOVE_COUNT)
        return (struct stride){0};
    struct stride_votes best = {0};
    for (size_t i = 0; i < EVIDENCE_STRIDE_LIMIT; i++) {
        if (instruction->strides[i].count > best.count)
            best = instruction->strides[i];
    }
    struct stride stride = {STRIDE_STRIDED, best.stride_bytes,
                            report_percent(best.count, instruction->move_count)};
    if (stride.percent < REGULAR_PERCENT) /* Guessed branches alone make it seem so too. */
        stride.pattern = instruction->has_run ? STRIDE_IRREGULAR : STRIDE_UNKNOWN;
    else if (magnitude(stride.bytes) <= instruction->size_bytes)
        stride.pattern = stride.bytes ? STRIDE_SEQUENTIAL : STRIDE_FIXED;
    return stride;
}

const char *stride_pattern_name(enum stride_pattern pattern)
{
    static const char *const names[] = {"unknown", "fixed", "sequential", "strided", "irregular"};
    return names[pattern];
}

const char *stride_text(struct stride stride, struct arena *arena)
{
    if (stride.pattern == STRIDE_SEQUENTIAL || stride.pattern == STRIDE_STRIDED)
        return arena_printf(arena, "%+" PRId64, stride.bytes);
    return stride.pattern == STRIDE_UNKNOWN ? "" : stride_pattern_name(stride.pattern);
}

/* Unrolled copies share their line, their kind and their stride. */
static void see_through_unrolling(const struct listing *listing, struct loop_accesses *accesses)
{
    CLEANUP(interner_release) struct interner copies = {0};
    CLEANUP(vec_release) VEC(uint64_t) covered_bytes = {0};
    CLEANUP(vec_release) VEC(uint32_t) groups = {0};
    VEC_EACH(access, accesses) {
        const uint64_t key[] = {listing->locations[access->index],
                                access->instruction->flags & (ACCESS_READS | ACCESS_WRITES),
                                (uint64_t)access->stride.bytes};
        uint32_t group = *VEC_PUSH(&groups, interner_add(&copies, key, sizeof key));
        VEC_EXTEND(&covered_bytes, group + 1ULL);
        covered_bytes.items[group] += access->instruction->size_bytes;
    }
    for (size_t i = 0; i < groups.count; i++) {
        struct stride *stride = &accesses->items[i].stride;
        if (stride->pattern == STRIDE_STRIDED &&
            covered_bytes.items[groups.items[i]] >= magnitude(stride->bytes))
            stride->pattern = STRIDE_SEQUENTIAL;
    }
}

void stride_list_loop(const struct evidence *evidence, const struct timed_loop *loop,
                      struct loop_accesses *out)
{
    const struct listing *listing = loop->listing;
    out->count = 0;
    for (uint32_t block = 0; evidence->totals.count && block < listing->graph.blocks.count;
         block++) {
        if (listing->forest.loop_of[block] != loop->loop)
            continue;
        for (uint32_t i = listing->graph.blocks.items[block].first;
             i <= listing->graph.blocks.items[block].last; i++) {
            const struct met_instruction *met = evidence_in_listing(evidence, listing, i);
            if (met && met->count && !(met->flags & ACCESS_FRAME_SLOT))
                VEC_PUSH(out, (struct loop_access){i, met, stride_of(met)});
        }
    }
    see_through_unrolling(listing, out);
}

struct cell stride_summary_cell(const struct evidence *evidence, const struct timed_loop *loop,
                                struct arena *arena)
{
    CLEANUP(vec_release) struct loop_accesses accesses = {0};
    CLEANUP(interner_release) struct interner told = {0};
    CLEANUP(text_release) struct text summary = {0};
    stride_list_loop(evidence, loop, &accesses);
    VEC_EACH(access, &accesses) {
        if (access->stride.pattern == STRIDE_UNKNOWN)
            continue;
        const char *part = arena_printf(arena, "%s %s", wording_access(access->instruction->flags),
                                        stride_text(access->stride, arena));
        uint32_t count = interner_count(&told);
        if (interner_add_string(&told, part) > count && count <= SUMMARY_LIMIT)
            text_printf(&summary, "%s%s", count ? ", " : "", count < SUMMARY_LIMIT ? part : "...");
    }
    return summary.length ? cell_text(arena_copy_string(arena, summary.data)) : (struct cell){0};
}
