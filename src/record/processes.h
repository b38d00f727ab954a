/* processes.h: the target's living processes and threads, kept up to date from events. */
#pragma once

#include "base/roster.h"
#include "record/address_space.h"
#include "record/cpu_ledger.h"
#include "record/jit/space.h"
#include "record/stacks/stack_walker.h"

struct process {
    struct process_row row;
    struct processes *all;
    struct address_space space;
    struct annotated_process *annotated; /* NULL while it has shown no annotation or fiber. */
    struct jit_space *jit;               /* Its code outside any file; made when first needed. */
    size_t thread_count;
    uint32_t first_thread; /* The id of its row. */
    uint64_t cpu_ns;       /* As far as it was settled. */
    uint64_t born_ns;      /* Before the row's start, if it was attached to. */
    uint64_t invite_ns;    /* When next to look for an agent that waits for a recorder. */
    uint64_t fill_ns;      /* When its mappings may next be filled in. */
    bool has_stale_mappings, is_new_program;
};

struct thread {
    struct thread_row row;
    struct process *process;
    struct cpu_account account;
    struct stack_history history;
    uint64_t settled_ns;                 /* When its account was last settled. */
    VEC(struct sample_row) missed_ticks; /* Where kernel time goes once its amount is known. */
    struct annotated_thread *annotated;
    struct waiting_thread *waiting; /* Under the threading analysis. */
};

/* Is told just before a thread or a process is freed. */
struct process_watcher {
    void (*end_thread)(void *context, struct thread *thread, uint64_t time_ns);
    void (*end_process)(void *context, struct process *process, uint64_t time_ns);
    void *context;
};

/* Set `batch`, `modules` and `jit`, and leave the rest zeroed. */
struct processes {
    struct store_batch *batch;
    struct modules *modules;
    struct process_watcher watcher;      /* Optional. */
    struct process_watcher wait_watcher; /* Likewise, but only told of threads. */
    struct jit *jit;
    struct roster by_pid, by_tid;
    struct interner names;
    uint32_t process_count, thread_count;
    bool has_late_mappings; /* The collector tells of them only when it needs them itself. */
    bool has_noted_privileged;
};

void processes_release(struct processes *processes);

/* Takes the events that change processes, threads or mappings, and ignores the others. */
void processes_apply(struct processes *processes, const struct capture_event *event);

/* The event's thread, which is made if its start was not seen. Valid until the next apply. */
struct thread *processes_thread(struct processes *processes, const struct capture_event *event);
/* NULL if it is not alive. */
struct thread *processes_find_thread(const struct processes *processes, uint32_t tid);
struct process *processes_find(const struct processes *processes, uint32_t pid);
void processes_rename_thread(struct processes *processes, struct thread *thread, const char *name);

/* For a stack that is not the collector's and could not be walked: adds the live mappings where
 * none is known, if the collector may be late with them. False if nothing was added. */
bool processes_fill_mappings(struct thread *thread, uint64_t time_ns);

struct jit_space *processes_jit_space(struct process *process);

/* Ends those that are still alive, and gives the number of processes among them. */
size_t processes_end_all(struct processes *processes, uint64_t time_ns);
