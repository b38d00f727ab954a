/* call_graph.h: every function with its callers and callees, as gprof shows them. */
#pragma once

#include "query/query.h"

/* A recursion counts once in the total. */
struct call_time {
    uint64_t self_ns, total_ns;
};

struct graph_function {
    const char *name;
    struct call_time time;
    uint32_t group;
};

struct graph_call {
    uint32_t caller, callee; /* Places among the functions. */
    struct call_time time;   /* The callee's, as far as it came through this call. */
};

struct call_graph {
    VEC(struct graph_function) functions; /* The largest total first. */
    VEC(struct graph_call) calls;         /* In order of callee. */
    struct graph_call *by_caller;         /* The same, in order of caller. */
    uint64_t whole_ns;
};

/* `out` is zeroed, and borrows from the report, which gets the warnings. */
struct error *call_graph_make(const struct profile *profile, const struct query *query,
                              struct report *report, struct call_graph *out);
void call_graph_release(struct call_graph *graph);
