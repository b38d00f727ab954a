#include "object/pe_stubs.h"

#include "base/cursor.h"

enum {
    OPCODE_JUMP = 0xe9,
    JUMP_BYTES = 5,
    OPCODE_JUMP_THROUGH = 0x25ff,
    IMPORTED_FILE_BYTES = 20,
    IMPORTED_FILE_SLOTS_AT = 16,
    IMPORT_LIMIT = 1 << 16, /* Of files, and of functions from each. */
    HINT_BYTES = 2,
};

/* The table starts the code, after a blank entry. */
struct pe_stubs pe_stubs_open(const struct object_file *object)
{
    const struct object_section *text = object_file_section(object, ".text");
    struct cursor in = cursor_over(text ? text->stored : (struct bytes){0});
    struct pe_stubs stubs = {.object = object};
    if (!text || cursor_uint(&in, JUMP_BYTES) != 0xcccccccccc)
        return stubs;
    stubs.jumps_start_vaddr = stubs.jumps_end_vaddr = text->vaddr + JUMP_BYTES;
    while ((uint8_t)cursor_uint(&in, JUMP_BYTES) == OPCODE_JUMP)
        stubs.jumps_end_vaddr += JUMP_BYTES;
    return stubs;
}

struct pe_stub pe_stubs_jump_at(const struct pe_stubs *stubs, uint64_t vaddr)
{
    if (vaddr < stubs->jumps_start_vaddr || vaddr >= stubs->jumps_end_vaddr)
        return (struct pe_stub){0};
    vaddr -= (vaddr - stubs->jumps_start_vaddr) % JUMP_BYTES;
    struct cursor in = cursor_over(object_file_bytes_at(stubs->object, vaddr + 1));
    uint64_t end_vaddr = vaddr + JUMP_BYTES;
    return (struct pe_stub){.start_vaddr = vaddr,
                            .end_vaddr = end_vaddr,
                            .target_vaddr = end_vaddr + (uint64_t)(int32_t)cursor_u32(&in)};
}

static size_t slot_bytes(const struct object_file *object)
{
    return object_file_is_32_bit(object) ? 4 : 8;
}

/* The list of names of the file whose slots start last before this one, and its place in that. */
static struct cursor find_names(const struct object_file *object, uint32_t slot_rva,
                                uint32_t *offset_bytes_out)
{
    uint32_t files_rva = object_file_pe(object)->imports.rva, names_rva = 0, first_rva = 0;
    struct cursor files =
        cursor_over(files_rva ? pe_bytes_at(object, files_rva) : (struct bytes){0});
    for (int i = 0; i < IMPORT_LIMIT; i++) {
        struct cursor file = cursor_over(cursor_bytes(&files, IMPORTED_FILE_BYTES));
        uint32_t own_names_rva = cursor_u32(&file);
        cursor_seek(&file, IMPORTED_FILE_SLOTS_AT);
        uint32_t slots_rva = cursor_u32(&file);
        if (!slots_rva)
            break;
        if (slots_rva <= slot_rva && slots_rva > first_rva) {
            first_rva = slots_rva;
            names_rva = own_names_rva ? own_names_rva : slots_rva;
        }
    }
    *offset_bytes_out = slot_rva - first_rva;
    return cursor_over(names_rva ? pe_bytes_at(object, names_rva) : (struct bytes){0});
}

/* NULL if it is no slot, or its function is imported by number. */
static const char *slot_symbol(const struct object_file *object, uint64_t vaddr)
{
    uint64_t rva = vaddr - object_file_pe(object)->base_vaddr, name_rva = 0;
    size_t width_bytes = slot_bytes(object);
    if (rva > UINT32_MAX || rva % width_bytes)
        return NULL;
    uint32_t offset_bytes = 0;
    struct cursor names = find_names(object, (uint32_t)rva, &offset_bytes);
    if (offset_bytes / width_bytes >= IMPORT_LIMIT)
        return NULL;
    do
        name_rva = cursor_uint(&names, width_bytes);
    while (name_rva && names.pos_bytes <= offset_bytes);
    if (!name_rva || name_rva > INT32_MAX)
        return NULL;
    struct cursor text = cursor_over(pe_bytes_at(object, (uint32_t)name_rva + HINT_BYTES));
    const char *symbol = cursor_string(&text);
    return *symbol ? symbol : NULL;
}

struct pe_stub pe_stubs_import_at(const struct pe_stubs *stubs, uint64_t vaddr)
{
    const struct object_file *object = stubs->object;
    struct pe_stub stub = {.start_vaddr = vaddr, .symbol = slot_symbol(object, vaddr)};
    struct cursor in = cursor_over(object_file_bytes_at(object, vaddr));
    if (stub.symbol) {
        stub.is_slot = true;
        stub.end_vaddr = vaddr + slot_bytes(object);
    } else if (cursor_u16(&in) == OPCODE_JUMP_THROUGH) {
        uint32_t operand = cursor_u32(&in);
        stub.end_vaddr = vaddr + in.pos_bytes;
        stub.symbol = slot_symbol(object, object_file_is_32_bit(object)
                                              ? operand
                                              : stub.end_vaddr + (uint64_t)(int32_t)operand);
    }
    return stub.symbol ? stub : (struct pe_stub){0};
}
