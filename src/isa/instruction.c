/* instruction.c: see instruction.h. */
#include "isa/instruction.h"

#include "isa/common_forms.h"
#include "isa/decoder.h"

static enum instruction_kind kind_of(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
        return INSTRUCTION_PADDING;
    case ZYDIS_MNEMONIC_CALL:
        return INSTRUCTION_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return INSTRUCTION_JUMP;
    case ZYDIS_MNEMONIC_RET:
        return INSTRUCTION_RETURN;
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return INSTRUCTION_TRAP;
    default:
        return decoded->raw.imm[0].is_relative ? INSTRUCTION_BRANCH : INSTRUCTION_PLAIN;
    }
}

static void find_target(const ZydisDecodedInstruction *decoded, struct instruction *instruction)
{
    uint64_t next_vaddr = instruction->vaddr + instruction->length_bytes;
    instruction->is_indirect = !decoded->raw.imm[0].is_relative;
    /* This ModRM is a bare displacement: from the next instruction in 64-bit mode, else from 0. */
    bool has_fixed_slot = decoded->raw.modrm.mod == 0 && decoded->raw.modrm.rm == 5;
    if (!instruction->is_indirect)
        instruction->target_vaddr = next_vaddr + decoded->raw.imm[0].value.u;
    else if (has_fixed_slot)
        instruction->target_vaddr =
            (instruction->is_32_bit ? 0 : next_vaddr) + (uint64_t)decoded->raw.disp.value;
    if (instruction->is_32_bit)
        instruction->target_vaddr &= UINT32_MAX;
}

static void decode_any(const ZydisDecoder *decoder, struct instruction *instruction,
                       size_t left_bytes)
{
    ZydisDecodedInstruction decoded;
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeInstruction(decoder, NULL, instruction->bytes, left_bytes, &decoded)))
        return;
    instruction->length_bytes = decoded.length;
    instruction->kind = kind_of(&decoded);
    if (instruction_transfers_control(instruction))
        find_target(&decoded, instruction);
}

void instruction_decode_all(struct bytes code, uint64_t vaddr, bool is_32_bit,
                            struct instruction_list *out)
{
    ZydisDecoder decoder = decoder_for(is_32_bit);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, true);
    for (size_t at = 0; at < code.size_bytes;) {
        struct instruction instruction = {
            .bytes = code.data + at,
            .vaddr = vaddr + at,
            .length_bytes = 1,
            .kind = INSTRUCTION_INVALID,
            .is_32_bit = is_32_bit,
        };
        if (!common_forms_decode(&instruction, code.size_bytes - at))
            decode_any(&decoder, &instruction, code.size_bytes - at);
        VEC_PUSH(out, instruction);
        at += instruction.length_bytes;
    }
}
