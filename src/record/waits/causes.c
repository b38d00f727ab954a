/* causes.c: the stack, reason and object of a wait that was seen. */
#include "record/variables.h"
#include "record/waits/frame_pointer.h"
#include "record/waits/state.h"

static const enum wait_reason reasons[] = {
    [CAPTURE_WAIT_OTHER] = REASON_OTHER,     [CAPTURE_WAIT_ADDRESS] = REASON_FUTEX,
    [CAPTURE_WAIT_MUTEX] = REASON_MUTEX,     [CAPTURE_WAIT_JOIN] = REASON_JOIN,
    [CAPTURE_WAIT_SLEEP] = REASON_SLEEP,     [CAPTURE_WAIT_IO] = REASON_IO,
    [CAPTURE_WAIT_POLL] = REASON_POLL,       [CAPTURE_WAIT_PAGE_FAULT] = REASON_PAGE_FAULT,
    [CAPTURE_WAIT_SIGNAL] = REASON_SIGNAL,   [CAPTURE_WAIT_FILE_LOCK] = REASON_FILE_LOCK,
    [CAPTURE_WAIT_STOPPED] = REASON_STOPPED,
};

static uint32_t object_id(struct waits *waits, struct process *process, const char *file,
                          uint64_t vaddr)
{
    if (!file && !vaddr)
        return 0;
    struct wait_object_row row = {.name = file};
    if (!file)
        row = (struct wait_object_row){annotations_object_name(waits->annotations, process, vaddr),
                                       process->row.id, .vaddr = vaddr};
    text_set_length(&waits->key, 0);
    text_append(&waits->key, &row.process, sizeof row.process);
    text_append(&waits->key, &row.vaddr, sizeof row.vaddr);
    text_append_string(&waits->key, row.name);
    uint32_t known_count = interner_count(&waits->objects);
    uint32_t id = interner_add(&waits->objects, waits->key.data, waits->key.length);
    if (id > known_count) {
        struct variable_place place =
            file ? (struct variable_place){0} : variables_locate(process, vaddr);
        row.module = place.module;
        row.offset = place.offset;
        store_batch_add(waits->batch, TABLE_WAIT_OBJECTS, &row);
    }
    return id;
}

static struct walked_stack walk_stack(struct waits *waits, struct thread *thread,
                                      const struct capture_event *wait_event)
{
    struct capture_sample sample = *wait_event->wait->sample;
    struct capture_event event = *wait_event;
    event.kind = CAPTURE_SAMPLE;
    event.sample = &sample;
    processes_thread(waits->processes, &event); /* Brings stale mappings up to date. */
    if (!sample.registers[REGISTER_RBP])
        sample.registers[REGISTER_RBP] =
            frame_pointer_find(&waits->walker->walk, thread, event.time_ns, &sample);
    return stack_walker_walk(waits->walker, thread, &event);
}

/* The stack's frames must be in the walk. */
static struct cause find_cause(struct waits *waits, struct thread *thread,
                               const struct capture_wait *wait, uint32_t stack)
{
    struct cause cause = {stack, .reason = reasons[wait->kind]};
    const struct frame_walk *walk = &waits->walker->walk;
    /* Its system calls have other numbers. */
    if (walk->frames.count && walk->frames.items[0].site->module->row.flags & MODULE_32_BIT)
        return (struct cause){cause.stack, .reason = REASON_OTHER};

    uint64_t vaddr = wait->object_vaddr;
    if (cause.reason == REASON_FUTEX || cause.reason == REASON_OTHER) {
        struct primitive primitive = primitives_find(&waits->primitives, walk, vaddr);
        cause.reason = primitive.reason ? primitive.reason : cause.reason;
        vaddr = primitive.object_vaddr;
    } else if (cause.reason == REASON_MUTEX) { /* In its second round, a barrier looks like one. */
        struct primitive primitive = primitives_find(&waits->primitives, walk, vaddr);
        if (primitive.reason == REASON_BARRIER && primitive.object_vaddr != vaddr) {
            cause.reason = primitive.reason;
            vaddr = primitive.object_vaddr;
        }
    }
    cause.object = object_id(waits, thread->process, wait->file, vaddr);
    return cause;
}

void causes_find(struct waits *waits, struct thread *thread, const struct capture_event *wait_event,
                 struct absence *out)
{
    struct walked_stack stack = walk_stack(waits, thread, wait_event);
    out->cause = find_cause(waits, thread, wait_event->wait, stack.id);
    out->seen_ns = wait_event->time_ns;
    out->busy_until_ns = wait_event->wait->busy_until_ns;
    /* Only the stack tells the fiber, and so the tasks of a thread that runs fibers. */
    struct sample_row stamp = {0};
    if (annotations_stamp(waits->annotations, thread, &waits->walker->walk, stack.end, &stamp) &&
        stamp.fiber) {
        out->fiber = stamp.fiber;
        out->task_stack = stamp.task_stack;
    }
}

void causes_check_stack(struct waits *waits, struct waiting_thread *thread, struct absence *wait)
{
    uint32_t stack = wait->cause.stack;
    if (!waits->has_switches || !stack)
        return;
    if (wait->end_ns >= thread->copied_ns) {
        id_map_put(&thread->proven, thread->place, stack);
        id_map_put(&thread->proven, stack, stack);
    } else if (!id_map_get(&thread->proven, stack)) { /* It ran on while its stack was copied. */
        wait->cause.stack = id_map_get(&thread->proven, thread->place);
        wait->is_estimated = true;
    }
}
