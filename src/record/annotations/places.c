/* places.c: tells which thread, fiber or track a call or a sample is on. */
#include "record/annotations/state.h"

#include "base/cursor.h"
#include "base/memory.h"

enum {
    GRAIN_BYTES = 1 << WIRE_PROBE_GRAIN_BITS
};

static uint32_t record_fiber(struct annotations *annotations,
                             const struct annotated_process *process, const char *name)
{
    struct fiber_row row = {++annotations->fiber_count, process->process->row.id, name};
    store_batch_add(annotations->batch, TABLE_FIBERS, &row);
    return row.id;
}

/* A name that the program gave comes before the stack, which fibers may share over time. */
uint32_t places_fiber_id(struct annotations *annotations, struct annotated_thread *thread,
                         struct fiber *fiber)
{
    if (thread->named_fiber)
        return thread->named_fiber->id;
    if (fiber && !fiber->id)
        fiber->id = record_fiber(annotations, thread->process, "");
    return fiber ? fiber->id : 0;
}

uint32_t places_own_fiber_id(struct annotations *annotations, struct annotated_thread *thread)
{
    if (!thread->own_fiber_id)
        thread->own_fiber_id = record_fiber(annotations, thread->process, "");
    return thread->own_fiber_id;
}

/* A fiber's stack may lie within a thread's, as a local array. */
static struct fiber *fiber_of_call(const struct call *call)
{
    struct fibers *fibers = &call->process->fibers;
    uint64_t vaddr = call->record->stack_vaddr;
    bool is_on_own_stack = places_is_own(call->thread, vaddr);
    /* The probe that speaks for this address may have come from a little above it. */
    struct fiber *fiber =
        fibers_find(fibers, (struct stack_range){vaddr, vaddr | (GRAIN_BYTES - 1)});
    if (!fiber && !is_on_own_stack)
        fiber = fibers_learn(fibers, (struct stack_range){vaddr, vaddr | (GRAIN_BYTES - 1)}, false);
    call->thread->has_run_fibers |= fiber != NULL;
    return fiber;
}

struct place places_search(const struct call *call)
{
    struct annotated_thread *thread = call->thread;
    if (thread->track)
        return (struct place){&thread->track->timeline, .track = thread->track->id};
    struct fiber *fiber = fiber_of_call(call);
    if (!fiber)
        fiber = thread->named_fiber;
    if (!fiber)
        return (struct place){.timeline = &thread->own};
    return (struct place){&fiber->timeline,
                          .fiber = places_fiber_id(call->annotations, thread, fiber)};
}

/* The outermost frames that are on one stack. A signal's handler may be on another. */
static struct stack_range outer_range(const struct frame_walk *walk, enum walk_end end)
{
    const struct frame *outermost = &walk->frames.items[walk->frames.count - 1], *frame = outermost;
    while (frame > walk->frames.items && !frame[-1].site->rule.is_signal_frame &&
           frame[-1].sp_vaddr <= frame->sp_vaddr)
        frame--;
    struct stack_range range = {frame->sp_vaddr, outermost->sp_vaddr};
    /* The rule of a frame that goes past the copy still says where it ends. */
    const struct unwind_rule *rule = &outermost->site->rule;
    if (end == WALK_NEEDS_MEMORY && rule->kind == RULE_SIMPLE) {
        uint64_t end_vaddr =
            walk->registers.values[rule->cfa_register] + (uint64_t)rule->cfa_offset;
        range.high_vaddr = MAX(range.high_vaddr, end_vaddr);
    }
    return range;
}

/* Where the thread's own frames are, no fiber is any more. */
static void reclaim_for_thread(struct annotated_thread *thread, const struct frame_walk *walk,
                               struct stack_range range)
{
    struct fibers *fibers = &thread->process->fibers;
    if (!fibers_find(fibers, range))
        return;
    VEC_EACH(frame, &walk->frames) {
        struct fiber *fiber =
            fibers_find(fibers, (struct stack_range){frame->sp_vaddr, frame->sp_vaddr});
        if (fiber)
            fibers_dissolve(fibers, fiber, &thread->own);
    }
}

struct fiber *places_of_stack(struct annotated_thread *thread, const struct frame_walk *walk,
                              enum walk_end end, bool is_probe)
{
    if (!walk->frames.count)
        return NULL;
    struct fibers *fibers = &thread->process->fibers;
    struct stack_range range = outer_range(walk, end);
    bool is_on_own_stack = places_is_own(thread, range.high_vaddr);
    struct fiber *fiber = NULL;
    if (end == WALK_THREAD_ENTRY && is_on_own_stack)
        reclaim_for_thread(thread, walk, range);
    else if ((frame_walk_is_whole(end) && walk->frames.count > 1) || (is_probe && !is_on_own_stack))
        fiber = fibers_learn(fibers, range, frame_walk_is_whole(end));
    else /* The thread's own frames may span a fiber's stack, but none starts in it. */
        fiber = fibers_find(
            fibers, (struct stack_range){is_on_own_stack ? range.high_vaddr : range.low_vaddr,
                                         range.high_vaddr});
    thread->has_run_fibers |= fiber != NULL;
    return fiber;
}

void places_probe(const struct call *call)
{
    static const enum unwind_register sent[] = {REGISTER_RIP, REGISTER_RSP, REGISTER_RBP,
                                                REGISTER_RBX, REGISTER_R12, REGISTER_R13,
                                                REGISTER_R14, REGISTER_R15};
    _Static_assert(COUNT_OF(sent) * sizeof(uint64_t) == sizeof(struct wire_registers), "in order");
    struct cursor in = cursor_over(*call->data);
    uint64_t registers[REGISTER_COUNT] = {0};
    for (size_t i = 0; i < COUNT_OF(sent); i++)
        registers[sent[i]] = cursor_u64(&in);
    struct unwind_memory stack = {registers[REGISTER_RSP], cursor_bytes(&in, cursor_left(&in))};

    if (in.failed)
        return;
    struct frame_walk *walk = &call->annotations->walk;
    struct thread *thread = call->thread->thread;
    bool is_mapped = false;
    enum walk_end end = WALK_BROKEN;
    do {
        is_mapped = frame_walk_start(walk, thread, call->record->time_ns, registers);
        end = is_mapped ? frame_walk_continue(walk, &stack) : WALK_BROKEN;
    } while (end == WALK_BROKEN && processes_fill_mappings(thread, call->record->time_ns));
    if (is_mapped)
        places_of_stack(call->thread, walk, end, true);
}

void places_enter_fiber(const struct call *call)
{
    struct annotations *annotations = call->annotations;
    uint32_t name = dictionary_string(call, call->record->name);
    struct fiber *fiber = roster_find(&call->process->named_fibers, name);
    if (name && !fiber) {
        fiber = MEMORY_NEW(struct fiber);
        fiber->id =
            record_fiber(annotations, call->process, interner_key(&annotations->strings, name));
        roster_add(&call->process->named_fibers, name, fiber);
    }
    call->thread->named_fiber = fiber;
    call->thread->has_run_fibers = true;
}

void places_enter_track(const struct call *call)
{
    uint32_t id = call->arguments->value ? dictionary_track(call) : 0;
    struct track *track = roster_find(&call->process->tracks, id);
    if (id && !track) {
        track = MEMORY_NEW(struct track);
        track->id = id;
        roster_add(&call->process->tracks, id, track);
    }
    call->thread->track = track;
}
