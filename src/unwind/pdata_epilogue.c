/* pdata_epilogue.c: unwind codes describe no epilogue, but Windows allows so few forms of one that
 * its bytes can be read. Until the stack pointer has moved, the prologue's codes still hold, so
 * only the pops and the way out matter. */
#include "base/cursor.h"
#include "unwind/pdata_frame.h"

enum {
    INSTRUCTION_LIMIT = 24,
    REX = 0x40,
    REX_B = 1,
    REX_W = 8,
    OPCODE_POP = 0x58,
    OPCODE_RETURN_AND_DROP = 0xc2,
    OPCODE_RETURN = 0xc3,
    OPCODE_VEX = 0xc5,
    OPCODE_JUMP = 0xe9,
    OPCODE_SHORT_JUMP = 0xeb,
    OPCODE_BND = 0xf2,
    OPCODE_REPEAT = 0xf3,
    OPCODE_INDIRECT = 0xff,
    INDIRECT_JUMP = 4,
    JUMP_THROUGH_ADDRESS = 0x25,
    VZEROUPPER_REST = 0x77f8,
};

struct step {
    enum {
        OTHER,
        POP,
        HARMLESS,
        JUMP,
        INDIRECT,
        LEAVE,
    } kind;
    unsigned number;
    uint32_t next_rva;
};

static struct step decode(const struct object_file *object, uint32_t rva)
{
    struct cursor in = cursor_over(pe_bytes_at(object, rva));
    uint8_t opcode = cursor_u8(&in), rex = 0;
    if (opcode == OPCODE_BND || opcode == OPCODE_REPEAT)
        opcode = cursor_u8(&in);
    if ((opcode & 0xf0) == REX) {
        rex = opcode;
        opcode = cursor_u8(&in);
    }
    struct step step = {OTHER, (opcode & 7) | (rex & REX_B ? 8 : 0), rva};
    if ((opcode & 0xf8) == OPCODE_POP) {
        step.kind = POP;
    } else if (opcode == OPCODE_RETURN || opcode == OPCODE_RETURN_AND_DROP) {
        step.kind = LEAVE;
    } else if (opcode == OPCODE_JUMP || opcode == OPCODE_SHORT_JUMP) {
        step.kind = JUMP;
        step.next_rva += opcode == OPCODE_JUMP ? cursor_u32(&in) : (uint32_t)(int8_t)cursor_u8(&in);
    } else if (opcode == OPCODE_VEX && cursor_u16(&in) == VZEROUPPER_REST) {
        step.kind = HARMLESS;
    } else if (opcode == OPCODE_INDIRECT) {
        /* Compilers mark a tail call with REX.W, which a jump through a table lacks. */
        uint8_t modrm = cursor_u8(&in);
        if ((modrm >> 3 & 7) == INDIRECT_JUMP)
            step.kind = (rex & REX_W) || modrm == JUMP_THROUGH_ADDRESS ? LEAVE : INDIRECT;
    }
    step.next_rva += (uint32_t)in.pos_bytes;
    return in.failed ? (struct step){OTHER} : step;
}

/* A jump to such code is a tail call. One to a function's cold part is not. */
static bool has_no_frame(const struct object_file *object, uint32_t rva)
{
    struct pe_function entry;
    struct pdata_frame frame;
    return !pdata_frame_find(object_file_pe(object), rva, &entry) ||
           (pdata_frame_of_prologue(object, entry, rva, &frame) && !frame.return_position);
}

bool pdata_frame_of_epilogue(const struct object_file *object, uint32_t rva,
                             struct pdata_frame *out)
{
    *out = (struct pdata_frame){0};
    for (int i = 0; i < INSTRUCTION_LIMIT; i++) {
        struct step step = decode(object, rva);
        if (step.kind == OTHER || step.kind == LEAVE)
            return step.kind == LEAVE;
        if (step.kind == INDIRECT)
            return out->return_position > 0;
        if (step.kind == JUMP && has_no_frame(object, step.next_rva))
            return true;
        if (step.kind == POP)
            pdata_frame_pop(out, step.number);
        rva = step.next_rva;
    }
    return false;
}
