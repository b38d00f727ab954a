/* plt.c: linkers lay stubs out in many ways, so each one is read. It jumps through a slot, or
 * pushes a number, and either leads to a relocation. */
#include "object/plt.h"

#include <elf.h>

#include "base/cursor.h"
#include "base/key_sort.h"

enum {
    STUB_BYTES = 16,
    SHORT_STUB_BYTES = 8,
    ENDBR_BYTES = 4,
    OPCODE_ENDBR = 0xf3,
    OPCODE_BND = 0xf2,
    OPCODE_PUSH = 0x68,
    OPCODE_JUMP = 0xff,
    JUMP_THROUGH_ADDRESS = 0x25, /* Relative to the next instruction in 64-bit code. */
    JUMP_THROUGH_EBX = 0xa3,
    MOVE_TO_R11D = 0xbb41, /* mold's stubs start with it. */
    TWO_BYTE_NOP = 0x9066,
};

struct slot {
    uint64_t vaddr;
    const char *name;
};

struct plt_reader {
    const struct symbol_table *functions;
    struct symbol_table *stubs;
    const struct object_file *object;
    size_t word_bytes;
    uint64_t got_vaddr;
    VEC(struct slot) slots;
    VEC(const char *) lazy_names; /* By the number that a lazy stub pushes. */
};

/* An indirect function's relocation has no symbol, only the address of the function's chooser. */
static const char *indirect_function_name(const struct plt_reader *reader, uint64_t chooser_vaddr)
{
    struct symbol_group group = symbol_table_at(reader->functions, chooser_vaddr);
    return group.count ? symbol_group_plainest(group)->name : NULL;
}

/* Linkers put the relative relocations first. They name nothing, and may take megabytes. */
static void skip_relative(const struct plt_reader *reader, const struct object_section *section,
                          struct cursor *in)
{
    size_t entry_bytes = reader->word_bytes * (section->type == SHT_RELA ? 3 : 2);
    size_t count = in->size_bytes / entry_bytes;
    for (; count > 0; count--) {
        cursor_seek(in, (count - 1) * entry_bytes + reader->word_bytes);
        if (cursor_u8(in) == R_X86_64_RELATIVE) /* As on i386. */
            break;
    }
    cursor_seek(in, count * entry_bytes);
}

static void read_relocations(struct plt_reader *reader, const struct object_section *section,
                             const struct object_section *symbol_section)
{
    struct elf_symbols symbols;
    elf_symbols_open(reader->object, symbol_section, &symbols);
    bool is_lazy = text_ends_with(section->name, ".plt"), is_32_bit = reader->word_bytes == 4;
    struct cursor in = cursor_over(section->stored);
    skip_relative(reader, section, &in);
    while (cursor_left(&in)) {
        uint64_t slot_vaddr = cursor_uint(&in, reader->word_bytes);
        uint64_t info = cursor_uint(&in, reader->word_bytes);
        uint64_t addend = section->type == SHT_RELA ? cursor_uint(&in, reader->word_bytes) : 0;
        uint64_t type = is_32_bit ? ELF32_R_TYPE(info) : ELF64_R_TYPE(info);
        const char *name = NULL;
        struct elf_symbol symbol;
        if (type == (is_32_bit ? R_386_IRELATIVE : R_X86_64_IRELATIVE)) {
            struct cursor slot = cursor_over(object_file_bytes_at(reader->object, slot_vaddr));
            name = indirect_function_name(reader,
                                          addend ? addend : cursor_uint(&slot, reader->word_bytes));
        } else if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) && /* As on i386. */
                   elf_symbols_get(&symbols, is_32_bit ? ELF32_R_SYM(info) : ELF64_R_SYM(info),
                                   &symbol)) {
            name = symbol.name;
        }
        if (name)
            VEC_PUSH(&reader->slots, (struct slot){slot_vaddr, name});
        if (is_lazy)
            VEC_PUSH(&reader->lazy_names, name);
    }
}

static const char *slot_name(const struct plt_reader *reader, uint64_t vaddr)
{
    size_t position = VEC_COUNT_UP_TO(&reader->slots, vaddr);
    const struct slot *slot = position ? &reader->slots.items[position - 1] : NULL;
    return slot && slot->vaddr == vaddr ? slot->name : NULL;
}

static bool skip_if(struct cursor *in, uint64_t value, size_t width_bytes, size_t skipped_bytes)
{
    struct cursor ahead = *in;
    if (cursor_uint(&ahead, width_bytes) != value)
        return false;
    cursor_bytes(in, skipped_bytes);
    return true;
}

