#include "record/annotations/state.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "record/notes.h"

struct annotations *annotations_create(struct processes *processes, struct pauses *pauses)
{
    struct annotations *annotations = MEMORY_NEW(struct annotations);
    annotations->batch = processes->batch;
    annotations->processes = processes;
    annotations->pauses = pauses;
    annotations->walk.modules = processes->modules;
    processes->watcher =
        (struct process_watcher){owners_end_thread, owners_end_process, annotations};
    return annotations;
}

static void drop_all_sources(struct annotations *annotations)
{
    while (annotations->stream.sources.count)
        owners_drop_source(annotations, annotations->stream.sources.items[0]);
}

void annotations_destroy(struct annotations *annotations)
{
    drop_all_sources(annotations);
    annotation_stream_release(&annotations->stream);
    vec_release(&annotations->walk.frames);
    interner_release(&annotations->strings);
    interner_release(&annotations->task_types);
    interner_release(&annotations->tracks);
    interner_release(&annotations->object_names);
    interner_release(&annotations->unserved_names);
    vec_release(&annotations->stamped);
    text_release(&annotations->text);
    free(annotations);
}

void annotations_add_agent(struct annotations *annotations, const struct agent_memory *memory)
{
    annotation_stream_add(&annotations->stream, memory);
    memory->wire.header->closed = annotations->pauses->is_final;
}

uint64_t annotations_refresh(struct annotations *annotations)
{
    annotation_stream_refresh(&annotations->stream);
    return annotations->stream.waiting_bytes;
}

static void introduce_thread(const struct call *call)
{
    const uint64_t *bounds = call->arguments->id.parts;
    call->thread->own_stack = (struct stack_range){bounds[0], bounds[1]};
}

static void name_thread(const struct call *call)
{
    uint32_t name = dictionary_name(call);
    if (name)
        processes_rename_thread(call->annotations->processes, call->thread->thread,
                                interner_key(&call->annotations->strings, name));
}

static void ignore_thread(const struct call *call)
{
    call->annotations->ignored_thread_count += !call->thread->is_ignored;
    call->thread->is_ignored = true;
}

static void control(const struct call *call)
{
    struct annotations *annotations = call->annotations;
    pauses_set(annotations->pauses, call->record->kind != WIRE_RESUME, call->record->time_ns,
               annotations->batch);
    if (call->record->kind != WIRE_DETACH || annotations->pauses->is_final)
        return;
    annotations->pauses->is_final = true;
    VEC_EACH(source, &annotations->stream.sources)
        (*source)->memory.wire.header->closed = true;
    notes_add(annotations->batch, "%s called __itt_detach, so nothing after that is recorded",
              call->process->process->row.name);
}

