/* common_forms.c: see common_forms.h. */
#include "isa/common_forms.h"

#include <string.h>

enum {
    LONGEST_BYTES = 12, /* REX, opcode, ModRM, SIB, displacement and immediate. */
    REX_W = 8,
    ESCAPE = 0x0f,
    ESCAPED = 0x100, /* Added to the opcode that follows ESCAPE. */
};

enum layout {
    UNCOMMON,
    BARE,
    BARE_UNLESS_WIDE, /* REX.W makes the immediate longer. */
    MODRM,
    MODRM_OF_MEMORY,
    MODRM_WITHOUT_REGISTER, /* Another value in that field makes it another instruction. */
    RELATIVE,
};

struct form {
    uint8_t layout, immediate_bytes, kind;
};

static const struct form forms[2 * ESCAPED] = {
    [0x00 ... 0x03] = {.layout = MODRM}, /* add */
    [0x08 ... 0x0b] = {.layout = MODRM}, /* or */
    [0x20 ... 0x23] = {.layout = MODRM}, /* and */
    [0x28 ... 0x2b] = {.layout = MODRM}, /* sub */
    [0x30 ... 0x33] = {.layout = MODRM}, /* xor */
    [0x38 ... 0x3b] = {.layout = MODRM}, /* cmp */
    [0x3c] = {.layout = BARE, .immediate_bytes = 1},
    [0x3d] = {.layout = BARE, .immediate_bytes = 4},
    [0x50 ... 0x5f] = {.layout = BARE}, /* push, pop */
    [0x63] = {.layout = MODRM},         /* movsxd */
    [0x70 ... 0x7f] = {RELATIVE, 1, INSTRUCTION_BRANCH},
    [0x80] = {.layout = MODRM, .immediate_bytes = 1}, /* Arithmetic with a constant. */
    [0x81] = {.layout = MODRM, .immediate_bytes = 4},
    [0x83] = {.layout = MODRM, .immediate_bytes = 1},
    [0x84 ... 0x8b] = {.layout = MODRM},                                  /* test, xchg, mov */
    [0x8d] = {.layout = MODRM_OF_MEMORY},                                 /* lea */
    [0xa8] = {.layout = BARE, .immediate_bytes = 1},                      /* test */
    [0xb8 ... 0xbf] = {.layout = BARE_UNLESS_WIDE, .immediate_bytes = 4}, /* mov */
    [0xc1] = {.layout = MODRM, .immediate_bytes = 1},                     /* Shifts. */
    [0xc3] = {BARE, 0, INSTRUCTION_RETURN},
    [0xc6] = {.layout = MODRM_WITHOUT_REGISTER, .immediate_bytes = 1}, /* mov */
    [0xc7] = {.layout = MODRM_WITHOUT_REGISTER, .immediate_bytes = 4},
    [0xe8] = {RELATIVE, 4, INSTRUCTION_CALL},
    [0xe9] = {RELATIVE, 4, INSTRUCTION_JUMP},
    [0xeb] = {RELATIVE, 1, INSTRUCTION_JUMP},
    [0xf6] = {.layout = MODRM_WITHOUT_REGISTER, .immediate_bytes = 1}, /* test */
    [ESCAPED + 0x10 ... ESCAPED + 0x11] = {.layout = MODRM},           /* movups */
    [ESCAPED + 0x28 ... ESCAPED + 0x29] = {.layout = MODRM},           /* movaps */
    [ESCAPED + 0x40 ... ESCAPED + 0x4f] = {.layout = MODRM},           /* cmov */
    [ESCAPED + 0x57] = {.layout = MODRM},                              /* xorps */
    [ESCAPED + 0x80 ... ESCAPED + 0x8f] = {RELATIVE, 4, INSTRUCTION_BRANCH},
    [ESCAPED + 0x90 ... ESCAPED + 0x9f] = {.layout = MODRM}, /* set */
    [ESCAPED + 0xb6 ... ESCAPED + 0xb7] = {.layout = MODRM}, /* movzx */
    [ESCAPED + 0xbe ... ESCAPED + 0xbf] = {.layout = MODRM}, /* movsx */
};

/* Of a ModRM byte with the SIB byte and the displacement that it calls for. */
static size_t operand_bytes(const uint8_t *modrm)
{
    unsigned mode = modrm[0] >> 6;
    if (mode == 3)
        return 1;
    bool has_sib = (modrm[0] & 7) == 4;
    bool lacks_base = mode == 0 && (modrm[has_sib] & 7) == 5;
    return 1 + has_sib + (mode == 2 || lacks_base ? 4 : mode);
}

static bool fits(enum layout layout, uint8_t rex, uint8_t modrm)
{
    return layout != UNCOMMON && !(layout == BARE_UNLESS_WIDE && (rex & REX_W)) &&
           !(layout == MODRM_OF_MEMORY && modrm >> 6 == 3) &&
           !(layout == MODRM_WITHOUT_REGISTER && (modrm >> 3 & 7));
}

static int32_t distance_at(const uint8_t *at, size_t size_bytes)
{
    int32_t distance;
    memcpy(&distance, at, sizeof distance);
    return size_bytes == 1 ? (int8_t)*at : distance;
}

bool common_forms_decode(struct instruction *instruction, size_t left_bytes)
{
    if (instruction->is_32_bit || left_bytes < LONGEST_BYTES)
        return false;
    const uint8_t *at = instruction->bytes;
    uint8_t rex = (*at & 0xf0) == 0x40 ? *at++ : 0;
    unsigned opcode = *at++;
    if (opcode == ESCAPE)
        opcode = ESCAPED + *at++;
    struct form form = forms[opcode];
    if (!fits(form.layout, rex, *at))
        return false;
    if (form.layout >= MODRM && form.layout <= MODRM_WITHOUT_REGISTER)
        at += operand_bytes(at);
    instruction->length_bytes = (uint8_t)(at - instruction->bytes + form.immediate_bytes);
    instruction->kind = form.kind;
    if (form.layout == RELATIVE)
        instruction->target_vaddr = instruction->vaddr + instruction->length_bytes +
                                    (uint64_t)distance_at(at, form.immediate_bytes);
    return true;
}
