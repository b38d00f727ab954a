/* frame_walk.h: follows a stack outwards through one copy of its memory. */
#pragma once

#include "record/modules.h"

enum {
    /* A deeper stack is cut there, and counts as broken. */
    FRAME_LIMIT = 1 << 16
};

struct thread;

struct frame {
    struct site *site;
    uint64_t pc_vaddr, sp_vaddr;
    uint64_t pc_slot_vaddr; /* Where pc_vaddr was read from; 0 for the innermost frame. */
    uint64_t rbp;
};

struct past_frame {
    struct frame frame;
    uint32_t stack_id; /* Of the stack that ends in this frame. */
};

enum walk_end {
    WALK_THREAD_ENTRY,
    WALK_FIBER_ENTRY,
    WALK_NEEDS_MEMORY,
    WALK_BROKEN,
};

struct frame_walk {
    struct modules *modules;
    struct process *process;
    uint32_t tid;
    uint64_t time_ns;
    VEC(struct frame) frames;          /* Innermost first. */
    struct unwind_registers registers; /* Of the outermost frame so far. */
    /* An earlier stack under the same mappings, outermost first. Its sites save look-ups. */
    const struct past_frame *hints;
    size_t hint_count;
    size_t standing_count;   /* From any of the first so many hints, the stack goes on as it did. */
    bool is_on_fiber;        /* As in capture_sample. */
    bool used_frame_pointer; /* In the last step. */
    /* Where the stack goes on, if it needs memory because JIT code has left it for a buffer. */
    uint64_t stored_sp_vaddr;
    uint64_t frameless_count; /* Ready-made chains that began in a function without a frame. */
};

/* Starts with the frame that the registers describe. False if no code is known to be there; the
 * frame is then taken for code without a file. */
bool frame_walk_start(struct frame_walk *walk, const struct thread *thread, uint64_t time_ns,
                      const uint64_t *registers);
/* Optional, after the start. Compares an earlier stack with the copy, so that the walk need not go
 * through the outer frames that are still there. */
void frame_walk_take_hints(struct frame_walk *walk, const struct past_frame *hints, size_t count,
                           const struct unwind_memory *copy);
/* What is at an address of the walk's process, or NULL if no code is mapped there. */
struct site *frame_walk_site(struct frame_walk *walk, uint64_t vaddr, bool is_return);
/* Adds frames for as long as it can. After WALK_NEEDS_MEMORY it can go on in other memory. */
enum walk_end frame_walk_continue(struct frame_walk *walk, const struct unwind_memory *memory);
/* The same for 32-bit code of Windows, which as a rule keeps frame pointers. */
enum walk_end frame_walk_continue_32(struct frame_walk *walk, const struct unwind_memory *memory);

/* False if the caller's call instruction names some other function than the callee's. */
bool frame_walk_may_call(const struct frame *caller, const struct frame *callee);
bool frame_walk_calls_indirectly(const struct frame *caller);

static inline bool frame_walk_is_whole(enum walk_end end)
{
    return end == WALK_THREAD_ENTRY || end == WALK_FIBER_ENTRY;
}

static inline bool frame_walk_is_same_frame(const struct frame *a, const struct frame *b)
{
    return a->sp_vaddr == b->sp_vaddr && a->site == b->site;
}
