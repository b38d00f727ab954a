#include "unwind/frame_pointer_32.h"

#include "base/cleanup.h"
#include "base/cursor.h"

enum {
    WORD_BYTES = 4
};

/* Instructions at which ebp is still, or again, the caller's. */
static const struct {
    const char *code;
    unsigned pushed_bytes;
} frameless[] = {
    {"\x8b\xff\x55", 0}, /* mov edi, edi; push ebp */
    {"\x55\x8b\xec", 0}, /* push ebp; mov ebp, esp */
    {"\x55\x89\xe5", 0}, /* The same, as gcc writes it. */
    {"\x8b\xec", WORD_BYTES},
    {"\x89\xe5", WORD_BYTES},
    {"\xc3", 0}, /* ret, where system calls wait too. */
    {"\xc2", 0},
};

static bool read_word(const struct unwind_memory *memory, uint64_t vaddr, uint64_t *out)
{
    struct cursor in = cursor_over(memory->bytes);
    cursor_seek(&in, vaddr - memory->start_vaddr);
    *out = cursor_u32(&in);
    return !in.failed;
}

enum unwind_step frame_pointer_32_step(struct bytes code, const struct unwind_memory *memory,
                                       struct unwind_registers *registers)
{
    uint64_t *values = registers->values, frame_vaddr = values[REGISTER_RBP];
    uint64_t slot_vaddr = 0, caller_frame_vaddr = frame_vaddr, return_vaddr = 0;
    for (size_t i = 0; i < COUNT_OF(frameless) && !slot_vaddr; i++) {
        size_t size_bytes = strlen(frameless[i].code);
        if (code.size_bytes >= size_bytes && memcmp(code.data, frameless[i].code, size_bytes) == 0)
            slot_vaddr = values[REGISTER_RSP] + frameless[i].pushed_bytes;
    }
    if (!slot_vaddr) {
        if (frame_vaddr < values[REGISTER_RSP] || frame_vaddr % WORD_BYTES ||
            !read_word(memory, frame_vaddr, &caller_frame_vaddr))
            return STEP_FAILED;
        slot_vaddr = frame_vaddr + WORD_BYTES;
    }
    if (!read_word(memory, slot_vaddr, &return_vaddr))
        return STEP_FAILED;
    values[REGISTER_RIP] = return_vaddr;
    values[REGISTER_RSP] = slot_vaddr + WORD_BYTES;
    values[REGISTER_RBP] = caller_frame_vaddr;
    registers->rip_slot_vaddr = slot_vaddr;
    return STEP_DONE;
}
