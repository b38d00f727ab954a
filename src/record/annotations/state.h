/* state.h: what the files of this folder share, and what each offers the others. */
#pragma once

#include "record/annotations/annotations.h"
#include "record/annotations/fibers.h"
#include "record/annotations/instances.h"

struct track {
    uint32_t id;
    struct timeline timeline;
};

/* Of the JIT method that a thread is announcing. */
struct jit_parts {
    uint64_t serial;
    struct text texts[WIRE_JIT_PART_COUNT];
};

struct annotated_thread {
    struct thread *thread;
    struct annotated_process *process;
    struct timeline own;
    struct stack_range own_stack; /* All memory, until its agent says more. */
    struct fiber *named_fiber;    /* One that it has entered by name. */
    uint32_t own_fiber_id;        /* Of its own stack, once the system calls that a fiber. */
    struct track *track;
    struct jit_parts jit_parts;
    bool is_ignored, has_run_fibers;
};

enum {
    RECENT_TYPE_COUNT = 256
};

/* A task type, by the agent's ids. */
struct recent_type {
    uint32_t name, domain, kind, id;
};

struct annotated_process {
    struct process *process;
    struct annotation_source *source; /* NULL until it has sent a record. */
    struct id_map object_names;       /* By address. */
    struct id_map strings;            /* By the agent's name id. */
    struct recent_type recent_types[RECENT_TYPE_COUNT];
    struct instances instances;
    struct fibers fibers;
    struct timeline regions;
    struct roster named_fibers, tracks, counters, frame_series;
    struct roster loose_tasks, open_frames; /* By domain and id. */
};

enum {
    UNSERVED_NAME_LIMIT = 256
};

/* What was irregular, or not served. */
struct annotation_counts {
    uint64_t lost, stray_ends, unended, null_handles, cut_texts;
    uint64_t unserved[UNSERVED_NAME_LIMIT]; /* In the order of `unserved_names`. */
};

struct annotations {
    struct store_batch *batch;
    struct processes *processes;
    struct pauses *pauses;
    struct annotation_stream stream;
    struct frame_walk walk;

    struct interner strings, task_types, tracks, object_names;
    uint64_t instance_count;
    uint32_t task_stack_count, fiber_count, counter_count;
    /* No later sample uses these task stacks, so that `--last` can forget them. */
    uint32_t committed_stack_count;
    struct frame_row slowest_frame;

    struct annotation_counts counts; /* Without those that living agents keep. */
    struct interner unserved_names;
    uint32_t ignored_thread_count;
    bool has_noted_clock;

    /* The sender of the last record. */
    const struct annotation_ring *last_ring;
    struct annotated_thread *last_thread;

    VEC(struct open_task *) stamped;
    struct text text;
};

/* One record, and who sent it. */
struct call {
    struct annotations *annotations;
    struct annotated_process *process;
    struct annotated_thread *thread;
    const struct wire_record *record;
    const struct wire_arguments *arguments;
    const struct bytes *data;
};

static inline uint64_t call_time_ns(const struct call *call)
{
    return call->arguments->stated_ns ? call->arguments->stated_ns : call->record->time_ns;
}

/* dictionary.c. These record what is new, and give ids in the result. */
uint32_t dictionary_string(const struct call *call, uint32_t wire_name);
/* The record's name. Counts it if it is null. */
uint32_t dictionary_text(struct annotations *annotations, const char *text);
uint32_t dictionary_name(const struct call *call);
uint32_t dictionary_find_task_type(const struct call *call, enum task_kind kind);
uint32_t dictionary_track(const struct call *call);

static inline struct recent_type *dictionary_recent_type(const struct call *call)
{
    return &call->process->recent_types[call->record->name % RECENT_TYPE_COUNT];
}

static inline uint32_t dictionary_task_type(const struct call *call, enum task_kind kind)
{
    const struct recent_type *recent = dictionary_recent_type(call);
    bool is_recent = recent->id && recent->name == call->record->name &&
                     recent->domain == call->record->domain && recent->kind == kind;
    return is_recent ? recent->id : dictionary_find_task_type(call, kind);
}

