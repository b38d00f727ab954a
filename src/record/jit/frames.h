/* frames.h: unwind rules for JIT code, worked out from its instructions and kept for next time. */
#pragma once

#include "isa/exit_path.h"
#include "record/modules.h"

struct jit_frame {
    struct unwind_rule rule; /* RULE_MISSING if the code does not tell. */
    struct exit_path_base base;
    bool is_certain; /* The code returns that way. Otherwise it is worth a try. */
};

/* Call before the rule is applied to these registers. Gives the stored stack pointer, or 0. */
uint64_t jit_frame_prepare(const struct jit_frame *frame, const struct unwind_memory *memory,
                           struct unwind_registers *registers);

struct known_frame;

/* A zeroed one is empty. */
struct jit_frames {
    VEC(struct known_frame) known;
    struct id_map positions_by_key;
    uint64_t busy_until_ns; /* Keeps the searches to a share of the time. */
};

void jit_frames_release(struct jit_frames *frames);

/* The thread was at the site at that time. Its memory is read if the code is nowhere else. */
struct jit_frame jit_frames_find(struct jit_frames *frames, const struct site *site, uint32_t tid,
                                 uint64_t time_ns);
