#include "record/stacks/stack_walker.h"

#include "base/cursor.h"
#include "base/x86.h"
#include "record/processes.h"
#include "record/stacks/chain_walk.h"

_Static_assert((int)CAPTURE_REGISTER_COUNT == (int)REGISTER_COUNT, "both follow DWARF's order");

enum {
    PREFETCH_BYTES = 2048
};

void stack_walker_release(struct stack_walker *walker)
{
    vec_release(&walker->walk.frames);
    text_release(&walker->live.bytes);
    stack_table_forget(&walker->stacks);
}

void stack_walker_forget_memory(struct stack_walker *walker)
{
    walker->live.tid = 0;
}

static uint32_t intern_site(struct stack_walker *walker, uint32_t parent_id, struct site *site)
{
    return stack_table_intern(&walker->stacks, parent_id,
                              modules_address_id(walker->walk.modules, site));
}

uint32_t stack_walker_pseudo_stack(struct stack_walker *walker, enum address_kind kind)
{
    uint32_t *id = &walker->pseudo_stack_ids[kind];
    if (!*id)
        *id = stack_table_intern(&walker->stacks, 0,
                                 modules_add_pseudo_address(walker->walk.modules, kind));
    return *id;
}

static uint32_t intern_broken(struct stack_walker *walker, bool is_cut)
{
    uint32_t id =
        stack_walker_pseudo_stack(walker, is_cut ? ADDRESS_CUT_STACK : ADDRESS_BROKEN_STACK);
    for (size_t i = walker->walk.frames.count; i-- > 0;)
        id = intern_site(walker, id, walker->walk.frames.items[i].site);
    return id;
}

/* Also overwrites a past stack with it. The outer frames that the two share, which are most, need
 * no look-up. */
static uint32_t intern_whole(struct stack_walker *walker, struct past_stack *before)
{
    size_t count = walker->walk.frames.count, shared_count = before->frames.count;
    VEC_RESERVE(&before->frames, count);
    before->frames.count = count;
    uint32_t id = 0;
    for (size_t depth = 0; depth < count; depth++) {
        const struct frame *frame = &walker->walk.frames.items[count - 1 - depth];
        struct past_frame *past = &before->frames.items[depth];
        if (depth < shared_count && past->frame.site != frame->site)
            shared_count = depth;
        id = depth < shared_count ? past->stack_id : intern_site(walker, id, frame->site);
        *past = (struct past_frame){*frame, id};
    }
    return id;
}

static uint32_t add_kernel_frames(struct stack_walker *walker, uint32_t id, struct bytes frames)
{
    struct modules *modules = walker->walk.modules;
    struct cursor in = cursor_over(frames);
    for (size_t i = frames.size_bytes / sizeof(uint64_t); i-- > 0;) {
        cursor_seek(&in, i * sizeof(uint64_t));
        id = intern_site(walker, id,
                         modules_site(modules, modules_kernel(modules), cursor_u64(&in), i > 0));
    }
    return id;
}

/* Another core wrote the copy, and each step of a walk would wait for a cache miss in turn. The
 * innermost frames are near its start. */
static void prefetch_frames(const struct unwind_memory *copy, const struct past_stack *before)
{
    size_t count = before->frames.count;
    uint64_t depth_bytes =
        count ? before->frames.items[0].frame.sp_vaddr - copy->start_vaddr : copy->bytes.size_bytes;
    x86_prefetch(copy->bytes.data, MIN(depth_bytes, (uint64_t)PREFETCH_BYTES));
}

/* A broken stack counts as far as it was followed. The kernel's copy is empty while the stack's
 * page is being faulted in, which says nothing of depth. */
static void note_use(struct stack_walker *walker, const struct unwind_memory *copy,
                     enum walk_end end)
{
    uint64_t copied_bytes = copy->bytes.size_bytes;
    uint64_t used_bytes = walker->walk.registers.values[REGISTER_RSP] - copy->start_vaddr;
    uint64_t depth_bytes =
        end == WALK_NEEDS_MEMORY ? STACK_USE_OVERFLOW : MIN(used_bytes, copied_bytes);
    if (copied_bytes)
        stack_use_add(&walker->use, (struct stack_use){1, depth_bytes, copied_bytes, copied_bytes});
}

