/* decoder.c: see decoder.h. */
#include "isa/decoder.h"

ZydisDecoder decoder_for(bool is_32_bit)
{
    ZydisDecoder decoder;
    if (is_32_bit)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
    else
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return decoder;
}

bool decoder_decode(const struct instruction *instruction, struct decoded *out)
{
    ZydisDecoder decoder = decoder_for(instruction->is_32_bit);
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(
        &decoder, instruction->bytes, instruction->length_bytes, &out->instruction, out->operands));
}

ZydisRegister decoder_whole_register(ZydisRegister part)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    return whole == ZYDIS_REGISTER_NONE ? part : whole;
}
