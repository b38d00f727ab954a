/* traits.c: see traits.h. */
#include "isa/traits.h"

#include <string.h>

#include "base/text.h"
#include "isa/decoder.h"

enum {
    GENERAL_REGISTER_COUNT = 16
};

static uint64_t register_bit(ZydisRegister part)
{
    ZydisRegister whole = decoder_whole_register(part);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return UINT64_C(1) << (whole - ZYDIS_REGISTER_RAX);
    if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
        return UINT64_C(1) << (GENERAL_REGISTER_COUNT + whole - ZYDIS_REGISTER_ZMM0);
    return 0;
}

static void add_operand(const ZydisDecodedOperand *operand, struct traits *traits)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        traits->registers_read |=
            register_bit(operand->mem.base) | register_bit(operand->mem.index);
        traits->accesses_memory |= operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        uint64_t bit = register_bit(operand->reg.value);
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            traits->registers_read |= bit;
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            traits->registers_written |= bit;
        if (bit >> GENERAL_REGISTER_COUNT) {
            unsigned bits = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value);
            traits->vector_bits = MAX(traits->vector_bits, bits);
        }
    }
}

/* Whether the name holds one of the words, whose list ends with NULL. */
static bool mentions(const char *name, const char *const *words)
{
    for (; *words; words++)
        if (strstr(name, *words))
            return true;
    return false;
}

#define MENTIONS(name, ...) mentions(name, (const char *const[]){__VA_ARGS__, NULL})

/* `xor eax, eax` and its kin give a constant, whatever the register held. */
static bool is_constant_idiom(const struct decoded *decoded, const char *name)
{
    size_t count = decoded->instruction.operand_count_visible;
    if (count < 2 || !(MENTIONS(name, "xor", "psub", "pcmpeq") || strcmp(name, "sub") == 0))
        return false;
    const ZydisDecodedOperand *left = &decoded->operands[count - 2], *right = left + 1;
    return left->type == ZYDIS_OPERAND_TYPE_REGISTER && right->type == left->type &&
           left->reg.value == right->reg.value;
}

static enum traits_cost integer_cost(const struct decoded *decoded)
{
    const ZydisDecodedOperand *source = &decoded->operands[1];
    switch (decoded->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_ENDBR32:
    case ZYDIS_MNEMONIC_ENDBR64:
        return COST_FREE;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        return COST_STEP;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
        return source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? COST_STEP : COST_QUICK;
    case ZYDIS_MNEMONIC_LEA:
        return source->mem.index == ZYDIS_REGISTER_NONE ? COST_STEP : COST_QUICK;
    case ZYDIS_MNEMONIC_MUL:
    case ZYDIS_MNEMONIC_IMUL:
        return COST_SLOW;
    default:
        break;
    }
    switch (decoded->instruction.meta.category) {
    case ZYDIS_CATEGORY_BINARY:
    case ZYDIS_CATEGORY_CMOV:
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_CONVERT:
    case ZYDIS_CATEGORY_DATAXFER:
    case ZYDIS_CATEGORY_LOGICAL:
    case ZYDIS_CATEGORY_ROTATE:
    case ZYDIS_CATEGORY_SETCC:
    case ZYDIS_CATEGORY_SHIFT:
    case ZYDIS_CATEGORY_UNCOND_BR:
        return COST_QUICK;
    default:
        return COST_SLOW;
    }
}

static enum traits_cost cost_of(const struct decoded *decoded, const char *name, bool uses_vectors)
{
    if (MENTIONS(name, "div", "sqrt") && !MENTIONS(name, "rsqrt"))
        return COST_DIVIDE;
    if (!uses_vectors)
        return integer_cost(decoded);
    return MENTIONS(name, "movap", "movup", "movdq") ? COST_FREE : COST_SLOW;
}

static bool works_on_one_value(const char *name)
{
    if (MENTIONS(name, "ss2", "sd2", "sh2"))
        return true;
    bool is_packed_integer = name[name[0] == 'v'] == 'p'; /* Such as pminsd. */
    return !is_packed_integer &&
           (text_ends_with(name, "ss") || text_ends_with(name, "sd") || text_ends_with(name, "sh"));
}

/* Scalar code keeps its constants beside the code and its spills on the stack. */
static bool transfers_vector_of_data(const struct decoded *decoded)
{
    for (size_t i = 0; i < decoded->instruction.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->size < 128)
            continue;
        ZydisRegister base = decoder_whole_register(operand->mem.base);
        bool is_fixed = base == ZYDIS_REGISTER_NONE || base == ZYDIS_REGISTER_RIP ||
                        base == ZYDIS_REGISTER_RSP ||
                        (base == ZYDIS_REGISTER_RBP && operand->mem.disp.value < 0);
        return !is_fixed || operand->mem.index != ZYDIS_REGISTER_NONE;
    }
    return false;
}

static enum traits_vector vector_use(const struct decoded *decoded, const char *name)
{
    /* Scalar code uses these too: for copies, signs, selection and conversion. */
    if (MENTIONS(name, "mov", "lddqu", "broadcast", "and", "xor", "orp", "por", "ternlog", "blend",
                 "shuf", "unpck", "insert", "extract", "pinsr", "pextr", "perm"))
        return transfers_vector_of_data(decoded) ? VECTOR_TRANSFER : VECTOR_NONE;
    return works_on_one_value(name) ? VECTOR_SCALAR : VECTOR_ARITHMETIC;
}

struct traits traits_of(const struct instruction *instruction)
{
    struct traits traits = {.cost = COST_FREE};
    struct decoded decoded;
    if (instruction->kind == INSTRUCTION_PADDING || !decoder_decode(instruction, &decoded))
        return traits;
    for (size_t i = 0; i < decoded.instruction.operand_count; i++)
        add_operand(&decoded.operands[i], &traits);
    const char *name = ZydisMnemonicGetString(decoded.instruction.mnemonic);
    if (is_constant_idiom(&decoded, name)) {
        traits.registers_read = 0;
        return traits;
    }
    traits.cost = cost_of(&decoded, name, traits.vector_bits > 0);
    if (traits.vector_bits > 0)
        traits.vector = vector_use(&decoded, name);
    traits.repeats = decoded.instruction.attributes &
                     (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
    return traits;
}
