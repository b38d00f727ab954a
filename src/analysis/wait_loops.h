/* wait_loops.h: finds the loops in which a function waits with `pause`. */
#pragma once

#include "isa/flow_graph.h"

enum wait_loop_flag {
    /* On the short way round from a `pause` to itself, so the code does nothing but wait. */
    WAIT_LOOP_TIGHT = 1 << 0,
    /* Anywhere in a loop that pauses. Such a loop may also do the work that it finds. */
    WAIT_LOOP_WIDE = 1 << 1,
};

/* A quick test, which spares building a graph for nearly every function. */
bool wait_loops_may_be_in(struct bytes code);
/* By instruction: a set of enum wait_loop_flag. It lives in `arena`. */
uint8_t *wait_loops_find(const struct flow_graph *graph, struct arena *arena);
