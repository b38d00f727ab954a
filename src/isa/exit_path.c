#include "isa/exit_path.h"

#include "base/cleanup.h"
#include "base/id_map.h"
#include "base/x86.h"
#include "isa/decoder.h"

enum {
    /* Unrolled numerical kernels are long. */
    STEP_LIMIT = 1 << 14,
    WORD_BYTES = 8,
};

static const ZydisRegister saved_registers[EXIT_PATH_SAVED_COUNT] = {
    ZYDIS_REGISTER_RBP, ZYDIS_REGISTER_RBX, ZYDIS_REGISTER_R12,
    ZYDIS_REGISTER_R13, ZYDIS_REGISTER_R14, ZYDIS_REGISTER_R15};

/* Offsets count from the value that `base` had at the start. */
struct path {
    uint64_t vaddr;
    struct exit_path_base base;
    int64_t sp_offset;
    int64_t call_offset; /* The stack pointer at the last call. */
    struct {
        bool is_popped;
        int64_t offset;
    } saved[EXIT_PATH_SAVED_COUNT];
    bool has_called, has_moved, has_lost_rbp, has_lost_base;
    bool has_unlinked_frame; /* It has loaded rbp from where rbp pointed. */
    bool has_other_on_top;   /* The last thing that it put on the stack was not rbp. */
};

enum outcome {
    GOES_ON,
    ENDS,
    RETURNS,
};

struct search {
    const struct exit_path_code *code;
    ZydisDecoder decoder;
    /* A call may never return, and other code may follow it. So paths without one go first. */
    VEC(struct path) branches, after_calls;
    struct id_map visited;
    struct exit_path found;
};

static void search_release(struct search *search)
{
    vec_release(&search->branches);
    vec_release(&search->after_calls);
    id_map_release(&search->visited);
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister wanted)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == wanted;
}

static bool writes(const struct decoded *decoded, ZydisRegister whole)
{
    for (size_t i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            decoder_whole_register(operand->reg.value) == whole)
            return true;
    }
    return false;
}

static void set_sp(struct path *path, ZydisRegister from, int64_t offset)
{
    if (from == ZYDIS_REGISTER_RSP) {
        path->sp_offset += offset;
        path->has_other_on_top = true;
        return;
    }
    bool is_rbp = from == ZYDIS_REGISTER_RBP && !path->has_lost_rbp;
    *path = (struct path){.vaddr = path->vaddr,
                          .base.is_rbp = is_rbp,
                          .has_lost_base = !is_rbp,
                          .sp_offset = offset,
                          .has_called = path->has_called,
                          .has_lost_rbp = path->has_lost_rbp,
                          .has_other_on_top = true};
}

static void load_sp(struct path *path, ZydisRegister from, int64_t offset)
{
    struct path before = *path;
    set_sp(&before, from, offset);
    set_sp(path, ZYDIS_REGISTER_NONE, 0);
    path->base = (struct exit_path_base){before.base.is_rbp, true, before.sp_offset};
    path->has_lost_base = before.has_lost_base || before.base.is_stored;
}

static bool is_from_rsp(const struct path *path)
{
    return !path->base.is_rbp && !path->base.is_stored;
}

static enum outcome pop(struct path *path, ZydisRegister target)
{
    /* A slot below the start was pushed on this path, and holds what the register has now. */
    bool is_from_before = !is_from_rsp(path) || path->sp_offset >= 0;
    for (size_t i = 0; i < EXIT_PATH_SAVED_COUNT; i++) {
        if (target == saved_registers[i]) {
            path->saved[i].is_popped = is_from_before;
            path->saved[i].offset = path->sp_offset;
        }
    }
    path->sp_offset += WORD_BYTES;
    path->has_lost_rbp |= target == ZYDIS_REGISTER_RBP;
    /* A frame pointer has the return address above it, however the code goes on to use that. */
    bool leaves_frame = target == ZYDIS_REGISTER_RBP && path->base.is_rbp &&
                        !path->base.is_stored && path->sp_offset == WORD_BYTES;
    return leaves_frame ? RETURNS : GOES_ON;
}

/* A prologue tells as much as an epilogue, unless it is that of the function after a call. */
static enum outcome set_frame_pointer(struct path *path)
{
    path->has_lost_rbp = true;
    if (path->has_other_on_top)
        return GOES_ON;
    pop(path, ZYDIS_REGISTER_RBP);
    return path->has_called ? ENDS : RETURNS;
}

