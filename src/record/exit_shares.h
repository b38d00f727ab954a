/* exit_shares.h: says whose time it is that only the system's final account shows.
 *
 * The kernel stops reporting on a process before it has torn it down. That work grows with what the
 * process built up, so each gets a share by its CPU time, up to a limit: a long run adds little.
 * A zeroed list is empty. */
#pragma once

#include "base/vec.h"
#include "record/cpu_ledger.h"

struct exit_share {
    uint64_t time_ns, weight;
    uint32_t thread; /* 0 for a share that is to be left out. */
};

struct exit_shares {
    VEC(struct exit_share) list; /* Bounded: past a limit, one exit stands for its neighbour too. */
    uint64_t weight;
};

void exit_shares_add(struct exit_shares *shares, uint32_t thread, uint64_t time_ns,
                     uint64_t cpu_ns);
/* Takes one exit's share from `rest`. Call it once for each, and nothing is left. */
struct cpu_gap exit_shares_take(struct exit_shares *shares, const struct exit_share *share,
                                struct cpu_gap *rest);
void exit_shares_release(struct exit_shares *shares);
