/* thread_runs.h: an export's samples one by one, thread by thread and in order of time. A bounded
 * batch is sorted at a time, so in a large result a thread has several runs. */
#pragma once

#include "export/export.h"
#include "query/dataset/stack_tree.h"

struct timed_sample {
    uint64_t sort_key;
    uint64_t time_ns, weight;
    uint32_t thread, node, cpu;
    bool was_taken; /* Otherwise it is a wait, or other time without a sample. */
};

struct thread_run {
    const struct timed_sample *samples;
    size_t count; /* At least one. */
    bool is_one_of_several;
};

typedef void thread_run_visitor(void *context, const struct thread_run *run);

/* The nodes are added to `tree`. */
struct error *thread_runs_visit(const struct export_job *job, struct stack_tree *tree,
                                thread_run_visitor *visit, void *context);
