#include "record/stacks/frame_walk.h"

#include <string.h>

#include "base/x86.h"
#include "record/processes.h"
#include "unwind/frame_pointer_32.h"
#include "unwind/known_code.h"

static struct site *anonymous_site(struct frame_walk *walk, uint64_t vaddr, bool is_return)
{
    struct jit_space *space = processes_jit_space(walk->process);
    jit_space_catch_up(space, walk->time_ns);
    return &jit_space_site(space, vaddr, is_return, walk->time_ns)->site;
}

struct site *frame_walk_site(struct frame_walk *walk, uint64_t vaddr, bool is_return)
{
    const struct mapping *mapping = address_space_find(&walk->process->space, vaddr - is_return);
    if (!mapping)
        return NULL;
    if (!mapping->module)
        return anonymous_site(walk, vaddr, is_return);
    return modules_site(walk->modules, mapping->module,
                        vaddr - mapping->start_vaddr + mapping->file_offset, is_return);
}

static void add_frame(struct frame_walk *walk, struct site *site)
{
    const struct unwind_registers *at = &walk->registers;
    VEC_PUSH(&walk->frames, (struct frame){site, at->values[REGISTER_RIP], at->values[REGISTER_RSP],
                                           at->rip_slot_vaddr, at->values[REGISTER_RBP]});
}

bool frame_walk_start(struct frame_walk *walk, const struct thread *thread, uint64_t time_ns,
                      const uint64_t *registers)
{
    walk->process = thread->process;
    walk->tid = thread->row.tid;
    walk->time_ns = time_ns;
    walk->frames.count = walk->hint_count = walk->standing_count = 0;
    walk->used_frame_pointer = false;
    walk->stored_sp_vaddr = 0;
    walk->registers.rip_slot_vaddr = 0;
    memcpy(walk->registers.values, registers, sizeof walk->registers.values);
    struct site *site = frame_walk_site(walk, registers[REGISTER_RIP], false);
    add_frame(walk, site ? site : anonymous_site(walk, registers[REGISTER_RIP], false));
    return site != NULL;
}

static bool is_entry(const struct site *site)
{
    return site->rule.kind == RULE_THREAD_ENTRY || site->rule.kind == RULE_FIBER_ENTRY;
}

/* Whether a step from `callee` gives `caller` again, whatever the other registers hold. */
static bool leads_to(const struct frame *callee, const struct frame *caller,
                     const struct unwind_memory *copy)
{
    const struct unwind_rule *rule = &callee->site->rule;
    bool is_by_rbp = rule->cfa_register == REGISTER_RBP;
    if (rule->kind != RULE_SIMPLE || rule->is_signal_frame ||
        (!is_by_rbp && rule->cfa_register != REGISTER_RSP))
        return false;
    uint64_t cfa = (is_by_rbp ? callee->rbp : callee->sp_vaddr) + (uint64_t)rule->cfa_offset;
    uint64_t pc_vaddr = 0, rbp = callee->rbp;
    if (rule->saved_words[0])
        unwind_memory_read(copy, cfa - (uint64_t)rule->saved_words[0] * UNWIND_WORD_BYTES, &rbp);
    return unwind_memory_read(copy, cfa - UNWIND_WORD_BYTES, &pc_vaddr) &&
           pc_vaddr == caller->pc_vaddr && cfa == caller->sp_vaddr && rbp == caller->rbp;
}

/* Each step of a walk waits for the cache misses of the last. These tests can all overlap. */
void frame_walk_take_hints(struct frame_walk *walk, const struct past_frame *hints, size_t count,
                           const struct unwind_memory *copy)
{
    size_t standing = count && is_entry(hints[0].frame.site);
    while (standing && standing < count &&
           leads_to(&hints[standing].frame, &hints[standing - 1].frame, copy))
        standing++;
    walk->hints = hints;
    walk->hint_count = count;
    walk->standing_count = standing;
}

