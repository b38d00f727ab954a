/* agent_host.h: offers the agent to a command, and receives the agents that call. A zeroed host
 * offers none. Threads: one. */
#pragma once

#include "record/annotations/annotations.h"

struct agent_host {
    struct agent_link *link;
    struct error *failure; /* Why there is no link. Sampling goes on without one. */
    uint64_t busy_until_ns;
    uint64_t invite_ns; /* When to look for agents in running processes, or 0. */
    bool is_preloaded, has_met_agent, has_found_taken;
};

/* Gives the settings for the command's environment, or NULL. */
char *const *agent_host_open(struct agent_host *host, const char *command);
/* For running processes instead. Then call agent_host_invite() after each drain. */
void agent_host_attach(struct agent_host *host, const uint32_t *pids, size_t count);
void agent_host_invite(struct agent_host *host, struct processes *processes, uint64_t now_ns);
void agent_host_close(struct agent_host *host);

/* Call before each drain of the collector, after choosing its time. */
void agent_host_poll(struct agent_host *host, struct annotations *annotations, uint64_t now_ns);

/* Whether records come so fast that the next poll should be soon. */
static inline bool agent_host_is_busy(const struct agent_host *host, uint64_t now_ns)
{
    return now_ns < host->busy_until_ns;
}

/* Notes why annotations may be missing, and takes no more agents. */
void agent_host_finish(struct agent_host *host, const struct modules *modules);