static void write_sp(struct path *path, const struct decoded *decoded)
{
    ZydisMnemonic mnemonic = decoded->instruction.mnemonic;
    const ZydisDecodedOperand *source = &decoded->operands[1];
    if (!is_register(&decoded->operands[0], ZYDIS_REGISTER_RSP))
        mnemonic = ZYDIS_MNEMONIC_INVALID;
    bool is_sum = mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB;
    if (is_sum && source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        set_sp(path, ZYDIS_REGISTER_RSP,
               mnemonic == ZYDIS_MNEMONIC_ADD ? source->imm.value.s : -source->imm.value.s);
    else if (mnemonic == ZYDIS_MNEMONIC_LEA && source->mem.index == ZYDIS_REGISTER_NONE)
        set_sp(path, source->mem.base, source->mem.disp.value);
    else if (mnemonic == ZYDIS_MNEMONIC_MOV && source->type == ZYDIS_OPERAND_TYPE_REGISTER)
        set_sp(path, source->reg.value, 0);
    else if (mnemonic == ZYDIS_MNEMONIC_MOV && source->type == ZYDIS_OPERAND_TYPE_MEMORY &&
             source->mem.index == ZYDIS_REGISTER_NONE)
        load_sp(path, source->mem.base, source->mem.disp.value);
    else
        set_sp(path, ZYDIS_REGISTER_NONE, 0);
}

static bool is_frame_unlink(const struct decoded *decoded)
{
    const ZydisDecodedOperand *source = &decoded->operands[1];
    return decoded->instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
           source->type == ZYDIS_OPERAND_TYPE_MEMORY && source->mem.base == ZYDIS_REGISTER_RBP &&
           source->mem.index == ZYDIS_REGISTER_NONE && source->mem.disp.value == 0;
}

/* For an instruction that does not transfer control. */
static enum outcome apply(struct path *path, const struct decoded *decoded)
{
    const ZydisDecodedOperand *first = &decoded->operands[0];
    bool writes_sp = writes(decoded, ZYDIS_REGISTER_RSP);
    if (!writes_sp && !writes(decoded, ZYDIS_REGISTER_RBP))
        return GOES_ON;
    enum outcome outcome = GOES_ON;
    ZydisMnemonic mnemonic = decoded->instruction.mnemonic;
    if (decoded->instruction.meta.category == ZYDIS_CATEGORY_PUSH) {
        set_sp(path, ZYDIS_REGISTER_RSP, -WORD_BYTES);
        path->has_other_on_top = !is_register(first, ZYDIS_REGISTER_RBP);
    } else if (mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        set_sp(path, ZYDIS_REGISTER_RBP, 0);
        outcome = pop(path, ZYDIS_REGISTER_RBP);
    } else if (decoded->instruction.meta.category == ZYDIS_CATEGORY_POP &&
               !is_register(first, ZYDIS_REGISTER_RSP)) {
        bool is_to_register = first->type == ZYDIS_OPERAND_TYPE_REGISTER;
        outcome = pop(path, is_to_register ? first->reg.value : ZYDIS_REGISTER_NONE);
    } else if (writes_sp) {
        write_sp(path, decoded);
    } else if (mnemonic == ZYDIS_MNEMONIC_MOV &&
               is_register(&decoded->operands[1], ZYDIS_REGISTER_RSP)) {
        outcome = set_frame_pointer(path);
    } else {
        path->has_unlinked_frame = !path->has_lost_rbp && is_frame_unlink(decoded);
        path->has_lost_rbp = true;
        if (!path->has_unlinked_frame)
            return GOES_ON;
    }
    path->has_moved = true;
    return outcome;
}

/* The return address is on top of the path's stack. False if that cannot be so. */
static bool describe_frame(const struct path *path, struct exit_path *out)
{
    int64_t frame_bytes = path->sp_offset + WORD_BYTES;
    /* The stack is aligned at calls. So this fails for a path that ran on into another function. */
    bool is_aligned = !path->has_called || !is_from_rsp(path) ||
                      (frame_bytes - path->call_offset) % X86_CALL_ALIGNMENT_BYTES == 0;
    if (path->has_lost_base || path->sp_offset < 0 || !is_aligned)
        return false;
    out->base = path->base;
    out->frame_bytes = frame_bytes;
    for (size_t i = 0; i < EXIT_PATH_SAVED_COUNT; i++)
        out->saved_bytes[i] = path->saved[i].is_popped ? frame_bytes - path->saved[i].offset : 0;
    return true;
}

static enum outcome jump(struct search *search, struct path *path, const struct decoded *decoded)
{
    /* V8 leaves a frame for a tail call without a pop. */
    if (path->has_unlinked_frame && path->sp_offset > 0 && !path->saved[0].is_popped) {
        *path = (struct path){.base.is_rbp = true};
        return pop(path, ZYDIS_REGISTER_RBP);
    }
    const ZydisDecodedOperand *target = &decoded->operands[0];
    if (target->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        path->vaddr += target->imm.value.u;
        return GOES_ON;
    }
    if (search->found.kind == EXIT_PATH_NONE && !path->has_called &&
        describe_frame(path, &search->found))
        search->found.kind = EXIT_PATH_JUMPS;
    return ENDS;
}

/* The way forward is mostly the shorter way out. */
static enum outcome branch(struct search *search, struct path *path, int64_t distance)
{
    struct path *later = VEC_PUSH(&search->branches, *path);
    (distance > 0 ? path : later)->vaddr += (uint64_t)distance;
    return GOES_ON;
}

static bool is_trap(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_INT3 || mnemonic == ZYDIS_MNEMONIC_UD2 ||
           mnemonic == ZYDIS_MNEMONIC_HLT;
}

static enum outcome step(struct search *search, struct path *path)
{
    struct bytes code = search->code->read(search->code->context, path->vaddr);
    struct decoded decoded;
    ZydisDecoderContext context;
    /* Zeros are padding, though they decode. */
    if (!code.size_bytes || (code.size_bytes > 1 && !code.data[0] && !code.data[1]) ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&search->decoder, &context, code.data,
                                                    code.size_bytes, &decoded.instruction)))
        return ENDS;
    path->vaddr += decoded.instruction.length;
    /* Vector instructions leave the stack pointer alone, and take longest to decode. */
    if (decoded.instruction.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
        return GOES_ON;
    ZydisDecoderDecodeOperands(&search->decoder, &context, &decoded.instruction, decoded.operands,
                               ZYDIS_MAX_OPERAND_COUNT);
    switch (decoded.instruction.meta.category) {
    case ZYDIS_CATEGORY_RET:
        return RETURNS;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return jump(search, path, &decoded);
    case ZYDIS_CATEGORY_COND_BR:
        return branch(search, path, decoded.operands[0].imm.value.s);
    case ZYDIS_CATEGORY_CALL:
        path->has_called = true;
        path->call_offset = path->sp_offset;
        VEC_PUSH(&search->after_calls, *path);
        return ENDS;
    default:
        return is_trap(decoded.instruction.mnemonic) ? ENDS : apply(path, &decoded);
    }
}

