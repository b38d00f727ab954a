/* family_linux.h: the tracer's threads and processes, and the events that tell of their lives. */
#pragma once

#include "base/roster.h"
#include "capture/ptrace/awake_ledger.h"
#include "capture/ptrace/call_repair_linux.h"
#include "capture/ptrace/event_queue_linux.h"
#include "capture/ptrace/map_watch.h"
#include "capture/ptrace/sample_scale.h"
#include "capture/thread_probe_linux.h"

struct traced_process {
    uint32_t pid;
    size_t thread_count;
    struct map_watch maps;
    uint64_t layout, mapped_bytes;
    bool is_held; /* The command has yet to start, and nothing is told of it. */
    /* Its threads are seized only for the moment of a sample: see visits_linux.h. */
    bool is_visited;
    uint64_t spared_until_ns;
    uint64_t guarded_until_ns, asked_ns; /* See guards_linux.h. */
    uint64_t seen_cpu_ns;                /* What looks have found of its CPU time. */
};

struct traced_thread {
    uint32_t tid;
    struct traced_process *process;
    struct thread_probe probe;
    struct thread_reading reading;
    struct sample_scale scale;
    struct awake_ledger awake;
    struct call_repair repair;
    bool is_seized, is_group_stopped;
    bool is_awaited; /* A stop is sure to come. */
    bool wants_sample, is_faulting, is_blocked;
    uint64_t looked_ns, hot_until_ns;
    uint64_t heated_cpu_ns;    /* Its CPU time at the last look. */
    uint64_t blocked_since_ns; /* 0 once it has been seen to run or stop. */
};

/* Set the first four, and leave the rest zeroed. */
struct family {
    struct event_queue *queue;
    uint64_t period_ns;
    int descriptor_limit;
    bool tells_states;
    bool is_leaving; /* The recording is over, and nothing more is told. */
    bool has_visits;
    uint64_t round_ns; /* When the threads were last looked at. */
    uint64_t guarded_until_ns, guards_due_ns;
    struct roster threads, processes;
    struct roster hot; /* The threads that may well run or stop soon. */
    struct id_map programs;
    struct id_map given_notes;
};

/* An event of the thread, at this moment. */
struct capture_event family_event(const struct traced_thread *thread, enum capture_kind kind);
void family_tell(struct family *family, const struct capture_event *event);
/* A warning whose text follows the thread's name. Each is given once. */
void family_note(struct family *family, const struct traced_thread *thread, const char *text);

/* Adds the process that will run the command. */
void family_hold(struct family *family, uint32_t pid);
/* Adds a thread that was alive before the recording. */
struct traced_thread *family_add_found(struct family *family, uint32_t pid, uint32_t tid);
/* Adds a thread or, if `pid` is new, a process. Its creator is NULL if that is not known. */
struct traced_thread *family_add_born(struct family *family, uint32_t pid, uint32_t tid,
                                      struct traced_thread *creator);
/* The same for a new tracee. NULL if it is none, or has gone. */
struct traced_thread *family_adopt(struct family *family, uint32_t tid,
                                   struct traced_thread *creator);
/* The thread has begun a new program, and is now the only one, with the id of its process.
 * Review its mappings next, or the recorder takes it for a program that may not be sampled. */
void family_exec(struct family *family, struct traced_thread *thread);
/* Frees the thread, and with the last one its process. */
void family_end(struct family *family, struct traced_thread *thread);

/* Makes a new reading the thread's own, and acts on what changed. */
void family_accept(struct family *family, struct traced_thread *thread,
                   const struct thread_reading *reading);
/* Reads and accepts all that there is. */
void family_refresh(struct family *family, struct traced_thread *thread);
/* Tells the thread's CPU time, if enough has built up. */
void family_account(struct family *family, struct traced_thread *thread, bool is_final);
/* For what a look found. Blocked twice means that it ran in between. */
void family_set_blocked(struct family *family, struct traced_thread *thread, bool is_blocked);
/* Tells the new mappings of the thread's process, if it may have some. */
void family_review_maps(struct family *family, struct traced_thread *thread);
void family_warm(struct family *family, struct traced_thread *thread, uint64_t until_ns);
