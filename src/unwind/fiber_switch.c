#include "unwind/fiber_switch.h"

#include <string.h>

#include "base/cleanup.h"

enum frame {
    FRAME_NONE,    /* The return address is on top. */
    FRAME_SAVING,  /* Boost's frame, whose registers are still live. */
    FRAME_SAVED,   /* Boost's frame, of the fiber that is being entered. */
    FRAME_IN_R8,   /* That frame is gone, and r8 holds the return address. */
    FRAME_IS_ROOT, /* No caller is on this stack. */
};

#define BOOST_SAVE                                                                             \
    "\x48\x8d\x64\x24\xc8\x0f\xae\x1c\x24\xd9\x7c\x24\x04\x4c\x89\x64\x24\x08\x4c\x89\x6c\x24" \
    "\x10\x4c\x89\x74\x24\x18\x4c\x89\x7c\x24\x20\x48\x89\x5c\x24\x28\x48\x89\x6c\x24\x30"     \
    "\x48\x89\xe0\x48\x89\xfc"
#define BOOST_RESTORE                                                                          \
    "\x0f\xae\x14\x24\xd9\x6c\x24\x04\x4c\x8b\x64\x24\x08\x4c\x8b\x6c\x24\x10\x4c\x8b\x74\x24" \
    "\x18\x4c\x8b\x7c\x24\x20\x48\x8b\x5c\x24\x28\x48\x8b\x6c\x24\x30"
#define BOOST_JUMP "\x48\x89\xf2\x48\x89\xc7\x41\xff\xe0"
#define CODE(literal) (literal), sizeof(literal) - 1

/* Each span lasts until the next, and the last to the end of the code. */
static const struct known_switch {
    const char *code;
    size_t size_bytes;
    struct {
        uint8_t offset;
        enum frame frame;
    } spans[4];
    size_t span_count;
} switches[] = {
    /* jump_fcontext() */
    {CODE(BOOST_SAVE "\x4c\x8b\x44\x24\x38" BOOST_RESTORE "\x48\x8d\x64\x24\x40" BOOST_JUMP),
     {{0, FRAME_NONE}, {5, FRAME_SAVING}, {49, FRAME_SAVED}, {97, FRAME_IN_R8}},
     4},
    /* ontop_fcontext() */
    {CODE("\x49\x89\xd0" BOOST_SAVE BOOST_RESTORE "\x48\x8d\x64\x24\x38" BOOST_JUMP),
     {{0, FRAME_NONE}, {8, FRAME_SAVING}, {52, FRAME_SAVED}, {95, FRAME_NONE}},
     4},
    /* Where a fiber of Boost's starts: push rbp; jmp rbx; xor rdi, rdi; call _exit */
    {CODE("\x55\xff\xe3\x48\x31\xff\xe8"), {{0, FRAME_IS_ROOT}}, 1},
    /* swapcontext() and setcontext(), from loading rsp to pushing the return address. That is in a
     * ucontext_t, which no sample copies, so the thread is between two fibers. */
    {CODE("\x48\x8b\xa2\xa0\x00\x00\x00\x48\x8b\x9a\x80\x00\x00\x00\x48\x8b\x6a\x78\x4c\x8b\x62\x48"
          "\x4c\x8b\x6a\x50\x4c\x8b\x72\x58\x4c\x8b\x7a\x60"),
     {{7, FRAME_IS_ROOT}},
     1},
    {CODE("\x48\x8b\x8a\xa8\x00\x00\x00\x51\x48\x8b"), {{0, FRAME_IS_ROOT}, {8, FRAME_NONE}}, 2},
    /* Where a fiber of glibc's ends: mov rsp, rbx; mov rdi, [rsp]; test; je; call setcontext */
    {CODE("\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff\x74\x08\xe8"), {{0, FRAME_IS_ROOT}}, 1},
};

static const struct unwind_row return_in_r8 = {
    .cfa = {.kind = PLACE_REGISTER, .register_number = REGISTER_RSP},
    .registers[REGISTER_RIP] = {.kind = PLACE_REGISTER, .register_number = REGISTER_R8},
};

static const struct unwind_rule rules[] = {
    [FRAME_NONE] = {.kind = RULE_SIMPLE, .cfa_register = REGISTER_RSP, .cfa_offset = 8},
    [FRAME_SAVING] = {.kind = RULE_SIMPLE, .cfa_register = REGISTER_RSP, .cfa_offset = 64},
    [FRAME_SAVED] = {.kind = RULE_SIMPLE,
                     .cfa_register = REGISTER_RSP,
                     .cfa_offset = 64,
                     .saved_words = {2, 3, 7, 6, 5, 4}},
    [FRAME_IN_R8] = {.kind = RULE_GENERAL, .row = &return_in_r8},
    [FRAME_IS_ROOT] = {.kind = RULE_FIBER_ENTRY},
};

static bool starts_at(const struct object_file *object, uint64_t vaddr,
                      const struct known_switch *known)
{
    struct bytes code = object_file_bytes_at(object, vaddr);
    return code.size_bytes >= known->size_bytes &&
           memcmp(code.data, known->code, known->size_bytes) == 0;
}

struct unwind_rule fiber_switch_rule(const struct object_file *object, uint64_t vaddr)
{
    struct bytes here = object_file_bytes_at(object, vaddr);
    for (const struct known_switch *known = switches;
         here.size_bytes && known < switches + COUNT_OF(switches); known++) {
        const char *first = known->code + known->spans[0].offset;
        const char *end = known->code + known->size_bytes;
        for (const char *at = first; (at = memchr(at, here.data[0], (size_t)(end - at))); at++) {
            size_t offset = (size_t)(at - known->code), span = known->span_count - 1;
            if (memcmp(at, here.data, MIN((size_t)(end - at), here.size_bytes)) != 0 ||
                !starts_at(object, vaddr - offset, known))
                continue;
            while (known->spans[span].offset > offset)
                span--;
            return rules[known->spans[span].frame];
        }
    }
    return (struct unwind_rule){.kind = RULE_MISSING};
}
