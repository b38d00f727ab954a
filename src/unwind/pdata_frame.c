#include "unwind/pdata_frame.h"

#include "base/cursor.h"

enum operation {
    PUSH_REGISTER,
    ALLOCATE_LARGE,
    ALLOCATE_SMALL,
    SET_FRAME_POINTER,
    SAVE_REGISTER,
    SAVE_REGISTER_FAR,
    DESCRIBE_EPILOGUE,
    SAVE_VECTOR = 8,
    SAVE_VECTOR_FAR,
    PUSH_MACHINE_FRAME,
};

enum {
    NEWEST_VERSION = 2,
    FLAG_CHAINED = 4,
    CHAIN_LIMIT = 32,
    SLOT_BYTES = 2,
    FRAME_OFFSET_SCALE = 16,
    /* An interrupt pushes ss, rsp, the flags, cs and rip. */
    MACHINE_FRAME_RSP_AT = 24,
};

static const uint8_t registers_by_number[] = {
    REGISTER_RAX, REGISTER_RCX, REGISTER_RDX, REGISTER_RBX, REGISTER_RSP, REGISTER_RBP,
    REGISTER_RSI, REGISTER_RDI, REGISTER_R8,  REGISTER_R9,  REGISTER_R10, REGISTER_R11,
    REGISTER_R12, REGISTER_R13, REGISTER_R14, REGISTER_R15,
};

struct unwind_info {
    struct cursor codes;
    uint8_t frame_number, frame_offset_bytes;
    bool is_sound, is_chained;
    struct pe_function parent;
};

static struct pe_function read_entry(struct cursor *in)
{
    struct pe_function entry = {.start_rva = cursor_u32(in)};
    entry.end_rva = cursor_u32(in);
    entry.unwind_rva = cursor_u32(in);
    return entry;
}

static struct unwind_info read_info(const struct object_file *object, uint32_t unwind_rva)
{
    struct cursor in = cursor_over(pe_bytes_at(object, unwind_rva & ~UINT32_C(1)));
    struct unwind_info info = {.is_chained = true};
    unsigned version = 1;
    /* An odd address leads straight to another entry. */
    if (unwind_rva % 2 == 0) {
        uint8_t first = cursor_u8(&in);
        version = first & 7;
        info.is_chained = first >> 3 & FLAG_CHAINED;
        cursor_u8(&in); /* The prologue's size. Each code says where it applies. */
        uint8_t slot_count = cursor_u8(&in);
        uint8_t frame = cursor_u8(&in);
        info.frame_number = frame & 0xf;
        info.frame_offset_bytes = (uint8_t)((frame >> 4) * FRAME_OFFSET_SCALE);
        info.codes = cursor_over(cursor_bytes(&in, (uint64_t)slot_count * SLOT_BYTES));
        cursor_bytes(&in, info.is_chained && slot_count % 2 ? SLOT_BYTES : 0);
    }
    if (info.is_chained)
        info.parent = read_entry(&in);
    info.is_sound = !in.failed && version >= 1 && version <= NEWEST_VERSION;
    return info;
}

bool pdata_frame_find(const struct pe_image *pe, uint32_t rva, struct pe_function *out)
{
    size_t count = pe_functions_up_to(pe, rva);
    *out = pe_function(pe, count - 1);
    /* LLVM puts a chained entry inside the range of its parent, which goes on after it. */
    for (size_t back = 2; rva >= out->end_rva && back <= MIN(count, CHAIN_LIMIT); back++)
        *out = pe_function(pe, count - back);
    return rva >= out->start_rva && rva < out->end_rva;
}

struct pe_function pdata_frame_primary(const struct object_file *object, struct pe_function entry)
{
    for (int depth = 0; depth < CHAIN_LIMIT; depth++) {
        struct unwind_info info = read_info(object, entry.unwind_rva);
        if (!info.is_sound || !info.is_chained)
            break;
        entry = info.parent;
    }
    return entry;
}

static void save(struct pdata_frame *frame, unsigned number, int64_t position)
{
    frame->saved_positions[registers_by_number[number]] = position;
    frame->saved_mask |= 1U << registers_by_number[number];
}

void pdata_frame_pop(struct pdata_frame *frame, unsigned number)
{
    save(frame, number, frame->return_position);
    frame->return_position += UNWIND_WORD_BYTES;
}

struct code {
    uint8_t end_offset_bytes; /* Of its instruction, in the function. */
    uint8_t operation, detail;
    uint32_t operand_bytes;
};