/* If the outermost frame so far is one of the standing hints, adds the rest of them. */
static void join_hints(struct frame_walk *walk)
{
    if (walk->hint_count < 2 || walk->hint_count > walk->standing_count ||
        walk->frames.count + walk->hint_count > FRAME_LIMIT)
        return;
    const struct frame *reached = &walk->frames.items[walk->frames.count - 1];
    const struct frame *hint = &walk->hints[walk->hint_count - 1].frame;
    if (!frame_walk_is_same_frame(reached, hint) || reached->pc_vaddr != hint->pc_vaddr ||
        reached->rbp != hint->rbp)
        return;
    while (--walk->hint_count)
        VEC_PUSH(&walk->frames, walk->hints[walk->hint_count - 1].frame);
    walk->registers.values[REGISTER_RSP] = walk->hints[0].frame.sp_vaddr;
}

/* The offset that the call before a site names, or 0. */
static uint64_t call_target(const struct site *site)
{
    uint64_t target = 0;
    if (site->module->unwind && site->is_return)
        known_code_follows_call(site->module->object, site->offset, &target);
    return target;
}

/* The end of the unwind entry that covers `offset`, or 0. */
static uint64_t entry_end(const struct module *module, uint64_t offset)
{
    uint64_t start = 0, end = 0;
    return unwind_table_range(module->unwind, offset, &start, &end) ? end : 0;
}

bool frame_walk_may_call(const struct frame *caller, const struct frame *callee)
{
    const struct site *site = callee->site;
    uint64_t target = call_target(caller->site), start = 0, end = 0;
    /* A call through a pointer, or through the PLT into another module, can lead anywhere. */
    if (!target || caller->site->module != site->module)
        return caller->site->is_return;
    return unwind_table_range(site->module->unwind, site->offset - site->is_return, &start, &end) &&
           start == target;
}

bool frame_walk_calls_indirectly(const struct frame *caller)
{
    return caller->site->is_return && !call_target(caller->site);
}

/* A word at the top of the stack is only taken for the return address if the call before it leads
 * to this code: to code without an entry shortly before it, or to an entry that ends just short of
 * it, as that of clone() does. */
static bool call_leads_here(const struct site *caller, const struct site *callee)
{
    const uint64_t longest_function_bytes = 4096, longest_tail_bytes = 16;
    uint64_t target = call_target(caller);
    if (!target || caller->module != callee->module ||
        callee->offset - target > longest_function_bytes)
        return false;
    uint64_t end = entry_end(callee->module, target);
    return !end || callee->offset - end < longest_tail_bytes;
}

/* If the callee made no frame, rbp is its caller's, and following it would skip that caller. So the
 * step must not seem to come from a call to some other function. */
static bool frame_pointer_is_credible(const struct frame_walk *walk, const struct site *caller,
                                      const struct site *callee)
{
    uint64_t target = call_target(caller);
    if (target && entry_end(caller->module, target))
        return false;
    return target || caller->rule.kind == RULE_MISSING || walk->used_frame_pointer ||
           callee->module->row.kind == MODULE_ANONYMOUS;
}

/* The site that a rule leads to, if it can be a caller's. Leaves the walk as it is. */
static struct site *try_rule(struct frame_walk *walk, const struct unwind_rule *rule,
                             const struct unwind_memory *memory, struct unwind_registers *out,
                             enum unwind_step *step_out)
{
    *out = walk->registers;
    *step_out = unwind_step(rule, memory, out);
    struct site *site =
        *step_out == STEP_DONE ? frame_walk_site(walk, out->values[REGISTER_RIP], true) : NULL;
    return site && site->is_plausible ? site : NULL;
}