/* Leaves `in` after the instruction that gave the name. */
static const char *read_stub(const struct plt_reader *reader, struct cursor *in,
                             uint64_t section_vaddr)
{
    bool is_32_bit = reader->word_bytes == 4;
    skip_if(in, OPCODE_ENDBR, 1, ENDBR_BYTES);
    skip_if(in, MOVE_TO_R11D, 2, 2 + sizeof(uint32_t));
    skip_if(in, OPCODE_BND, 1, 1);
    if (skip_if(in, OPCODE_PUSH, 1, 1)) {
        size_t index = cursor_u32(in) / (is_32_bit ? sizeof(Elf32_Rel) : 1);
        return index < reader->lazy_names.count ? reader->lazy_names.items[index] : NULL;
    }
    if (!skip_if(in, OPCODE_JUMP, 1, 1))
        return NULL;
    uint8_t mode = cursor_u8(in);
    uint64_t operand = (uint64_t)(int64_t)(int32_t)cursor_u32(in);
    if (mode == JUMP_THROUGH_EBX)
        return slot_name(reader, reader->got_vaddr + operand);
    if (mode != JUMP_THROUGH_ADDRESS)
        return NULL;
    return slot_name(reader,
                     is_32_bit ? (uint32_t)operand : section_vaddr + in->pos_bytes + operand);
}

static void read_stubs(struct plt_reader *reader, const struct object_section *section)
{
    struct cursor in = cursor_over(section->stored);
    while (cursor_left(&in)) {
        size_t start = in.pos_bytes;
        const char *name = read_stub(reader, &in, section->vaddr);
        bool is_short =
            skip_if(&in, TWO_BYTE_NOP, 2, 2) && in.pos_bytes == start + SHORT_STUB_BYTES;
        size_t end = start + (is_short ? SHORT_STUB_BYTES : STUB_BYTES);
        /* What has no name, such as the code that calls the dynamic loader, takes its section's. */
        struct symbol stub = {.start_vaddr = section->vaddr + start,
                              .end_vaddr = section->vaddr + MIN(end, in.size_bytes),
                              .name = name ? name : section->name,
                              .flags = name ? SYMBOL_PLT : 0};
        VEC_PUSH(&reader->stubs->symbols, stub);
        cursor_seek(&in, end);
    }
}

static bool holds_stubs(const struct object_section *section)
{
    return (section->flags & SHF_EXECINSTR) &&
           (text_starts_with(section->name, ".plt") || strcmp(section->name, ".iplt") == 0);
}

bool plt_contains(const struct object_file *object, uint64_t vaddr)
{
    size_t count = 0;
    const struct object_section *sections = object_file_sections(object, &count);
    for (size_t i = 0; i < count; i++) {
        if (vaddr - sections[i].vaddr < sections[i].size_bytes &&
            (holds_stubs(&sections[i]) || text_starts_with(sections[i].name, ".got")))
            return true;
    }
    return false;
}

void plt_read(const struct object_file *object, const struct symbol_table *functions,
              struct symbol_table *out)
{
    const struct object_section *got = object_file_section(object, ".got.plt");
    if (!got)
        got = object_file_section(object, ".got");
    struct plt_reader reader = {.functions = functions,
                                .stubs = out,
                                .object = object,
                                .word_bytes = object_file_is_32_bit(object) ? 4 : 8,
                                .got_vaddr = got ? got->vaddr : 0};
    size_t count = 0;
    const struct object_section *sections = object_file_sections(object, &count);
    for (size_t i = 0; i < count; i++) {
        bool relocates = sections[i].type == SHT_RELA || sections[i].type == SHT_REL;
        if (relocates && (sections[i].flags & SHF_ALLOC) && sections[i].link < count)
            read_relocations(&reader, &sections[i], &sections[sections[i].link]);
    }
    VEC_SORT_BY_KEY(&reader.slots);
    for (size_t i = 0; i < count; i++) {
        if (holds_stubs(&sections[i]))
            read_stubs(&reader, &sections[i]);
    }
    VEC_EACH(slot, &reader.slots)
        VEC_PUSH(&out->symbols, (struct symbol){slot->vaddr, slot->vaddr + reader.word_bytes,
                                                slot->name, SYMBOL_GOT, 0});
    symbol_table_sort(out);
    vec_release(&reader.slots);
    vec_release(&reader.lazy_names);
}