static struct code read_code(struct cursor *in)
{
    struct code code = {.end_offset_bytes = cursor_u8(in)};
    uint8_t second = cursor_u8(in);
    code.operation = second & 0xf;
    code.detail = second >> 4;
    if (code.operation == ALLOCATE_SMALL)
        code.operand_bytes = (code.detail + 1U) * UNWIND_WORD_BYTES;
    else if (code.operation == SAVE_REGISTER_FAR || code.operation == SAVE_VECTOR_FAR ||
             (code.operation == ALLOCATE_LARGE && code.detail))
        code.operand_bytes = cursor_u32(in);
    else if (code.operation == SAVE_REGISTER || code.operation == SAVE_VECTOR ||
             code.operation == ALLOCATE_LARGE)
        code.operand_bytes = cursor_u16(in) * (uint32_t)UNWIND_WORD_BYTES;
    return code;
}

/* Saves count from the stack pointer as it was when the frame pointer was set, or else at the end.
 */
static int64_t base_of_saves(struct unwind_info info, uint32_t run_bytes, int64_t end_position)
{
    for (int64_t position = end_position; cursor_left(&info.codes);) {
        struct code code = read_code(&info.codes);
        if (code.end_offset_bytes > run_bytes)
            continue;
        if (code.operation == SET_FRAME_POINTER)
            return position;
        if (code.operation == PUSH_REGISTER)
            position += UNWIND_WORD_BYTES;
        else if (code.operation == ALLOCATE_SMALL || code.operation == ALLOCATE_LARGE)
            position += code.operand_bytes;
    }
    return end_position;
}

/* The codes are in the opposite order of their instructions. */
static bool undo_codes(struct unwind_info info, uint32_t run_bytes, struct pdata_frame *frame)
{
    int64_t base = base_of_saves(info, run_bytes, frame->return_position);
    while (cursor_left(&info.codes)) {
        struct code code = read_code(&info.codes);
        if (code.end_offset_bytes > run_bytes)
            continue;
        switch (code.operation) {
        case PUSH_REGISTER:
            pdata_frame_pop(frame, code.detail);
            break;
        case ALLOCATE_LARGE:
        case ALLOCATE_SMALL:
            frame->return_position += code.operand_bytes;
            break;
        case SET_FRAME_POINTER:
            frame->has_frame_pointer = true;
            frame->frame_register = registers_by_number[info.frame_number];
            frame->frame_pointer_position = frame->return_position + info.frame_offset_bytes;
            break;
        case SAVE_REGISTER:
        case SAVE_REGISTER_FAR:
            save(frame, code.detail, base + code.operand_bytes);
            break;
        case PUSH_MACHINE_FRAME:
            frame->return_position += code.detail ? UNWIND_WORD_BYTES : 0; /* An error code. */
            frame->is_interrupted = true;
            break;
        case DESCRIBE_EPILOGUE:
        case SAVE_VECTOR:
        case SAVE_VECTOR_FAR:
            break;
        default:
            return false;
        }
    }
    return !info.codes.failed;
}

bool pdata_frame_of_prologue(const struct object_file *object, struct pe_function entry,
                             uint32_t rva, struct pdata_frame *out)
{
    *out = (struct pdata_frame){0};
    uint32_t run_bytes = rva - entry.start_rva;
    for (int depth = 0; depth < CHAIN_LIMIT; depth++) {
        struct unwind_info info = read_info(object, entry.unwind_rva);
        if (!info.is_sound || !undo_codes(info, run_bytes, out))
            return false;
        if (!info.is_chained)
            return true;
        entry = info.parent;
        run_bytes = UINT32_MAX;
    }
    return false;
}

struct unwind_row pdata_frame_row(const struct pdata_frame *frame)
{
    int64_t cfa_position = frame->return_position + UNWIND_WORD_BYTES;
    struct unwind_row row = {
        .cfa = {.kind = PLACE_REGISTER,
                .register_number = frame->has_frame_pointer ? frame->frame_register : REGISTER_RSP,
                .offset = cfa_position - frame->frame_pointer_position},
        .registers[REGISTER_RIP] = {.kind = PLACE_AT_OFFSET, .offset = -UNWIND_WORD_BYTES},
    };
    for (unsigned i = 0; i < REGISTER_RIP; i++) {
        if (frame->saved_mask >> i & 1)
            row.registers[i] = (struct unwind_place){
                .kind = PLACE_AT_OFFSET, .offset = frame->saved_positions[i] - cfa_position};
    }
    if (frame->is_interrupted)
        row.registers[REGISTER_RSP] = (struct unwind_place){
            .kind = PLACE_AT_OFFSET, .offset = MACHINE_FRAME_RSP_AT - UNWIND_WORD_BYTES};
    return row;
}