/* For code without rules. It takes a guess only where the code bears it out. */
static enum unwind_step guess_caller(struct frame_walk *walk, const struct site *callee,
                                     const struct unwind_memory *memory, struct site **out)
{
    struct unwind_registers registers;
    enum unwind_step step = STEP_FAILED;
    uint64_t rbp = walk->registers.values[REGISTER_RBP], top_word = 0;
    bool is_frameless = false;
    if (!callee->is_return) {
        unwind_memory_read(memory, walk->registers.values[REGISTER_RSP], &top_word);
        *out = try_rule(walk, top_word == rbp ? &unwind_rule_pushed_rbp : &unwind_rule_no_frame,
                        memory, &registers, &step);
        is_frameless = *out && call_leads_here(*out, callee);
    }
    if (!is_frameless) {
        if (rbp % UNWIND_WORD_BYTES)
            return STEP_FAILED;
        *out = try_rule(walk, &unwind_rule_frame_pointer, memory, &registers, &step);
        if (step == STEP_NEEDS_MEMORY && walk->used_frame_pointer)
            return step;
        if (!*out || !frame_pointer_is_credible(walk, *out, callee))
            return STEP_FAILED;
    }
    walk->registers = registers;
    walk->used_frame_pointer = !is_frameless;
    return STEP_DONE;
}

/* Where a JIT compiler is at work, code without rules is common, and much of it keeps no frame
 * pointer. So its own instructions say where its caller is. That goes for the innermost frame in
 * the compiler's stubs too, which may lie in a file. */
static enum unwind_step read_caller(struct frame_walk *walk, const struct site *callee,
                                    const struct unwind_memory *memory, struct site **out)
{
    struct jit_space *space = walk->process->jit;
    bool is_jit = callee->module->row.kind == MODULE_ANONYMOUS;
    if (!space || modules_are_past(walk->modules) ||
        (!is_jit && (callee->is_return || !space->sites.count)))
        return guess_caller(walk, callee, memory, out);

    struct jit_frame frame = jit_frames_find(&space->jit->frames, callee, walk->tid, walk->time_ns);
    struct unwind_registers registers;
    enum unwind_step step = STEP_FAILED;
    if (!walk->stored_sp_vaddr) /* Otherwise the sample's own copy has given it. */
        walk->stored_sp_vaddr = jit_frame_prepare(&frame, memory, &walk->registers);
    *out = try_rule(walk, &frame.rule, memory, &registers, &step);
    if (frame.is_certain && step == STEP_NEEDS_MEMORY)
        return step;
    walk->stored_sp_vaddr = 0;
    if (*out) {
        walk->registers = registers;
        walk->used_frame_pointer = frame.rule.cfa_register == REGISTER_RBP;
        return STEP_DONE;
    }
    /* An interpreter's frame gives back its caller's rbp, but not always its stack pointer. */
    bool may_have_frame_pointer =
        !frame.is_certain ||
        (walk->used_frame_pointer &&
         frame.rule.saved_words[0] == unwind_rule_frame_pointer.saved_words[0]);
    return may_have_frame_pointer ? guess_caller(walk, callee, memory, out) : STEP_FAILED;
}

/* Most code is called from where it was last time, and then the search, with its cache misses, can
 * be left out. A module is mapped as a whole, so the same distance means the same site. */
static struct site *find_return_site(struct frame_walk *walk, const struct frame *callee)
{
    uint64_t pc_vaddr = walk->registers.values[REGISTER_RIP];
    struct site *site = callee->site, *caller = site->last_caller;
    if (caller && caller->offset - site->offset == pc_vaddr - callee->pc_vaddr)
        return caller;
    caller = frame_walk_site(walk, pc_vaddr, true);
    if (caller && caller->module == site->module && caller->rule.kind != RULE_MISSING)
        site->last_caller = caller;
    return caller;
}

/* The site that the walk has just reached. Often the callee or a hint is at the same address. */
static struct site *return_site(struct frame_walk *walk, const struct frame *callee)
{
    const uint64_t *values = walk->registers.values;
    while (walk->hint_count &&
           walk->hints[walk->hint_count - 1].frame.sp_vaddr < values[REGISTER_RSP])
        walk->hint_count--;
    if (callee->pc_vaddr == values[REGISTER_RIP] && callee->site->is_return)
        return callee->site;
    const struct frame *hint = walk->hint_count ? &walk->hints[walk->hint_count - 1].frame : NULL;
    /* JIT code, which has no rules, can change without a new mapping. */
    bool is_same = hint && hint->pc_vaddr == values[REGISTER_RIP] && hint->site->is_return &&
                   hint->site->rule.kind != RULE_MISSING;
    return is_same ? hint->site : find_return_site(walk, callee);
}

