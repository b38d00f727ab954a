/* jump_table.c: see jump_table.h. The forms are `jmp [TABLE + index * 8]`, the same through a
 * register, and `lea base, TABLE; movsxd to, [base + index * 4]; add to, base; jmp to`. */
#include "isa/jump_table.h"

#include "base/cleanup.h"
#include "base/cursor.h"
#include "isa/decoder.h"

/* How many instructions back the load and the range check may be, and the table's address, which
 * compilers hoist out of loops. */
enum {
    NEAR_COUNT = 8,
    FAR_COUNT = 400
};

static bool is_table_entry(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           operand->mem.type == ZYDIS_MEMOP_TYPE_MEM && operand->mem.index != ZYDIS_REGISTER_NONE &&
           operand->mem.scale >= 4 && operand->mem.scale * 8 == operand->size;
}

/* The operand that reads the entry: the jump's own, or that of a load shortly before it. */
static bool find_entry(const struct instruction *instructions, size_t jump,
                       ZydisDecodedOperandMem *out)
{
    for (size_t back = 0; back <= MIN(jump, NEAR_COUNT); back++) {
        const struct instruction *instruction = &instructions[jump - back];
        struct decoded decoded;
        if ((back > 0 && instruction->kind != INSTRUCTION_PLAIN) ||
            !decoder_decode(instruction, &decoded))
            return false;
        const ZydisDecodedOperand *source = &decoded.operands[back > 0];
        if (is_table_entry(source)) {
            *out = source->mem;
            return true;
        }
    }
    return false;
}

static bool find_base(const struct instruction *instructions, size_t jump, ZydisRegister base,
                      uint64_t *vaddr_out)
{
    const size_t lea_bytes = 7;
    for (size_t back = 1; back <= MIN(jump, FAR_COUNT); back++) {
        const struct instruction *instruction = &instructions[jump - back];
        struct decoded decoded;
        if (instruction->length_bytes == lea_bytes && decoder_decode(instruction, &decoded) &&
            decoded.instruction.mnemonic == ZYDIS_MNEMONIC_LEA &&
            decoded.operands[0].reg.value == base &&
            decoded.operands[1].mem.base == ZYDIS_REGISTER_RIP) {
            *vaddr_out =
                instruction->vaddr + lea_bytes + (uint64_t)decoded.operands[1].mem.disp.value;
            return true;
        }
    }
    return false;
}

/* From `cmp index, LAST; ja default`. */
static size_t find_limit(const struct instruction *instructions, size_t jump)
{
    size_t at = jump;
    while (at > 1 && jump - at < NEAR_COUNT && instructions[at - 1].kind == INSTRUCTION_PLAIN)
        at--;
    struct decoded branch, check;
    if (at < 2 || !decoder_decode(&instructions[at - 1], &branch) ||
        branch.instruction.mnemonic != ZYDIS_MNEMONIC_JNBE ||
        !decoder_decode(&instructions[at - 2], &check) ||
        check.instruction.mnemonic != ZYDIS_MNEMONIC_CMP ||
        check.operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE || check.operands[1].imm.value.s < 0)
        return SIZE_MAX;
    return check.operands[1].imm.value.u + 1;
}

bool jump_table_find(const struct instruction *instructions, size_t jump, struct jump_table *out)
{
    ZydisDecodedOperandMem entry;
    uint64_t base_vaddr = 0;
    if (!find_entry(instructions, jump, &entry) ||
        (entry.base != ZYDIS_REGISTER_NONE &&
         !find_base(instructions, jump, entry.base, &base_vaddr)))
        return false;
    *out = (struct jump_table){
        .vaddr = base_vaddr + (uint64_t)entry.disp.value,
        .entry_bytes = entry.scale,
        .is_relative = entry.scale == 4 && !instructions[jump].is_32_bit,
        .entry_limit = find_limit(instructions, jump),
    };
    return true;
}

uint64_t jump_table_target(const struct jump_table *table, const uint8_t *entry)
{
    struct cursor in = cursor_over((struct bytes){entry, table->entry_bytes});
    uint64_t value = cursor_uint(&in, table->entry_bytes);
    return table->is_relative ? table->vaddr + (uint64_t)(int64_t)(int32_t)value : value;
}
