#include "analysis/event_ratios.h"

#include <math.h>
#include <string.h>

static const struct known_ratio {
    const char *id, *title, *numerator, *denominator, *help;
} known[] = {
    {"cpi", "CPI", EVENT_CYCLES,
     "instructions|inst_retired.any|inst_retired.any_p|instruction_retired|ex_ret_instr",
     "Cycles for each instruction"},
    {"branch_miss_rate", "Branch miss", "branch-misses|br_misp_retired.all_branches",
     "branches|branch-instructions|br_inst_retired.all_branches", "Mispredicted part of branches"},
    {"cache_miss_rate", "Cache miss", "cache-misses", "cache-references",
     "Part of the cache references that missed"},
    {"l1d_miss_rate", "L1D miss", "l1-dcache-load-misses", "l1-dcache-loads",
     "Part of the loads that missed the first cache"},
    {"l1i_miss_rate", "L1I miss", "l1-icache-load-misses", "l1-icache-loads",
     "Part of the fetches that missed the instruction cache"},
    {"llc_miss_rate", "LLC miss", "llc-load-misses", "llc-loads",
     "Part of the last cache's loads that missed it"},
    {"dtlb_miss_rate", "dTLB miss", "dtlb-load-misses", "dtlb-loads",
     "Part of the loads that missed the TLB"},
    {"itlb_miss_rate", "iTLB miss", "itlb-load-misses", "itlb-loads",
     "Part of the instruction TLB's look-ups that missed"},
};

static struct event_ratio ratio_for(const struct known_ratio *kind, const struct event_name *name,
                                    struct arena *arena)
{
    struct event_ratio ratio = {kind->id, kind->title, kind->help, .is_rate = kind != known};
    if (name->unit_length) {
        ratio.id = arena_printf(arena, "%.*s/%s", (int)name->unit_length, name->unit, kind->id);
        ratio.title =
            arena_printf(arena, "%.*s %s", (int)name->unit_length, name->unit, kind->title);
    }
    return ratio;
}

static void add_once(struct event_ratio *ratios, struct event_ratio ratio)
{
    while (ratios->id && strcmp(ratios->id, ratio.id) != 0)
        ratios++;
    if (!ratios->id)
        *ratios = ratio;
}

const struct event_ratio *event_ratios_find(const struct event_name *names, size_t count,
                                            struct arena *arena)
{
    struct event_ratio *ratios = ARENA_ARRAY(arena, struct event_ratio, count + 1);
    for (const struct known_ratio *kind = known; kind < known + COUNT_OF(known); kind++) {
        for (size_t above = 0; above < count; above++) {
            for (size_t below = 0; event_name_is(&names[above], kind->numerator) && below < count;
                 below++) {
                if (!event_name_is(&names[below], kind->denominator) ||
                    !event_names_agree(&names[above], &names[below]))
                    continue;
                struct event_ratio ratio = ratio_for(kind, &names[above], arena);
                ratio.numerator = above;
                ratio.denominator = below;
                add_once(ratios, ratio);
            }
        }
    }
    return ratios;
}

/* Both events are sampled, so in a small row one may have samples that the other lacks. */
double event_ratio_of(const struct event_ratio *ratio, const uint64_t *counts)
{
    uint64_t above = counts[ratio->numerator], below = counts[ratio->denominator];
    bool is_possible = ratio->is_rate ? above <= below : above > 0;
    return below && is_possible ? (double)above / (double)below : NAN;
}