/* *out is NULL if the step leads to no known code. */
static enum unwind_step follow_rule(struct frame_walk *walk, const struct frame *callee,
                                    const struct unwind_memory *memory, struct site **out)
{
    const struct unwind_rule *rule = &callee->site->rule;
    __builtin_prefetch(callee->site->last_caller);
    enum unwind_step step = unwind_step(rule, memory, &walk->registers);
    if (step != STEP_DONE)
        return step;
    *out = rule->is_signal_frame
               ? frame_walk_site(walk, walk->registers.values[REGISTER_RIP], false)
               : return_site(walk, callee);
    walk->used_frame_pointer = false;
    return step;
}

/* Some fiber libraries end a stack with a null return address. So does a wrong rule, but that is
 * mostly one of hand-written innermost code. */
static bool ends_in_null(const struct frame_walk *walk)
{
    const uint64_t *values = walk->registers.values;
    return values[REGISTER_RIP] == 0 && walk->frames.count > 1 &&
           values[REGISTER_RSP] % X86_CALL_ALIGNMENT_BYTES == 0;
}

/* A thread begins where clone() returns 0, which its unwind entry leaves out. */
static bool is_new_thread(const struct frame_walk *walk, const struct site *site)
{
    return walk->frames.count == 1 && walk->registers.values[REGISTER_RAX] == 0 &&
           site->module->unwind &&
           known_code_follows_system_call(site->module->object, site->offset) &&
           entry_end(site->module, site->offset - X86_SYSTEM_CALL_BYTES - 1);
}

enum walk_end frame_walk_continue(struct frame_walk *walk, const struct unwind_memory *memory)
{
    while (walk->frames.count < FRAME_LIMIT) {
        const struct frame *callee = &walk->frames.items[walk->frames.count - 1];
        enum rule_kind kind = callee->site->rule.kind;
        if (is_entry(callee->site))
            return kind == RULE_THREAD_ENTRY ? WALK_THREAD_ENTRY : WALK_FIBER_ENTRY;
        if (kind == RULE_MISSING && is_new_thread(walk, callee->site))
            return WALK_THREAD_ENTRY;

        struct site *caller = NULL;
        enum unwind_step step = kind == RULE_MISSING
                                    ? read_caller(walk, callee->site, memory, &caller)
                                    : follow_rule(walk, callee, memory, &caller);
        if (step != STEP_DONE)
            return step == STEP_NEEDS_MEMORY ? WALK_NEEDS_MEMORY : WALK_BROKEN;
        if (!caller || !caller->is_plausible)
            return ends_in_null(walk) ? WALK_FIBER_ENTRY : WALK_BROKEN;
        add_frame(walk, caller);
        join_hints(walk);
    }
    return WALK_BROKEN;
}

enum walk_end frame_walk_continue_32(struct frame_walk *walk, const struct unwind_memory *memory)
{
    const struct site *site = walk->frames.items[0].site;
    if (!site->module->object || !object_file_pe(site->module->object))
        return WALK_BROKEN;
    struct bytes code = object_file_bytes_at(site->module->object, site->offset);
    for (; walk->frames.count < FRAME_LIMIT; code = (struct bytes){0}) {
        if (frame_pointer_32_step(code, memory, &walk->registers) != STEP_DONE)
            break;
        /* Only ntdll.dll starts a stack; elsewhere a 0 is a local of a function without a frame. */
        if (!walk->registers.values[REGISTER_RIP] &&
            text_contains_ignoring_case(site->module->row.path, "\\ntdll.dll"))
            return walk->is_on_fiber ? WALK_FIBER_ENTRY : WALK_THREAD_ENTRY;
        struct site *caller = frame_walk_site(walk, walk->registers.values[REGISTER_RIP], true);
        if (!caller || !caller->module->object ||
            !known_code_follows_call(caller->module->object, caller->offset, &(uint64_t){0}))
            break;
        add_frame(walk, caller);
        site = caller;
    }
    return WALK_BROKEN;
}
