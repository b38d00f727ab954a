/* options.h: what a recording is asked to do. */
#pragma once

#include "capture/collector.h"
#include "record/job_rank.h"
#include "record/resolve/resolver.h"

struct record_options {
    char *const *argv;              /* NULL when no command is launched. */
    VEC(uint32_t) pids;             /* Running processes to attach to. */
    uint64_t delay_ns, duration_ns; /* A duration of 0 is no limit. It follows the delay. */
    uint64_t last_ns, slow_frame_ns, max_size_bytes; /* Each 0 for none. */
    struct collector_options collector;
    struct job_rank rank;
    bool takes_children; /* Those of `pids` that are running already. */
    bool no_agent, starts_paused;
    struct resolver_options resolver;
    struct arena arena; /* For texts that were put together. */
};
