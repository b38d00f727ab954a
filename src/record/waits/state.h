/* state.h: what the files of this folder share, and what each offers the others. */
#pragma once

#include "record/waits/primitives.h"
#include "record/waits/waits.h"

struct cause {
    uint32_t stack, object;
    enum wait_reason reason;
};

/* Who held a mutex during part of a wait, or whom the wait joined. */
struct hold {
    uint64_t end_ns; /* For the last of a wait, when it was last seen. */
    uint32_t thread, stack;
    uint32_t flags; /* enum wait_flag */
};

/* From losing the CPU to getting it back, or as much of that as has not been written. */
struct absence {
    uint64_t start_ns, end_ns;
    uint64_t seen_ns;       /* When a look found it blocked, or 0. */
    uint64_t busy_until_ns; /* The recorder, after that look. */
    uint64_t ready_ns;      /* Of a blocked one: the part at its end that followed the wake-up. */
    struct cause cause;
    uint32_t fiber, task_stack;
    uint32_t first_hold, hold_count;
    bool is_blocked, is_continued, is_estimated, is_left_out;
};

/* How long a wait was blocked, as far as can be told. */
struct wait_length {
    uint64_t least_ns, most_ns;
};

/* A wait that was seen, from which others are estimated. */
struct example {
    uint64_t start_ns;
    struct wait_length length;
    struct cause cause;
    struct hold hold;
};
typedef VEC(struct example) example_list;

/* How the scheduler's totals compare with the switches. */
struct schedule_balance {
    bool has_totals;
    struct capture_schedule totals;
    uint64_t read_ns;
    int64_t ready_ns, cpu_ns; /* What it counted, and no absence shows yet. */
    size_t settled_count;     /* Of the closed absences. */
    uint64_t wake_count, wake_delay_ns;
};

struct waiting_thread {
    struct thread *thread;
    bool has_state, is_newborn;
    enum thread_state state;
    uint64_t changed_ns, woken_ns;
    uint64_t preempted_ns; /* In all, up to `changed_ns`. */
    uint64_t sample_ns;    /* Of its last sample. */
    uint32_t sample_stack;

    struct absence open; /* Unless it is running. */
    VEC(struct absence) closed;
    VEC(struct hold) holds;
    struct schedule_balance balance;
    example_list examples, hold_examples;

    uint64_t copied_ns, place;     /* Of the look at the open wait. */
    struct id_map proven;          /* Stacks that were copied whole while it was blocked. */
    struct lock *lock, *last_lock; /* That it waits for, and that it was last seen to. */
    size_t lock_position;
};

struct waits {
    struct store_batch *batch;
    struct processes *processes;
    struct stack_walker *walker;
    struct annotations *annotations;
    const struct pauses *pauses;
    bool has_switches, is_paused;
    uint32_t cpu_count; /* That the target could use when it had most threads. */
    size_t most_thread_count;

    struct primitives primitives;
    struct interner objects;
    struct text key;

    struct roster locks;
    VEC(struct lock *) anonymous_locks; /* Those with waiters that name no holder. */
    uint64_t guessed_ns;
    struct id_map holder_stacks; /* By object: the latest of a holder that ran. */
};

/* NULL if there is no such thread, or it has shown nothing yet. */
static inline struct waiting_thread *waits_find(const struct waits *waits, uint32_t tid)
{
    const struct thread *thread = processes_find_thread(waits->processes, tid);
    return thread ? thread->waiting : NULL;
}

static inline bool waits_is_blocked(const struct waiting_thread *thread)
{
    return thread->has_state && thread->state == THREAD_BLOCKED;
}

/* causes.c: what a look at a blocked thread tells. */
void causes_find(struct waits *waits, struct thread *thread, const struct capture_event *wait_event,
                 struct absence *out);
/* Call as a wait that was seen ends, or has outlasted its look. */
void causes_check_stack(struct waits *waits, struct waiting_thread *thread, struct absence *wait);

/* holders.c */
void holders_join(struct waits *waits, struct waiting_thread *waiter, uint64_t vaddr);
/* Call whenever a thread blocks or is woken, whatever for. */
void holders_note_switch(struct waiting_thread *thread, uint64_t time_ns);
void holders_leave(struct waits *waits, struct waiting_thread *waiter, uint64_t time_ns);
void holders_apply(struct waits *waits, const struct capture_event *holder_event);
/* For mutexes that name no holder. */
void holders_guess(struct waits *waits, uint64_t time_ns);
void holders_release(struct waits *waits);

/* schedule.c: finds the time between a wake-up and running. */
void schedule_apply(struct waits *waits, struct waiting_thread *thread,
                    const struct capture_event *schedule_event);
uint64_t schedule_usual_delay_ns(const struct waiting_thread *thread);
/* For the waits after a thread's last totals. */
void schedule_finish(struct waiting_thread *thread);

/* estimates.c: gives the closed waits that were not seen a cause, and holders a stack. */
void estimates_fill(struct waits *waits, struct waiting_thread *thread);

/* rows.c: writes the closed absences. */
void rows_write(struct waits *waits, const struct waiting_thread *thread);
