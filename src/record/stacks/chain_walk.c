#include "record/stacks/chain_walk.h"

static bool is_c_library(const struct site *site)
{
    static const char *const prefixes[] = {"libc.so", "libc-", "libpthread", "ld-"};
    const char *name = text_base_name(site->module->row.path);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_starts_with(name, prefixes[i]))
            return true;
    }
    return false;
}

/* The C library is mostly built without frame pointers, so the best of chains ends in its call of
 * main() or of a thread's function. */
static bool ends_where_program_begins(const struct frame_walk *walk)
{
    const struct frame *outermost = &walk->frames.items[walk->frames.count - 1];
    return walk->frames.count > 1 && is_c_library(outermost->site) &&
           !is_c_library(outermost[-1].site);
}

static bool has_no_frame(const struct site *site)
{
    return site->rule.kind == RULE_SIMPLE && site->rule.cfa_register != REGISTER_RBP;
}

enum walk_end chain_walk_continue(struct frame_walk *walk, const struct capture_sample *sample)
{
    if (sample->chain_end != CAPTURE_CHAIN_ABSENT)
        walk->frameless_count += has_no_frame(walk->frames.items->site);
    for (size_t i = 1;; i++) {
        enum rule_kind kind = walk->frames.items[i - 1].site->rule.kind;
        if (kind == RULE_THREAD_ENTRY || kind == RULE_FIBER_ENTRY)
            return WALK_THREAD_ENTRY; /* A chain has no stack pointers to tell fibers by. */
        if (i == sample->user_frame_count && sample->chain_end == CAPTURE_CHAIN_CUT)
            return WALK_NEEDS_MEMORY;
        struct site *caller = i < sample->user_frame_count
                                  ? frame_walk_site(walk, sample->user_frames[i], true)
                                  : NULL;
        if (!caller || !caller->is_plausible)
            return ends_where_program_begins(walk) ? WALK_THREAD_ENTRY : WALK_BROKEN;
        VEC_PUSH(&walk->frames, (struct frame){.site = caller, .pc_vaddr = sample->user_frames[i]});
    }
}
