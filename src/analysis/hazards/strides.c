/* strides.c: see strides.h. */
#include "analysis/hazards/strides.h"

/* Boyer and Moore's vote, which ends with the majority if there is one. */
static void vote(struct stride_tally *tally, int64_t distance_bytes)
{
    if (tally->stride_count == 0)
        tally->stride_bytes = distance_bytes;
    tally->stride_count += tally->stride_bytes == distance_bytes ? 1 : -1;
}

static void count_votes(struct stride_tally *tally, int64_t distance_bytes)
{
    tally->move_count++;
    tally->stride_count += tally->stride_bytes == distance_bytes;
}

static void each_move(const struct burst *burst, struct stride_tallies *tallies,
                      void (*see)(struct stride_tally *tally, int64_t distance_bytes))
{
    VEC_EACH(tally, tallies) {
        tally->last = NULL;
        tally->stride_count = 0;
    }
    VEC_EACH(access, &burst->accesses) {
        struct stride_tally *tally = &tallies->items[access->instruction];
        if (access->flags & BURST_IMPLIED)
            continue;
        if (tally->last && burst_accesses_compare(access, tally->last))
            see(tally, (int64_t)(access->vaddr - tally->last->vaddr));
        tally->last = access;
    }
}

void strides_tally(const struct burst *burst, struct stride_tallies *out)
{
    out->count = 0;
    VEC_EXTEND(out, burst->instruction_count);
    VEC_EACH(access, &burst->accesses) {
        struct stride_tally *tally = &out->items[access->instruction];
        if (access->flags & BURST_IMPLIED)
            continue;
        if (!tally->first)
            tally->first = access;
        tally->count++;
        tally->known_count += burst_access_is_known(access);
    }
    each_move(burst, out, vote);
    each_move(burst, out, count_votes);
}
