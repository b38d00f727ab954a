/* operation.c: see operation.h. */
#include "isa/emulation/operation.h"

#include <string.h>

#include "base/cleanup.h"
#include "isa/decoder.h"

enum {
    CONDITION_MASK = 0xf,
    WIDEST_ACCESS_BYTES = 64,
    STATUS_FLAGS =
        ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF
};

#define IS(mnemonic, kind) [ZYDIS_MNEMONIC_##mnemonic] = OPERATION_##kind
static const uint8_t kinds[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    IS(SYSCALL, STOP),
    IS(SYSENTER, STOP),
    IS(INT, STOP),
    IS(INT1, STOP),
    IS(INT3, STOP),
    IS(HLT, STOP),
    IS(UD0, STOP),
    IS(UD1, STOP),
    IS(UD2, STOP),
    IS(IRETQ, STOP),
    IS(ENTER, STOP),
    IS(XBEGIN, STOP),
    IS(NOP, NOTHING),
    IS(CLFLUSH, NOTHING),
    IS(CLFLUSHOPT, NOTHING),
    IS(CLWB, NOTHING),
    IS(JMP, JUMP),
    IS(CALL, CALL),
    IS(RET, RETURN),
    IS(PUSH, PUSH),
    IS(POP, POP),
    IS(LEAVE, LEAVE),
    IS(MOV, MOVE),
    IS(MOVZX, MOVE),
    IS(MOVNTI, MOVE),
    IS(MOVSX, MOVE_SIGNED),
    IS(MOVSXD, MOVE_SIGNED),
    IS(CBW, MOVE_SIGNED),
    IS(CWDE, MOVE_SIGNED),
    IS(CDQE, MOVE_SIGNED),
    IS(CWD, SPREAD_SIGN),
    IS(CDQ, SPREAD_SIGN),
    IS(CQO, SPREAD_SIGN),
    IS(LEA, ADDRESS),
    IS(XCHG, EXCHANGE),
    IS(XADD, EXCHANGE_ADD),
    IS(CMPXCHG, EXCHANGE_IF_EQUAL),
    IS(ADD, ADD),
    IS(ADC, ADD_CARRY),
    IS(SUB, SUBTRACT),
    IS(CMP, SUBTRACT),
    IS(SBB, SUBTRACT_CARRY),
    IS(INC, INCREMENT),
    IS(DEC, DECREMENT),
    IS(NEG, NEGATE),
    IS(AND, AND),
    IS(TEST, AND),
    IS(ANDN, AND_NOT),
    IS(OR, OR),
    IS(XOR, XOR),
    IS(NOT, NOT),
    IS(SHL, SHIFT_LEFT),
    IS(SHLX, SHIFT_LEFT),
    IS(SHR, SHIFT_RIGHT),
    IS(SHRX, SHIFT_RIGHT),
    IS(SAR, SHIFT_SIGNED),
    IS(SARX, SHIFT_SIGNED),
    IS(ROL, ROTATE_LEFT),
    IS(ROR, ROTATE_RIGHT),
    IS(RORX, ROTATE_RIGHT),
    IS(IMUL, MULTIPLY),
    IS(MUL, MULTIPLY_WIDE),
    IS(MULX, MULTIPLY_PAIR),
    IS(DIV, DIVIDE),
    IS(IDIV, DIVIDE),
    IS(BSWAP, SWAP_BYTES),
    IS(MOVBE, SWAP_BYTES),
    IS(BT, TEST_BIT),
    IS(POPCNT, COUNT_ONES),
    IS(LZCNT, COUNT_LEADING),
    IS(TZCNT, COUNT_TRAILING),
    IS(BSF, FIND_LOWEST),
    IS(BSR, FIND_HIGHEST),
    IS(BLSR, CLEAR_LOWEST),
    IS(BZHI, KEEP_LOW_BITS),
};

static enum operation_kind string_kind_of(const ZydisDecodedInstruction *instruction)
{
    enum {
        MOVS = 0xa4,
        STOS = 0xaa
    };
    unsigned opcode = instruction->opcode & ~1U;
    if (!(instruction->attributes & ZYDIS_ATTRIB_HAS_REP) || (opcode != MOVS && opcode != STOS))
        return OPERATION_OTHER;
    return opcode == MOVS ? OPERATION_COPY : OPERATION_FILL;
}

