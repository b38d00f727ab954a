#include "record/stacks/stitch.h"

#include "base/units.h"
#include "capture/live_process.h"

enum {
    MATCH_COUNT = 4
};
#define FIRST_READ_BYTES (256 * KIB)
#define LARGEST_READ_BYTES (64 * MIB)
/* Neighbouring samples leave their copies at about the same depth, and can then share a read. */
#define READ_ALIGNMENT_BYTES (4 * KIB)

static struct unwind_memory read_live(struct live_stack *live, uint32_t tid, uint64_t start_vaddr,
                                      uint64_t size_bytes)
{
    bool is_held = live->tid == tid && start_vaddr >= live->start_vaddr &&
                   start_vaddr + size_bytes <= live->start_vaddr + live->asked_bytes;
    if (!is_held) {
        live->tid = tid;
        live->start_vaddr = start_vaddr & ~(READ_ALIGNMENT_BYTES - 1);
        live->asked_bytes = size_bytes + 2 * READ_ALIGNMENT_BYTES;
        text_set_length(&live->bytes, 0);
        char *room = text_reserve(&live->bytes, live->asked_bytes);
        text_set_length(&live->bytes,
                        live_process_read(tid, live->start_vaddr, room, live->asked_bytes));
    }
    return (struct unwind_memory){live->start_vaddr,
                                  {(const uint8_t *)live->bytes.data, live->bytes.length}};
}

/* How many of the outermost frames have their return addresses on the stack that the walk has
 * reached, up to MATCH_COUNT. A signal handler's may be on another. */
static size_t count_anchors(const struct frame_walk *walk)
{
    const struct frame *frames = walk->frames.items;
    size_t count = 0;
    for (size_t i = walk->frames.count - 1; i > 0 && count < MATCH_COUNT; i--, count++) {
        if (frames[i].sp_vaddr - frames[i].pc_slot_vaddr != UNWIND_WORD_BYTES)
            break;
    }
    return count;
}

static bool anchors_hold(const struct frame *anchors, size_t count,
                         const struct unwind_memory *memory)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t value = 0;
        if (!unwind_memory_read(memory, anchors[i].pc_slot_vaddr, &value) ||
            value != anchors[i].pc_vaddr)
            return false;
    }
    return true;
}

/* As far as the last whole stack reached, if this can be the same stack. */
static uint64_t first_read_bytes(const struct stack_history *history, uint64_t start_vaddr)
{
    const struct past_stack *last = history->stacks;
    uint64_t depth_bytes =
        last->frames.count ? last->frames.items[0].frame.sp_vaddr - start_vaddr : 0;
    return depth_bytes && depth_bytes < 8 * MIB ? depth_bytes : FIRST_READ_BYTES;
}

static enum walk_end continue_live(struct frame_walk *walk, uint32_t tid, struct live_stack *live,
                                   const struct stack_history *history)
{
    size_t known_count = walk->frames.count, anchor_count = count_anchors(walk);
    const struct frame *innermost = &walk->frames.items[known_count - MAX(anchor_count, 1)];
    uint64_t start_vaddr = anchor_count ? innermost->pc_slot_vaddr : innermost->sp_vaddr;
    bool has_left_stack = !anchor_count && walk->stored_sp_vaddr;
    if (has_left_stack)
        start_vaddr = walk->stored_sp_vaddr;

    enum walk_end end = WALK_NEEDS_MEMORY;
    for (uint64_t size_bytes = first_read_bytes(history, start_vaddr);
         end == WALK_NEEDS_MEMORY && size_bytes <= LARGEST_READ_BYTES; size_bytes *= 4) {
        struct unwind_memory memory = read_live(live, tid, start_vaddr, size_bytes);
        if (!anchors_hold(walk->frames.items + known_count - anchor_count, anchor_count, &memory))
            return WALK_BROKEN;
        end = frame_walk_continue(walk, &memory);
        if (live->bytes.length < live->asked_bytes) /* The stack's memory ends here. */
            break;
    }
    /* Behind a huge frame or a signal stack there are too few anchors; the code must agree. */
    const struct frame *frames = walk->frames.items;
    bool is_vouched_for =
        anchor_count == MATCH_COUNT ||
        (walk->frames.count > known_count &&
         (has_left_stack ? frame_walk_calls_indirectly(&frames[known_count])
                         : frame_walk_may_call(&frames[known_count], &frames[known_count - 1])));
    /* A stack that is being rewritten can end in anything, so only a real entry counts. */
    enum rule_kind last = frames[walk->frames.count - 1].site->rule.kind;
    bool is_at_entry = last == RULE_THREAD_ENTRY || last == RULE_FIBER_ENTRY;
    return is_vouched_for && is_at_entry ? end : WALK_BROKEN;
}

static enum walk_end continue_as_before(struct frame_walk *walk, const struct past_stack *before)
{
    if (walk->frames.count <= MATCH_COUNT)
        return WALK_BROKEN;
    const struct frame *outermost = &walk->frames.items[walk->frames.count - 1];
    const struct past_frame *past = before->frames.items;
    size_t depth = 0;
    while (depth < before->frames.count && !frame_walk_is_same_frame(&past[depth].frame, outermost))
        depth++;
    for (size_t i = 0; i < MATCH_COUNT; i++) {
        if (depth + i >= before->frames.count ||
            !frame_walk_is_same_frame(&past[depth + i].frame, outermost - i))
            return WALK_BROKEN;
    }
    while (depth-- > 0)
        VEC_PUSH(&walk->frames, past[depth].frame);
    return before->end;
}

enum walk_end stitch_stack(struct frame_walk *walk, uint32_t tid, struct live_stack *live,
                           const struct stack_history *history)
{
    size_t known_count = walk->frames.count;
    enum walk_end end = continue_live(walk, tid, live, history);
    if (frame_walk_is_whole(end))
        return end;
    walk->frames.count = known_count;
    for (size_t i = 0; i < HISTORY_STACK_COUNT && end == WALK_BROKEN; i++)
        end = continue_as_before(walk, &history->stacks[i]);
    return end;
}
