#include "unwind/known_code.h"

#include "base/cursor.h"
#include "unwind/fiber_switch.h"

enum {
    /* The dynamic loader's entry code, which has no unwind entry, is shorter than this. */
    ENTRY_CODE_BYTES = 96,
    PLT_SLOT_BYTES = 16,
    DIRECT_CALL_BYTES = 5,
    LONGEST_INDIRECT_CALL_BYTES = 7,
    OPCODE_DIRECT_CALL = 0xe8,
    OPCODE_INDIRECT = 0xff,
};

#define CODE(literal) ((struct bytes){(const uint8_t *)(literal), sizeof(literal) - 1})
#define ENDBR64 "\xf3\x0f\x1e\xfa"

static bool has_code(const struct object_file *object, uint64_t vaddr, struct bytes wanted)
{
    struct bytes code = object_file_bytes_at(object, vaddr);
    return code.size_bytes >= wanted.size_bytes &&
           memcmp(code.data, wanted.data, wanted.size_bytes) == 0;
}

/* The kernel's signal frame starts with a ucontext_t, whose registers come after 5 words. */
#define IN_UCONTEXT(index)                                                            \
    {                                                                                 \
        .kind = PLACE_AT_OFFSET, .offset = (5 + (index)) * (int64_t)UNWIND_WORD_BYTES \
    }
static const struct unwind_row signal_row = {
    .cfa = {.kind = PLACE_REGISTER, .register_number = REGISTER_RSP},
    .registers = {[REGISTER_R8] = IN_UCONTEXT(0),
                  [REGISTER_R9] = IN_UCONTEXT(1),
                  [REGISTER_R10] = IN_UCONTEXT(2),
                  [REGISTER_R11] = IN_UCONTEXT(3),
                  [REGISTER_R12] = IN_UCONTEXT(4),
                  [REGISTER_R13] = IN_UCONTEXT(5),
                  [REGISTER_R14] = IN_UCONTEXT(6),
                  [REGISTER_R15] = IN_UCONTEXT(7),
                  [REGISTER_RDI] = IN_UCONTEXT(8),
                  [REGISTER_RSI] = IN_UCONTEXT(9),
                  [REGISTER_RBP] = IN_UCONTEXT(10),
                  [REGISTER_RBX] = IN_UCONTEXT(11),
                  [REGISTER_RDX] = IN_UCONTEXT(12),
                  [REGISTER_RAX] = IN_UCONTEXT(13),
                  [REGISTER_RCX] = IN_UCONTEXT(14),
                  [REGISTER_RSP] = IN_UCONTEXT(15),
                  [REGISTER_RIP] = IN_UCONTEXT(16)},
};

static bool is_fiber_exit(const struct object_file *object, uint64_t vaddr)
{
    if (has_code(object, vaddr, CODE(ENDBR64)))
        vaddr += CODE(ENDBR64).size_bytes;
    /* makecontext() of glibc: mov rsp, rbx; mov rdi, [rsp] */
    if (has_code(object, vaddr, CODE("\x48\x89\xdc\x48\x8b\x3c\x24")))
        return true;
    /* The same code, at the end of its call of setcontext(). */
    if (has_code(object, vaddr - 17, CODE("\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff\x74\x08\xe8")))
        return true;
    /* Where a fiber of Boost's that has not run yet is entered: push rbp; jmp rbx; xor rdi, rdi */
    if (has_code(object, vaddr, CODE("\x55\xff\xe3\x48\x31\xff")))
        return true;
    /* make_fcontext() of Boost: xor rdi, rdi; call _exit; hlt */
    if (has_code(object, vaddr, CODE("\x48\x31\xff\xe8")) &&
        has_code(object, vaddr + 3 + DIRECT_CALL_BYTES, CODE("\xf4")))
        return true;
    /* A goroutine returns to the second byte of: nop; call goexit1; nop */
    uint64_t unused = 0;
    return has_code(object, vaddr - 1, CODE("\x90\xe8")) &&
           has_code(object, vaddr + DIRECT_CALL_BYTES, CODE("\x90")) &&
           !known_code_follows_call(object, vaddr, &unused);
}

struct unwind_rule known_code_trampoline(const struct object_file *object, uint64_t vaddr,
                                         bool is_return)
{
    /* mov rax, SYS_rt_sigreturn; syscall */
    if (has_code(object, vaddr, CODE("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05")))
        return unwind_rule_from_row(&signal_row, true);
    if (!is_return)
        return fiber_switch_rule(object, vaddr);
    return (struct unwind_rule){.kind =
                                    is_fiber_exit(object, vaddr) ? RULE_FIBER_ENTRY : RULE_MISSING};
}

/* A slot jumps away at once. Only before its first use does it push a word and go on to the slot
 * at the table's start, which pushes another. */
static struct unwind_rule plt_rule(const struct object_section *section, uint64_t vaddr)
{
    uint64_t offset = vaddr - section->vaddr;
    struct cursor code = cursor_over(section->stored);
    cursor_seek(&code, offset);
    uint8_t opcode = cursor_u8(&code);
    bool is_direct_jump = opcode == 0xe9 || (opcode == 0xf2 && cursor_u8(&code) == 0xe9);

    struct unwind_rule rule = unwind_rule_no_frame;
    if (strcmp(section->name, ".plt") == 0 && offset < PLT_SLOT_BYTES)
        rule.cfa_offset += offset == 0 ? UNWIND_WORD_BYTES : 2 * UNWIND_WORD_BYTES;
    else if (is_direct_jump)
        rule.cfa_offset += UNWIND_WORD_BYTES;
    return rule;
}

