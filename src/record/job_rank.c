#include "record/job_rank.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/number_ranges.h"
#include "capture/machine.h"

static struct error *choose(struct job_rank *rank)
{
    CLEANUP(number_ranges_release) struct number_ranges chosen = {0};
    const struct launch *launch = &rank->launch;
    if (!number_ranges_parse(&chosen, rank->chosen))
        return error_new(ERROR_USAGE, "--ranks takes a list such as 0,4-7, not '%s'", rank->chosen);
    if (!launch->launcher)
        return error_new(ERROR_USAGE, "--ranks needs a launcher, which goes first: mpirun -n 8 "
                                      "hotspur record --ranks 0-1 -- ./app");
    uint32_t lowest = UINT32_MAX;
    VEC_EACH(range, &chosen.list)
        lowest = MIN(lowest, range->first);
    if (launch->rank_count && lowest >= launch->rank_count)
        return error_new(ERROR_USAGE,
                         "--ranks %s holds none of this job's, which are 0 to %" PRIu32,
                         rank->chosen, launch->rank_count - 1);
    rank->is_recorded = number_ranges_hold(&chosen, launch->rank);
    rank->is_first = launch->rank == lowest;
    text_printf(&rank->launch.identity, " %s", rank->chosen);
    return NULL;
}

struct error *job_rank_find(const char *chosen, struct job_rank *out)
{
    *out = (struct job_rank){.launch = launcher_read(), .chosen = chosen, .is_recorded = true};
    out->is_first = out->launch.rank == 0;
    if (chosen)
        TRY(choose(out));
    const struct text *identity = &out->launch.identity;
    snprintf(out->tag, sizeof out->tag, "%012" PRIx64,
             hash_bytes(text_string(identity), identity->length) >> 16);
    return NULL;
}

void job_rank_number_run(struct job_rank *rank, unsigned run)
{
    rank->tag[JOB_HASH_LENGTH] = '\0';
    if (run)
        snprintf(rank->tag + JOB_HASH_LENGTH, sizeof rank->tag - JOB_HASH_LENGTH, ".%u", run);
}

void job_rank_release(struct job_rank *rank)
{
    launch_release(&rank->launch);
}

void job_rank_add_facts(const struct job_rank *rank, struct store_batch *batch)
{
    if (!rank->launch.launcher)
        return;
    store_batch_set_property(batch, PROPERTY_JOB, rank->tag);
    store_batch_set_property(batch, PROPERTY_CHOSEN_RANKS, rank->chosen ? rank->chosen : "");
    store_batch_set_statistic(batch, STATISTIC_RANK, rank->launch.rank);
    store_batch_set_statistic(batch, STATISTIC_RANK_COUNT, rank->launch.rank_count);
    store_batch_set_statistic(batch, STATISTIC_CLOCK_ERROR_NS, machine_clock_error_ns());
}