/* places.c: which thread, fiber or track a call or a sample is on. */
struct place {
    struct timeline *timeline;
    uint32_t fiber, track;
};

static inline bool places_is_own(const struct annotated_thread *thread, uint64_t vaddr)
{
    return vaddr >= thread->own_stack.low_vaddr && vaddr <= thread->own_stack.high_vaddr;
}

struct place places_search(const struct call *call);

static inline struct place places_of_call(const struct call *call)
{
    struct annotated_thread *thread = call->thread;
    if (thread->track || thread->named_fiber || call->process->fibers.by_address.count ||
        !places_is_own(thread, call->record->stack_vaddr))
        return places_search(call);
    return (struct place){.timeline = &thread->own};
}

/* The fiber that an unwound stack is on, or NULL for the thread's own. */
struct fiber *places_of_stack(struct annotated_thread *thread, const struct frame_walk *walk,
                              enum walk_end end, bool is_probe);
uint32_t places_own_fiber_id(struct annotations *annotations, struct annotated_thread *thread);
uint32_t places_fiber_id(struct annotations *annotations, struct annotated_thread *thread,
                         struct fiber *fiber);
void places_probe(const struct call *call);
void places_enter_fiber(const struct call *call);
void places_enter_track(const struct call *call);

/* references.c: ITT's ids, parents and relations. */
/* The slot of the instance that an id stands for, which may be yet to begin. */
uint32_t references_find(const struct call *call, const struct wire_id *id);
/* The slot of the instance that begins with this call, which has an id. */
uint32_t references_begin(const struct call *call);
/* An instance id for what begins with this call, whether it has an ITT id or not. */
uint64_t references_new_id(const struct call *call);
/* Brings the task's parent and group up to date. */
void references_update(struct annotated_process *process, struct open_task *task);
void references_create_id(const struct call *call);
void references_destroy_id(const struct call *call);
void references_relate(const struct call *call);

/* tasks.c: pairs begins with ends. */
void tasks_begin(const struct call *call);
void tasks_end(const struct call *call);
/* Takes the short records that follow the call, which then stands for each in turn. */
void tasks_take_run(const struct call *call, struct ring_reader *reader, uint64_t until_ns);
void tasks_begin_loose(const struct call *call);
void tasks_end_loose(const struct call *call);
void tasks_begin_event(const struct call *call);
void tasks_end_event(const struct call *call);
void tasks_add_group(const struct call *call);
void tasks_bridge_gap(const struct call *call);
/* The task that a call without an id speaks of, or NULL. */
struct open_task *tasks_current(struct timeline *timeline);
/* These write what is still open as never ended. */
void tasks_close_timeline(struct annotations *annotations, struct annotated_process *process,
                          struct timeline *timeline, uint64_t time_ns);
void tasks_close_process(struct annotations *annotations, struct annotated_process *process,
                         uint64_t time_ns);

/* frames.c */
void frames_begin(const struct call *call);
void frames_end(const struct call *call);
void frames_next(const struct call *call);
void frames_submit(const struct call *call);
void frames_close_process(struct annotations *annotations, struct annotated_process *process,
                          uint64_t time_ns);

/* facts.c: markers, metadata and counters. */
void facts_add_marker(const struct call *call);
void facts_add_metadata(const struct call *call);
void facts_name_object(const struct call *call);
void facts_forget_object(const struct call *call);
void facts_change_counter(const struct call *call);
void facts_describe_counter(const struct call *call);

/* jit_events.c */
void jit_events_add_part(const struct call *call);
void jit_events_apply(const struct call *call);
void jit_events_release(struct jit_parts *parts);

/* tally.c: the counts that agents keep in their memory. */
void tally_retire(struct annotations *annotations, struct annotation_source *source);

/* owners.c: the state of each thread and process, from first need to its end. */
struct annotated_thread *owners_thread(struct thread *thread);
void owners_end_thread(void *context, struct thread *thread, uint64_t time_ns);
void owners_end_process(void *context, struct process *process, uint64_t time_ns);
void owners_drop_source(struct annotations *annotations, struct annotation_source *source);