static const struct {
    void (*handle)(const struct call *call);
    bool serves_ignored_threads;
} handlers[WIRE_KIND_COUNT] = {
    [WIRE_THREAD] = {introduce_thread, true},
    [WIRE_GAP] = {tasks_bridge_gap, false},
    [WIRE_STACK_PROBE] = {places_probe, true},
    [WIRE_TASK_BEGIN] = {tasks_begin, false},
    [WIRE_OVERLAPPED_BEGIN] = {tasks_begin_loose, false},
    [WIRE_REGION_BEGIN] = {tasks_begin_loose, true},
    [WIRE_EVENT_BEGIN] = {tasks_begin_event, false},
    [WIRE_GROUP] = {tasks_add_group, true},
    [WIRE_TASK_END] = {tasks_end, false},
    [WIRE_OVERLAPPED_END] = {tasks_end_loose, true},
    [WIRE_REGION_END] = {tasks_end_loose, true},
    [WIRE_EVENT_END] = {tasks_end_event, false},
    [WIRE_FRAME_BEGIN] = {frames_begin, true},
    [WIRE_FRAME_END] = {frames_end, true},
    [WIRE_FRAME_NEXT] = {frames_next, true},
    [WIRE_FRAME_SUBMIT] = {frames_submit, true},
    [WIRE_ID_CREATE] = {references_create_id, true},
    [WIRE_ID_DESTROY] = {references_destroy_id, true},
    [WIRE_RELATION] = {references_relate, false},
    [WIRE_MARKER] = {facts_add_marker, false},
    [WIRE_METADATA] = {facts_add_metadata, false},
    [WIRE_COUNTER_SET] = {facts_change_counter, true},
    [WIRE_COUNTER_ADD] = {facts_change_counter, true},
    [WIRE_COUNTER_METADATA] = {facts_describe_counter, true},
    [WIRE_SYNC_NAME] = {facts_name_object, true},
    [WIRE_SYNC_END] = {facts_forget_object, true},
    [WIRE_TRACK] = {places_enter_track, false},
    [WIRE_FIBER] = {places_enter_fiber, false},
    [WIRE_THREAD_NAME] = {name_thread, true},
    [WIRE_THREAD_IGNORE] = {ignore_thread, true},
    [WIRE_PAUSE] = {control, true},
    [WIRE_RESUME] = {control, true},
    [WIRE_DETACH] = {control, true},
    [WIRE_JIT_PART] = {jit_events_add_part, true},
    [WIRE_JIT_METHOD] = {jit_events_apply, true},
};

/* A thread's start may be among the collector's lost records, so its own introduction will do. */
static struct thread *find_thread(struct processes *processes, const struct annotation_ring *ring)
{
    const struct wire_record *record = &ring->reader.current.record;
    struct capture_event introduction = {
        .pid = ring->source->memory.pid, .tid = ring->tid, .time_ns = record->time_ns};
    struct thread *thread = processes_find_thread(processes, ring->tid);
    if (!thread && ring->tid && record->kind == WIRE_THREAD &&
        processes_find(processes, introduction.pid))
        return processes_thread(processes, &introduction);
    return thread;
}

/* A ring may claim any thread, so only one of its own process counts. */
static struct annotated_thread *find_sender(struct annotations *annotations,
                                            const struct annotation_ring *ring)
{
    struct thread *thread = find_thread(annotations->processes, ring);
    if (!thread || thread->process->row.pid != ring->source->memory.pid)
        return NULL;
    struct annotated_thread *sender = owners_thread(thread);
    if (!sender->process->source)
        sender->process->source = ring->source;
    return sender->process->source == ring->source ? sender : NULL;
}

void annotations_advance(struct annotations *annotations, uint64_t until_ns)
{
    uint64_t run_until_ns = 0;
    for (struct annotation_ring *ring;
         (ring = annotation_stream_next(&annotations->stream, until_ns, &run_until_ns));) {
        const struct annotation *current = &ring->reader.current;
        enum wire_kind kind = current->record.kind;
        if (ring != annotations->last_ring || kind == WIRE_THREAD || !annotations->last_thread) {
            annotations->last_ring = ring;
            annotations->last_thread = find_sender(annotations, ring);
        }
        struct annotated_thread *sender = annotations->last_thread;
        annotations->counts.lost += !sender;
        if (!sender || (sender->is_ignored && !handlers[kind].serves_ignored_threads))
            continue;
        struct call call = {annotations,      sender->process,     sender,
                            &current->record, &current->arguments, &current->data};
        handlers[kind].handle(&call);
        if (!sender->is_ignored)
            tasks_take_run(&call, &ring->reader, run_until_ns);
    }
}

void annotations_finish(struct annotations *annotations)
{
    drop_all_sources(annotations);
    uint32_t count = annotations->ignored_thread_count;
    if (count)
        notes_add(annotations->batch,
                  "%" PRIu32 " thread%s called __itt_thread_ignore, so %s time from then on is not "
                  "recorded; record with --no-agent to see it",
                  count, count == 1 ? "" : "s", count == 1 ? "its" : "their");
}
