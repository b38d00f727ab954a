#include "analysis/top_down.h"

#include <math.h>

#include "base/cleanup.h"

enum {
    /* From Sandy Bridge to Skylake, the only cores that have uops_retired.retire_slots. */
    FOUR_WIDE = 4
};

static const struct known_term {
    int term;
    const char *names;
    uint32_t slot_count; /* Unless the recorder says otherwise. 0 if only it can. */
} known[] = {
    {SLOTS_RETIRING, "topdown-retiring|topdown-slots-retired|uops_retired.retire_slots|ex_ret_ops",
     1},
    {SLOTS_FRONT_END,
     "topdown-fe-bound|topdown-fetch-bubbles|idq_uops_not_delivered.core|"
     "de_no_dispatch_per_slot.no_ops_from_frontend",
     1},
    {SLOTS_BAD_SPECULATION, "topdown-bad-spec", 1},
    {SLOTS_BACK_END, "topdown-be-bound|de_no_dispatch_per_slot.backend_stalls", 1},
    {SLOTS_OTHER_THREAD, "de_no_dispatch_per_slot.smt_contention", 1},
    {TERM_ISSUED, "topdown-slots-issued|uops_issued.any|de_src_op_disp.all", 1},
    {TERM_RECOVERY, "int_misc.recovery_cycles", FOUR_WIDE},
    {TERM_RECOVERY, "topdown-recovery-bubbles", 0},
    {TERM_ALL_SLOTS, "slots|topdown.slots", 1},
    {TERM_ALL_SLOTS, "topdown-total-slots", 0},
    {TERM_CYCLES, EVENT_CYCLES, 0},
};

static const struct known_term *known_term_of(const struct event_name *name)
{
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (event_name_is(name, known[i].names))
            return &known[i];
    }
    return NULL;
}

bool top_down_is_term(const struct event_name *name)
{
    const struct known_term *term = known_term_of(name);
    return (term && term->term != TERM_CYCLES) || event_name_is(name, "slot-reader");
}

/* Gathers the terms that agree with the event at `first`. */
static void find_core(const struct event_name *names, const uint32_t *slot_counts, size_t count,
                      size_t first, struct top_down_term *terms)
{
    bool is_four_wide = false, lacks_recovery = false;
    for (size_t i = 0; i < count; i++)
        is_four_wide |= event_name_is(&names[i], "uops_retired.retire_slots");
    for (size_t i = count; i-- > 0;) {
        const struct known_term *term = known_term_of(&names[i]);
        if (!term || !event_names_agree(&names[first], &names[i]))
            continue;
        uint32_t slot_count = slot_counts[i] ? slot_counts[i] : term->slot_count;
        if (!slot_count && term->term == TERM_CYCLES && is_four_wide)
            slot_count = FOUR_WIDE;
        lacks_recovery |= term->term == TERM_RECOVERY && !slot_count;
        terms[term->term] = (struct top_down_term){i, slot_count};
    }
    /* There, what was issued in vain is only a part of the bad speculation. */
    if (lacks_recovery || (is_four_wide && !terms[TERM_RECOVERY].slot_count))
        terms[TERM_ISSUED].slot_count = 0;
}

struct top_down top_down_find(const struct event_name *names, const uint32_t *slot_counts,
                              size_t count)
{
    struct top_down found = {0};
    size_t firsts[TOP_DOWN_CORE_LIMIT] = {0};
    for (size_t i = 0; i < count && found.core_count < TOP_DOWN_CORE_LIMIT; i++) {
        bool is_new = top_down_is_term(&names[i]);
        for (size_t core = 0; core < found.core_count; core++)
            is_new &= !event_names_agree(&names[firsts[core]], &names[i]);
        if (!is_new)
            continue;
        firsts[found.core_count] = i;
        find_core(names, slot_counts, count, i, found.cores[found.core_count++]);
    }
    return found;
}

static double or_zero(double slots)
{
    return isnan(slots) ? 0 : slots;
}

/* Works out the shares' slots in place, and gives all slots. NAN stands for what is not known. */
static double derive(double *slots)
{
    bool is_direct = !isnan(slots[SLOTS_BAD_SPECULATION]);
    if (!is_direct) {
        double wasted = slots[TERM_ISSUED] - slots[SLOTS_RETIRING] + or_zero(slots[TERM_RECOVERY]);
        slots[SLOTS_BAD_SPECULATION] = wasted < 0 ? 0 : wasted;
    }
    double used = slots[SLOTS_RETIRING] + slots[SLOTS_FRONT_END] + slots[SLOTS_BAD_SPECULATION] +
                  or_zero(slots[SLOTS_OTHER_THREAD]);
    double sum = used + slots[SLOTS_BACK_END];
    double all = isnan(slots[TERM_ALL_SLOTS]) ? slots[TERM_CYCLES] : slots[TERM_ALL_SLOTS];
    if (isnan(all) || (is_direct && !isnan(sum)))
        return sum;
    if (isnan(slots[SLOTS_BACK_END]))
        slots[SLOTS_BACK_END] = all < used ? 0 : all - used;
    /* Each event is sampled by itself, so in a small row the parts may exceed the whole. */
    double parts = 0;
    for (int share = 0; share < SLOT_SHARE_COUNT; share++)
        parts += or_zero(slots[share]);
    return all > 0 ? fmax(all, parts) : 0;
}

/* Without `counts`, every event counts as 1. */
static void share_out(const struct top_down *top_down, const uint64_t *counts, double *shares)
{
    double all = 0;
    for (int share = 0; share < SLOT_SHARE_COUNT; share++)
        shares[share] = 0;
    for (size_t core = 0; core < top_down->core_count; core++) {
        double slots[TOP_DOWN_TERM_COUNT];
        for (int i = 0; i < TOP_DOWN_TERM_COUNT; i++) {
            const struct top_down_term *term = &top_down->cores[core][i];
            slots[i] = term->slot_count
                           ? (counts ? (double)counts[term->event] : 1) * term->slot_count
                           : NAN;
        }
        double of_core = derive(slots);
        if (!(of_core > 0))
            continue;
        all += of_core;
        for (int share = 0; share < SLOT_SHARE_COUNT; share++)
            shares[share] += slots[share];
    }
    for (int share = 0; share < SLOT_SHARE_COUNT; share++)
        shares[share] = all > 0 ? shares[share] / all : NAN;
}

bool top_down_has(const struct top_down *top_down, enum slot_share share)
{
    double shares[SLOT_SHARE_COUNT];
    share_out(top_down, NULL, shares);
    return !isnan(shares[share]);
}

void top_down_shares(const struct top_down *top_down, const uint64_t *counts,
                     double shares_out[SLOT_SHARE_COUNT])
{
    share_out(top_down, counts, shares_out);
}