/* Registers are taken when the interrupt comes, which may be after the sampled instruction. */
static void end_at_sample(struct frame_walk *walk, const struct capture_sample *sample)
{
    if (!sample->has_registers || !sample->user_frame_count || sample->kernel_frames.size_bytes ||
        sample->user_frames[0] == sample->registers[REGISTER_RIP])
        return;
    struct site *site = frame_walk_site(walk, sample->user_frames[0], false);
    if (site)
        walk->frames.items[0].site = site;
}

static struct walked_stack walk_user_frames(struct stack_walker *walker, struct thread *thread,
                                            const struct capture_event *event)
{
    const struct capture_sample *sample = event->sample;
    struct frame_walk *walk = &walker->walk;
    struct unwind_memory copy = {sample->registers[REGISTER_RSP], sample->stack};
    const struct past_stack *last = thread->history.stacks;
    uint32_t change_count = thread->process->space.change_count;
    prefetch_frames(&copy, last);
    if (last->space_change_count == change_count)
        frame_walk_take_hints(walk, last->frames.items, last->frames.count, &copy);
    struct walked_stack stack = {.end = WALK_BROKEN};
    if (!sample->has_registers)
        stack.end = chain_walk_continue(walk, sample);
    else if (sample->is_32_bit)
        stack.end = frame_walk_continue_32(walk, &copy);
    else
        stack.end = frame_walk_continue(walk, &copy);
    note_use(walker, &copy, stack.end);
    bool is_cut = stack.end == WALK_NEEDS_MEMORY || walk->frames.count == FRAME_LIMIT;
    /* With no live memory to go first, past stacks would often give the wrong callers. */
    if (stack.end == WALK_NEEDS_MEMORY && !modules_are_past(walk->modules)) {
        walker->last_overflow_ns = event->time_ns;
        stack.end = stitch_stack(walk, event->tid, &walker->live, &thread->history);
        stack.sample_flags = SAMPLE_STITCHED;
        if (!frame_walk_is_whole(stack.end))
            walker->last_break_ns = event->time_ns;
    }
    end_at_sample(walk, sample);
    if (!frame_walk_is_whole(stack.end))
        return (struct walked_stack){.id = intern_broken(walker, is_cut), .end = WALK_BROKEN};

    struct past_stack *past = stack_history_renew(&thread->history, walk, is_cut);
    past->end = stack.end;
    past->space_change_count = change_count;
    stack.id = intern_whole(walker, past);
    return stack;
}

static bool start_walk(struct frame_walk *walk, const struct thread *thread,
                       const struct capture_event *event)
{
    const struct capture_sample *sample = event->sample;
    if (sample->has_registers)
        return frame_walk_start(walk, thread, event->time_ns, sample->registers);
    const uint64_t registers[REGISTER_COUNT] = {[REGISTER_RIP] = sample->user_frames[0]};
    return frame_walk_start(walk, thread, event->time_ns, registers);
}

struct walked_stack stack_walker_walk(struct stack_walker *walker, struct thread *thread,
                                      const struct capture_event *sample_event)
{
    const struct capture_sample *sample = sample_event->sample;
    walker->walk.is_on_fiber = sample->is_on_fiber;
    bool is_in_kernel = sample->kernel_frames.size_bytes > 0;
    bool has_user_frames = sample->has_registers || sample->user_frame_count;
    /* During an exec or an exit the registers describe a program that is gone. */
    if (has_user_frames && !start_walk(&walker->walk, thread, sample_event))
        has_user_frames = !is_in_kernel;

    if (!has_user_frames)
        walker->walk.frames.count = 0;

    struct walked_stack stack = {.end = WALK_THREAD_ENTRY};
    if (has_user_frames)
        stack = walk_user_frames(walker, thread, sample_event);
    else if (!is_in_kernel || sample->chain_end != CAPTURE_CHAIN_FOLLOWED)
        stack.id = stack_walker_pseudo_stack(walker, ADDRESS_BROKEN_STACK);
    stack.id = add_kernel_frames(walker, stack.id, sample->kernel_frames);
    return stack;
}