/* _init and _fini move the stack pointer by a word, from their first instruction to their last. */
static struct unwind_rule init_rule(const struct object_file *object,
                                    const struct object_section *section, uint64_t vaddr)
{
    struct bytes prologue = CODE("\x48\x83\xec\x08");
    uint64_t start_vaddr = section->vaddr;
    if (has_code(object, start_vaddr, CODE(ENDBR64)))
        start_vaddr += CODE(ENDBR64).size_bytes;
    if (!has_code(object, start_vaddr, prologue))
        return (struct unwind_rule){.kind = RULE_MISSING};
    struct unwind_rule rule = unwind_rule_no_frame;
    if (vaddr > start_vaddr && vaddr + 1 < section->vaddr + section->size_bytes)
        rule.cfa_offset += UNWIND_WORD_BYTES;
    return rule;
}

/* gcc's crtbegin.o puts four functions into every module, and all run in every process. Only
 * __do_global_dtors_aux, the third, has a frame. */
static struct unwind_rule crtbegin_rule(const struct object_file *object, uint64_t vaddr)
{
    enum {
        ALIGNMENT_BYTES = 16,
        /* All from the start of that one. */
        BYTES_BEFORE = 0x70,
        BYTES_FROM = 0x49,
        TEST_OFFSET = 11,
        PUSH_OFFSET = 13,
        POP_OFFSET = 0x33,
    };
    for (uint64_t start_vaddr = vaddr - vaddr % ALIGNMENT_BYTES + BYTES_BEFORE;
         start_vaddr >= BYTES_BEFORE && start_vaddr + BYTES_FROM > vaddr;
         start_vaddr -= ALIGNMENT_BYTES) {
        /* endbr64; cmpb $0, completed(%rip); jne; push rbp; cmpq $0, __cxa_finalize(%rip) */
        if (!has_code(object, start_vaddr, CODE(ENDBR64 "\x80\x3d")) ||
            !has_code(object, start_vaddr + TEST_OFFSET, CODE("\x75\x2b\x55\x48\x83\x3d")))
            continue;
        bool has_pushed = vaddr > start_vaddr + PUSH_OFFSET && vaddr <= start_vaddr + POP_OFFSET;
        return has_pushed ? unwind_rule_pushed_rbp : unwind_rule_no_frame;
    }
    return (struct unwind_rule){.kind = RULE_MISSING};
}

struct unwind_rule known_code_without_entry(const struct object_file *object, uint64_t vaddr)
{
    static const char *const plt_names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    for (size_t i = 0; i < COUNT_OF(plt_names); i++) {
        const struct object_section *section = object_file_section(object, plt_names[i]);
        if (section && vaddr - section->vaddr < section->size_bytes)
            return plt_rule(section, vaddr);
    }
    static const char *const init_names[] = {".init", ".fini"};
    for (size_t i = 0; i < COUNT_OF(init_names); i++) {
        const struct object_section *section = object_file_section(object, init_names[i]);
        if (section && vaddr - section->vaddr < section->size_bytes)
            return init_rule(object, section, vaddr);
    }
    /* Linkers give a library an entry point too, where it has only its start-up helpers. Code that
     * starts a process first clears the frame pointer or hands on the stack pointer. */
    uint64_t entry_vaddr = object_file_entry_vaddr(object), first_vaddr = entry_vaddr;
    if (has_code(object, first_vaddr, CODE(ENDBR64)))
        first_vaddr += CODE(ENDBR64).size_bytes;
    bool starts_process = has_code(object, first_vaddr, CODE("\x48\x89\xe7")) ||
                          has_code(object, first_vaddr, CODE("\x31\xed")) ||
                          has_code(object, first_vaddr, CODE("\x48\x31\xed"));
    bool is_entry = starts_process && vaddr - entry_vaddr < ENTRY_CODE_BYTES;
    struct unwind_rule helper = crtbegin_rule(object, vaddr);
    bool is_helper = helper.kind != RULE_MISSING; /* They follow the entry code closely. */
    return is_entry && !is_helper ? (struct unwind_rule){.kind = RULE_THREAD_ENTRY} : helper;
}

bool known_code_follows_system_call(const struct object_file *object, uint64_t vaddr)
{
    struct bytes instruction = CODE("\x0f\x05");
    return has_code(object, vaddr - instruction.size_bytes, instruction);
}

/* The length of `ff /2`, from its ModRM and SIB bytes; 0 for any other instruction. */
static size_t indirect_call_bytes(struct cursor code)
{
    uint8_t opcode = cursor_u8(&code);
    uint8_t modrm = cursor_u8(&code);
    unsigned mode = modrm >> 6, base = modrm & 7;
    if (opcode != OPCODE_INDIRECT || (modrm >> 3 & 7) != 2)
        return 0;
    if (mode != 3 && base == 4)
        base = cursor_u8(&code) & 7;
    bool is_far = mode == 2 || (mode == 0 && base == 5);
    return code.pos_bytes + (is_far ? 4 : mode == 1);
}

bool known_code_follows_call(const struct object_file *object, uint64_t vaddr,
                             uint64_t *target_vaddr_out)
{
    struct cursor code = cursor_over(object_file_bytes_at(object, vaddr - DIRECT_CALL_BYTES));
    if (cursor_u8(&code) == OPCODE_DIRECT_CALL) {
        *target_vaddr_out = vaddr + (uint64_t)(int32_t)cursor_u32(&code);
        if (object_file_bytes_at(object, *target_vaddr_out).data)
            return true;
    }
    *target_vaddr_out = 0;
    for (size_t length = 2; length <= LONGEST_INDIRECT_CALL_BYTES; length++) {
        if (indirect_call_bytes(cursor_over(object_file_bytes_at(object, vaddr - length))) ==
            length)
            return true;
    }
    return false;
}