static enum operation_kind kind_of(const ZydisDecodedInstruction *instruction)
{
    enum {
        FIRST_LOOP_OPCODE = 0xe0 /* loop and jrcxz have no condition code. */
    };
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return instruction->opcode < FIRST_LOOP_OPCODE && instruction->raw.imm[0].is_relative &&
                       instruction->mnemonic != ZYDIS_MNEMONIC_XBEGIN
                   ? OPERATION_BRANCH
                   : OPERATION_STOP;
    case ZYDIS_CATEGORY_CMOV:
        return OPERATION_MOVE_IF;
    case ZYDIS_CATEGORY_SETCC:
        return OPERATION_SET_IF;
    case ZYDIS_CATEGORY_PREFETCH:
    case ZYDIS_CATEGORY_PREFETCHWT1:
        return OPERATION_NOTHING;
    case ZYDIS_CATEGORY_STRINGOP:
        return string_kind_of(instruction);
    default:
        if (instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
            return OPERATION_STOP;
        if (instruction->mnemonic == ZYDIS_MNEMONIC_IMUL && instruction->operand_count_visible == 1)
            return OPERATION_MULTIPLY_WIDE;
        return kinds[instruction->mnemonic];
    }
}

static enum general_register number_of(ZydisRegister part)
{
    if (part == ZYDIS_REGISTER_RIP || part == ZYDIS_REGISTER_EIP)
        return GENERAL_RIP;
    ZydisRegister whole = decoder_whole_register(part);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? whole - ZYDIS_REGISTER_RAX
                                                                      : GENERAL_NONE;
}

static bool is_masked(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
    case ZYDIS_MNEMONIC_MASKMOVQ:
    case ZYDIS_MNEMONIC_MASKMOVDQU:
    case ZYDIS_MNEMONIC_VMASKMOVDQU:
        return true;
    default:
        return instruction->avx.mask.reg > ZYDIS_REGISTER_K0;
    }
}

static struct memory_operand memory_of(const ZydisDecodedInstruction *instruction,
                                       const ZydisDecodedOperand *operand)
{
    bool is_accessed = operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN;
    return (struct memory_operand){
        .displacement = operand->mem.disp.value,
        .base = number_of(operand->mem.base),
        .index = number_of(operand->mem.index),
        .scale = operand->mem.scale,
        .size_bytes = operand->size / 8,
        .is_read = is_accessed && operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
        .is_written = is_accessed && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        .is_thread_local = is_accessed && (operand->mem.segment == ZYDIS_REGISTER_FS ||
                                           operand->mem.segment == ZYDIS_REGISTER_GS),
        .has_32_bit_address = instruction->address_width == 32,
        .is_vague = operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB || is_masked(instruction) ||
                    operand->size == 0 || operand->size / 8 > WIDEST_ACCESS_BYTES ||
                    instruction->meta.category == ZYDIS_CATEGORY_STRINGOP,
    };
}

/* OPERAND_NONE for one that the emulator cannot compute with. */
static struct operand operand_of(const ZydisDecodedOperand *from)
{
    struct operand operand = {.size_bytes = (uint8_t)MIN(from->size / 8, 8)};
    if (from->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        operand.kind = OPERAND_MEMORY;
    } else if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        operand.kind = from->imm.is_relative ? OPERAND_RELATIVE : OPERAND_CONSTANT;
    } else if (from->type == ZYDIS_OPERAND_TYPE_REGISTER &&
               number_of(from->reg.value) < GENERAL_COUNT) {
        bool is_high = from->reg.value >= ZYDIS_REGISTER_AH && from->reg.value <= ZYDIS_REGISTER_BH;
        operand.kind = is_high ? OPERAND_HIGH_BYTE : OPERAND_REGISTER;
        operand.number = number_of(from->reg.value);
    }
    return operand;
}

