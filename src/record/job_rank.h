/* job_rank.h: a recording's place in a parallel job. A zeroed one is in none. */
#pragma once

#include "base/error.h"
#include "capture/launcher.h"
#include "store/batch.h"

enum {
    JOB_HASH_LENGTH = 12
};

struct job_rank {
    struct launch launch;
    const char *chosen; /* The ranks that are recorded, as typed, or NULL for all. */
    char tag[JOB_HASH_LENGTH + sizeof ".4294967295"]; /* Names the job. */
    bool is_recorded, is_first; /* The first of those recorded speaks for all. */
};

/* Borrows `chosen`, which may be NULL. Release `out` also after a failure. */
struct error *job_rank_find(const char *chosen, struct job_rank *out);
void job_rank_release(struct job_rank *rank);
/* For launches that look alike: the first is run 0. */
void job_rank_number_run(struct job_rank *rank, unsigned run);

/* Whether the result is a part in a folder. */
static inline bool job_rank_has_peers(const struct job_rank *rank)
{
    return rank->launch.launcher && rank->launch.rank_count != 1;
}

void job_rank_add_facts(const struct job_rank *rank, struct store_batch *batch);
