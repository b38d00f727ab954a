/* agent_link.h: how agents find the recorder, and hand it their memory. Threads: one. */
#pragma once

#include "base/error.h"
#include "wire/memory.h"

struct agent_link;

/* The memory of one program in one process. */
struct agent_memory {
    struct wire_memory wire;
    uint32_t pid;
    uint32_t inner_pid; /* As the process sees itself, which differs in a container. */
    uint64_t start_ns;
};

/* Fails if the agent's library is not where it was built or installed. */
struct error *agent_link_open(struct agent_link **out);
void agent_link_close(struct agent_link *link);

/* The "NAME=VALUE" settings that lead a target to the agent, ending with NULL. The link owns them.
 */
char *const *agent_link_settings(struct agent_link *link, bool preloads);

enum agent_invitation {
    AGENT_NOT_WAITING,
    AGENT_INVITED,
    AGENT_TAKEN, /* By another recorder that is still running. */
};

/* Asks the agent of a running process to call, if it was loaded without a recorder. */
enum agent_invitation agent_link_invite(struct agent_link *link, uint32_t tid);
/* An agent that this process loads from now on is invited before its first record. */
void agent_link_expect(struct agent_link *link, uint32_t pid);

/* Whether a mapped file is the agent's library. */
bool agent_link_is_agent(const char *path);

/* The next agent that has called, without waiting. Release it with agent_memory_release(). */
bool agent_link_accept(struct agent_link *link, struct agent_memory *out);
/* How many agents were turned away: of another version, on another clock, or out of memory. */
uint64_t agent_link_refused_count(const struct agent_link *link);

void agent_memory_release(struct agent_memory *memory);
/* Our id for the thread that the process calls `inner_tid`, or 0. */
uint32_t agent_memory_thread(const struct agent_memory *memory, uint32_t inner_tid);
