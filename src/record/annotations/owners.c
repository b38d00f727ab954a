/* owners.c: keeps the state of each thread and process, from its first need to its end. */
#include <stdlib.h>

#include "base/memory.h"
#include "record/annotations/state.h"

struct annotated_thread *owners_thread(struct thread *thread)
{
    struct process *process = thread->process;
    if (!process->annotated) {
        process->annotated = MEMORY_NEW(struct annotated_process);
        process->annotated->process = process;
    }
    if (!thread->annotated) {
        thread->annotated = MEMORY_NEW(struct annotated_thread);
        *thread->annotated = (struct annotated_thread){
            .thread = thread, .process = process->annotated, .own_stack.high_vaddr = UINT64_MAX};
    }
    return thread->annotated;
}

/* Nothing was seen after a detach, so nothing can be said to have lasted beyond it. */
static uint64_t seen_until_ns(const struct annotations *annotations, uint64_t time_ns)
{
    const struct pauses *pauses = annotations->pauses;
    return pauses->is_final ? MIN(time_ns, pauses->changed_ns) : time_ns;
}

void owners_end_thread(void *context, struct thread *thread, uint64_t time_ns)
{
    struct annotations *annotations = context;
    annotations->last_ring = NULL;
    if (!thread->annotated)
        return;
    tasks_close_timeline(annotations, thread->annotated->process, &thread->annotated->own,
                         seen_until_ns(annotations, time_ns));
    jit_events_release(&thread->annotated->jit_parts);
    free(TAKE(thread->annotated));
}

void owners_drop_source(struct annotations *annotations, struct annotation_source *source)
{
    struct agent_memory memory = source->memory;
    tally_retire(annotations, source);
    annotation_stream_remove(&annotations->stream, source);
    agent_memory_release(&memory);
    annotations->last_ring = NULL;
}

static void free_all(struct roster *roster)
{
    VEC_EACH(entry, &roster->entries)
        free(entry->object);
    roster_release(roster);
}

void owners_end_process(void *context, struct process *process, uint64_t time_ns)
{
    struct annotations *annotations = context;
    struct annotated_process *owner = TAKE(process->annotated);
    /* A later agent with that pid belongs to the program after an exec. */
    for (size_t i = annotations->stream.sources.count; i-- > 0;) {
        struct annotation_source *source = annotations->stream.sources.items[i];
        if (source->memory.pid == process->row.pid && source->memory.start_ns <= time_ns)
            owners_drop_source(annotations, source);
    }
    if (!owner)
        return;
    tasks_close_process(annotations, owner, seen_until_ns(annotations, time_ns));
    frames_close_process(annotations, owner, seen_until_ns(annotations, time_ns));
    id_map_release(&owner->strings);
    id_map_release(&owner->object_names);
    instances_release(&owner->instances);
    fibers_release(&owner->fibers);
    free_all(&owner->named_fibers);
    free_all(&owner->tracks);
    free_all(&owner->counters);
    free_all(&owner->frame_series);
    free(owner);
}