/* Whether it has found the answer. */
static bool follow(struct search *search, struct path path)
{
    enum outcome outcome = GOES_ON;
    while (outcome == GOES_ON && search->found.step_count < STEP_LIMIT &&
           !id_map_get(&search->visited, path.vaddr)) {
        id_map_intern(&search->visited, path.vaddr);
        if (!path.has_moved && !path.has_called &&
            search->code->is_known(search->code->context, path.vaddr)) {
            search->found.kind = EXIT_PATH_JOINS;
            search->found.known_vaddr = path.vaddr;
            return true;
        }
        search->found.step_count++;
        outcome = step(search, &path);
    }
    if (outcome != RETURNS || !describe_frame(&path, &search->found))
        return false;
    search->found.kind = EXIT_PATH_RETURNS;
    return true;
}

struct exit_path exit_path_find(const struct exit_path_code *code, uint64_t vaddr,
                                bool follows_call)
{
    CLEANUP(search_release) struct search search = {.code = code, .decoder = decoder_for(false)};
    size_t resumed_count = 0;
    struct path path = {.vaddr = vaddr, .has_called = follows_call};
    while (!follow(&search, path)) {
        if (search.branches.count)
            path = search.branches.items[--search.branches.count];
        else if (resumed_count < search.after_calls.count)
            path = search.after_calls.items[resumed_count++];
        else
            break;
    }
    return search.found;
}
