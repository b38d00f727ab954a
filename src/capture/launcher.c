#include "capture/launcher.h"

#include <stdlib.h>
#include <string.h>

#include "base/ranks.h"
#include "capture/live_process.h"

enum {
    IDENTITY_VARIABLE_LIMIT = 5,
    ANCESTOR_LIMIT = 16,
};
/* From here on, Slurm's ids are those of a batch script or an interactive shell. */
#define SLURM_FIRST_SPECIAL_STEP 0xfffffff0

struct launcher {
    const char *name, *rank, *rank_count, *local_count;
    const char *identity[IDENTITY_VARIABLE_LIMIT];
};

/* One launcher may run within another, so the inner ones come first. */
static const struct launcher launchers[] = {
    {"torchrun",
     "RANK",
     "WORLD_SIZE",
     "LOCAL_WORLD_SIZE",
     {"TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT", "MASTER_PORT", "SLURM_JOB_ID"}},
    {"Open MPI",
     "OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports",
      "SLURM_JOB_ID"}},
    {"PMI",
     "PMI_RANK",
     "PMI_SIZE",
     "MPI_LOCALNRANKS",
     {"PMI_JOBID", "PMI_KVSNAME", "SLURM_JOB_ID"}},
    {"PALS", "PALS_RANKID", NULL, "PALS_LOCAL_SIZE", {"PALS_APID"}},
    {"Slurm",
     "SLURM_PROCID",
     "SLURM_NTASKS",
     "SLURM_STEP_TASKS_PER_NODE",
     {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"}},
    {"PMIx", "PMIX_RANK", NULL, NULL, {"PMIX_NAMESPACE"}},
};

/* Takes the leading number, as of Slurm's "4(x2),3". */
static bool read_number(const char *variable, uint64_t limit, uint32_t *out)
{
    const char *text = variable ? getenv(variable) : NULL;
    if (!text || *text < '0' || *text > '9' || strtoull(text, NULL, 10) >= limit)
        return false;
    *out = (uint32_t)strtoull(text, NULL, 10);
    return true;
}

static bool has_launched_us(const struct launcher *launcher, struct launch *out)
{
    if (!read_number(launcher->rank, RANKS_LIMIT, &out->rank))
        return false;
    /* RANK alone could be anyone's variable. */
    if (strcmp(launcher->rank, "RANK") == 0)
        return getenv(launcher->rank_count);
    /* Slurm sets its variables for a job's script too. */
    if (strcmp(launcher->rank, "SLURM_PROCID") == 0 && getenv("SLURMD_NODENAME"))
        return read_number("SLURM_STEP_ID", SLURM_FIRST_SPECIAL_STEP, &(uint32_t){0});
    return true;
}

/* MPICH's launcher names its job only in the arguments of its proxy on each machine. */
static void append_proxy_argument(struct text *identity)
{
    CLEANUP(text_release) struct text words = {0};
    uint32_t pid = live_process_parent(0);
    for (int i = 0; i < ANCESTOR_LIMIT && pid; i++, pid = live_process_parent(pid)) {
        if (!live_process_command(pid, &words) || !strstr(words.data, "hydra"))
            continue;
        for (size_t at = 0; at < words.length; at += strlen(words.data + at) + 1) {
            if (strcmp(words.data + at, "--control-port") == 0 &&
                at + sizeof "--control-port" < words.length) {
                text_printf(identity, " %s", words.data + at + sizeof "--control-port");
                return;
            }
        }
    }
}

struct launch launcher_read(void)
{
    struct launch launch = {0};
    const struct launcher *launcher = launchers, *end = launchers + COUNT_OF(launchers);
    while (launcher < end && !has_launched_us(launcher, &launch))
        launcher++;
    if (launcher == end)
        return (struct launch){0};

    launch.launcher = launcher->name;
    read_number(launcher->rank_count, RANKS_LIMIT + 1, &launch.rank_count);
    read_number(launcher->local_count, RANKS_LIMIT + 1, &launch.local_count);
    text_printf(&launch.identity, "%s %u", launcher->name, launch.rank_count);
    for (const char *const *variable = launcher->identity; *variable; variable++) {
        if (getenv(*variable))
            text_printf(&launch.identity, " %s", getenv(*variable));
    }
    if (strcmp(launcher->rank, "PMI_RANK") == 0)
        append_proxy_argument(&launch.identity);
    return launch;
}

void launch_release(struct launch *launch)
{
    text_release(&launch->identity);
}