static void read_effects(const struct decoded *decoded, struct operation *out)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    bool has_memory = false;
    for (size_t i = 0; i < instruction->operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        /* The emulator itself makes the stack accesses of the operations that it knows. */
        bool is_wanted = i < instruction->operand_count_visible || out->kind == OPERATION_OTHER;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && is_wanted && !has_memory) {
            out->memory = memory_of(instruction, operand);
            has_memory = true;
        }
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            out->constant = operand->imm.value.u;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            number_of(operand->reg.value) < GENERAL_COUNT)
            out->written_registers |= 1U << number_of(operand->reg.value);
    }
    if (instruction->meta.category == ZYDIS_CATEGORY_STRINGOP && out->kind == OPERATION_OTHER)
        out->written_registers |= 1U << GENERAL_RSI | 1U << GENERAL_RDI;
    const ZydisAccessedFlags *flags = instruction->cpu_flags;
    out->writes_flags =
        flags && (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) & STATUS_FLAGS;
    out->waits_for_stores = instruction->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
                            (out->kind == OPERATION_EXCHANGE && has_memory) ||
                            out->kind == OPERATION_FILL || out->kind == OPERATION_COPY ||
                            instruction->mnemonic == ZYDIS_MNEMONIC_MFENCE ||
                            instruction->mnemonic == ZYDIS_MNEMONIC_CPUID;
}

static void read_operands(const struct decoded *decoded, struct operation *out)
{
    bool has_hidden_operands =
        out->kind == OPERATION_MOVE_SIGNED || out->kind == OPERATION_SPREAD_SIGN;
    out->operand_count = has_hidden_operands ? 2
                                             : MIN(decoded->instruction.operand_count_visible,
                                                   OPERATION_OPERAND_LIMIT);
    for (size_t i = 0; i < out->operand_count; i++) {
        out->operands[i] = operand_of(&decoded->operands[i]);
        if (out->operands[i].kind == OPERAND_NONE && out->kind != OPERATION_NOTHING)
            out->kind = OPERATION_OTHER;
    }
    if (out->kind == OPERATION_FILL || out->kind == OPERATION_COPY)
        out->constant = decoded->operands[0].size / 8;
    /* With a register for the bit's number, the operand is the start of a string of any length. */
    if (decoded->instruction.meta.category == ZYDIS_CATEGORY_BITBYTE && out->operand_count == 2 &&
        out->operands[0].kind == OPERAND_MEMORY && out->operands[1].kind == OPERAND_REGISTER) {
        out->kind = OPERATION_OTHER;
        out->memory.is_vague = true;
    }
    /* These forms, on ah and al or with a slot of two bytes, are too rare to compute. */
    bool uses_two_registers = out->kind == OPERATION_MULTIPLY_WIDE || out->kind == OPERATION_DIVIDE;
    bool uses_stack = out->kind == OPERATION_PUSH || out->kind == OPERATION_POP;
    if ((uses_two_registers && out->operands[0].size_bytes == 1) ||
        (uses_stack && decoded->instruction.operand_width == 16))
        out->kind = OPERATION_OTHER;
    if (out->kind == OPERATION_NOTHING)
        out->memory = (struct memory_operand){0};
}

bool operation_decode(struct bytes code, struct operation *out)
{
    struct decoded decoded;
    const struct instruction found = {.bytes = code.data,
                                      .length_bytes = MIN(code.size_bytes, OPERATION_LIMIT_BYTES)};
    if (!found.length_bytes || !decoder_decode(&found, &decoded))
        return false;
    ZydisMnemonic mnemonic = decoded.instruction.mnemonic;
    *out = (struct operation){
        .length_bytes = decoded.instruction.length,
        .kind = kind_of(&decoded.instruction),
        .condition = decoded.instruction.opcode & CONDITION_MASK,
        .is_signed = mnemonic == ZYDIS_MNEMONIC_IMUL || mnemonic == ZYDIS_MNEMONIC_IDIV,
        .only_compares = mnemonic == ZYDIS_MNEMONIC_CMP || mnemonic == ZYDIS_MNEMONIC_TEST,
    };
    memcpy(out->bytes, code.data, out->length_bytes);
    read_effects(&decoded, out);
    read_operands(&decoded, out);
    return true;
}
