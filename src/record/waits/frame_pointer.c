#include "record/waits/frame_pointer.h"

#include "base/cursor.h"
#include "isa/instruction.h"
#include "object/plt.h"
#include "unwind/known_code.h"

enum {
    PROLOGUE_BYTES = 128,
    TRY_LIMIT = 64,
};

/* The start of the unwind entry around a site, or 0. */
static uint64_t function_start(const struct site *site)
{
    uint64_t start = 0, end = 0;
    struct unwind_table *table = site->module->unwind;
    return table && unwind_table_range(table, site->offset - site->is_return, &start, &end) ? start
                                                                                            : 0;
}

static bool starts_with(const struct instruction *instruction, const char *bytes)
{
    return instruction->length_bytes >= strlen(bytes) &&
           memcmp(instruction->bytes, bytes, strlen(bytes)) == 0;
}

/* How far an instruction of a prologue lowers rsp. */
static int64_t lowering_bytes(const struct instruction *instruction)
{
    const uint8_t *bytes = instruction->bytes;
    size_t length = instruction->length_bytes;
    if ((length == 1 || (length == 2 && bytes[0] == 0x41)) && (bytes[length - 1] & 0xf8) == 0x50)
        return UNWIND_WORD_BYTES; /* push */
    struct cursor immediate = cursor_over((struct bytes){bytes, length});
    cursor_bytes(&immediate, 3);
    if (starts_with(instruction, "\x48\x83\xec")) /* sub rsp */
        return (int8_t)cursor_u8(&immediate);
    if (starts_with(instruction, "\x48\x81\xec"))
        return (int32_t)cursor_u32(&immediate);
    return starts_with(instruction, "\x48\x83\xc4") ? -(int8_t)cursor_u8(&immediate) : 0; /* add */
}

/* How far rbp is above rsp once the prologue has run. alloca() and the like only add to that. */
static uint64_t least_frame_bytes(const struct site *site)
{
    uint64_t start = function_start(site);
    if (!start)
        return 0;
    struct bytes code = object_file_bytes_at(site->module->object, start);
    code.size_bytes = MIN(code.size_bytes, MIN(site->offset - start, (uint64_t)PROLOGUE_BYTES));
    CLEANUP(vec_release) struct instruction_list list = {0};
    instruction_decode_all(code, start, false, &list);
    int64_t size_bytes = 0;
    bool has_frame = false;
    VEC_EACH(instruction, &list) {
        if (instruction_transfers_control(instruction))
            break;
        size_bytes += has_frame ? lowering_bytes(instruction) : 0;
        has_frame |= starts_with(instruction, "\x48\x89\xe5"); /* mov rbp, rsp */
    }
    return (uint64_t)MAX(size_bytes, 0);
}

/* A frame may hold what is left of calls that it made earlier. Those lead back into its function,
 * or come from a call to some other. */
static bool is_credible(const struct frame_walk *walk, size_t callee_index)
{
    const struct frame *callee = &walk->frames.items[callee_index], *caller = callee + 1;
    const struct module *module = caller->site->module;
    uint64_t start = function_start(callee->site), target = 0;
    if (module->object)
        known_code_follows_call(module->object, caller->site->offset, &target);
    if (target && module == callee->site->module && target == start)
        return true;
    if (target && start && !plt_contains(module->object, target))
        return false;
    for (; start && caller < walk->frames.items + walk->frames.count; caller++) {
        if (caller->site->module == callee->site->module && function_start(caller->site) == start)
            return false;
    }
    return true;
}

uint64_t frame_pointer_find(struct frame_walk *walk, const struct thread *thread, uint64_t time_ns,
                            const struct capture_sample *sample)
{
    struct unwind_memory copy = {sample->registers[REGISTER_RSP], sample->stack};
    frame_walk_start(walk, thread, time_ns, sample->registers);
    if (frame_walk_is_whole(frame_walk_continue(walk, &copy)) ||
        walk->registers.values[REGISTER_RBP])
        return 0;
    size_t count = walk->frames.count;
    const struct site *site = walk->frames.items[count - 1].site;
    if (site->rule.kind == RULE_SIMPLE && site->rule.cfa_register != REGISTER_RBP)
        return 0;

    struct unwind_registers stuck = walk->registers;
    uint64_t least = stuck.values[REGISTER_RSP] + least_frame_bytes(site), return_vaddr = 0;
    int try_count = 0;
    for (uint64_t rbp = least;
         try_count < TRY_LIMIT && unwind_memory_read(&copy, rbp + UNWIND_WORD_BYTES, &return_vaddr);
         rbp += UNWIND_WORD_BYTES) {
        if (!address_space_find(&thread->process->space, return_vaddr))
            continue;
        try_count++;
        walk->frames.count = count;
        walk->registers = stuck;
        walk->registers.values[REGISTER_RBP] = rbp;
        walk->used_frame_pointer = false;
        enum walk_end end = frame_walk_continue(walk, &copy);
        if (end == WALK_BROKEN || walk->frames.count == count)
            continue;
        bool is_exact = rbp == least && site->rule.kind == RULE_SIMPLE && end == WALK_THREAD_ENTRY;
        if (is_exact || is_credible(walk, count - 1))
            return rbp;
    }
    /* A frame that is larger than the copy can only be taken at its prologue's word. */
    return site->rule.kind == RULE_SIMPLE && try_count == 0 ? least : 0;
}
