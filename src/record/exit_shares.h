/* exit_shares.h: says whose time it is that only the system's final account shows.
 *
 * The kernel stops reporting on a process before it has torn it down. That work grows with what the
 * process built up, so each gets a share by its CPU time, up to a limit: a long run adds little.
 * A zeroed list is empty. */
#pragma once

#include <stdint.h>

#include "base/vec.h"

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
/* Turns the weights into nanoseconds that add up to `whole_ns`. Call it once, last. */
void exit_shares_divide(struct exit_shares *shares, uint64_t whole_ns);
void exit_shares_release(struct exit_shares *shares);
