/* decoder.h: Zydis, set up for x86 code in 64- or 32-bit mode. For this layer's own use. */
#pragma once

#include <Zydis/Zydis.h>

#include "isa/instruction.h"

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

ZydisDecoder decoder_for(bool is_32_bit);
/* With all operands, hidden ones too. False if the bytes are no instruction. */
bool decoder_decode(const struct instruction *instruction, struct decoded *out);
/* The whole register that `part` belongs to: rax for al, zmm0 for xmm0. */
ZydisRegister decoder_whole_register(ZydisRegister part);
