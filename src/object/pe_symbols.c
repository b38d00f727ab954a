#include "object/pe_symbols.h"

#include <elf.h>

#include "base/cursor.h"
#include "object/pe_stubs.h"

enum {
    COFF_SHORT_NAME_BYTES = 8,
    COFF_TYPE_FUNCTION = 0x20,
    COFF_CLASS_EXTERNAL = 2,
    COFF_CLASS_STATIC = 3,
    COFF_CLASS_LABEL = 6,

    EXPORT_COUNTS_AT = 20,
    FUNCTION_ALIGNMENT_BYTES = 16,
    LONGEST_LEAF_BYTES = 4096,
    OPCODE_RETURN = 0xc3,
    OPCODE_BREAK = 0xcc,
    OPCODE_NOP = 0x90,
};

/* A short name fills its field, and may have no NUL. */
static const char *coff_name(struct arena *names, const struct pe_image *pe, struct bytes field)
{
    struct cursor in = cursor_over(field);
    if (cursor_u32(&in))
        return arena_copy(names, field.data, field.size_bytes);
    struct cursor strings = cursor_over(pe->strings);
    cursor_seek(&strings, cursor_u32(&in));
    return cursor_string(&strings);
}

struct coff_symbol {
    struct bytes name_field;
    const struct object_section *section;
    uint32_t offset_bytes;
    bool is_function, is_static, is_label;
};

/* False for one that names no place in a section. */
static bool read_coff_symbol(const struct object_file *object, struct cursor *in,
                             struct coff_symbol *out)
{
    out->name_field = cursor_bytes(in, COFF_SHORT_NAME_BYTES);
    out->offset_bytes = cursor_u32(in);
    uint16_t number = cursor_u16(in);
    out->is_function = cursor_u16(in) == COFF_TYPE_FUNCTION;
    uint8_t class = cursor_u8(in);
    cursor_bytes(in, (uint64_t)cursor_u8(in) * PE_COFF_SYMBOL_BYTES);

    size_t section_count = 0;
    const struct object_section *sections = object_file_sections(object, &section_count);
    out->section = &sections[number < section_count ? number : 0];
    out->is_label = class == COFF_CLASS_LABEL;
    out->is_static = class == COFF_CLASS_STATIC || out->is_label;
    return !in->failed && out->offset_bytes < out->section->size_bytes &&
           (class == COFF_CLASS_EXTERNAL || out->is_static);
}

/* The pieces of a section, and the linker's marks, have symbols too. */
static bool is_mark(const struct coff_symbol *symbol, const char *name)
{
    return !symbol->is_function && (name[0] == '.' || text_ends_with(name, "__"));
}

/* In assembly, a local function has the same kind of symbol as a place within one. */
static bool is_inner_label(const struct object_file *object, const struct coff_symbol *symbol)
{
    if (!symbol->is_label || !symbol->offset_bytes)
        return false;
    const struct pe_image *pe = object_file_pe(object);
    uint32_t rva = (uint32_t)(symbol->section->vaddr + symbol->offset_bytes - pe->base_vaddr);
    size_t next = pe_functions_up_to(pe, rva);
    if (next && rva < pe_function(pe, next - 1).end_rva)
        return rva != pe_function(pe, next - 1).start_rva;
    struct cursor before = cursor_over(pe_bytes_at(object, rva - 1));
    uint8_t opcode = cursor_u8(&before);
    return opcode != OPCODE_RETURN && opcode != OPCODE_BREAK && opcode != OPCODE_NOP;
}

static bool add_coff_symbol(struct symbol_table *table, const struct object_file *object,
                            struct cursor *in)
{
    struct coff_symbol symbol;
    if (!read_coff_symbol(object, in, &symbol) || !(symbol.section->flags & SHF_EXECINSTR))
        return !in->failed;
    const char *name = coff_name(&table->own_names, object_file_pe(object), symbol.name_field);
    if (*name && !is_mark(&symbol, name) && !is_inner_label(object, &symbol))
        VEC_PUSH(&table->symbols,
                 (struct symbol){
                     .start_vaddr = symbol.section->vaddr + symbol.offset_bytes,
                     .end_vaddr = symbol.section->vaddr + symbol.section->size_bytes,
                     .name = name + (object_file_is_32_bit(object) && name[0] == '_'),
                     .flags = SYMBOL_UNSIZED | (symbol.is_static ? SYMBOL_LOCAL : 0),
                 });
    return *name;
}

static void add_coff_variables(struct variable_table *table, const struct object_file *object,
                               bool wants_marks)
{
    for (struct cursor in = cursor_over(object_file_pe(object)->symbols); cursor_left(&in);) {
        struct coff_symbol symbol;
        if (!read_coff_symbol(object, &in, &symbol) || symbol.section->flags & SHF_EXECINSTR)
            continue;
        const char *name = coff_name(&table->own_names, object_file_pe(object), symbol.name_field);
        if (*name && is_mark(&symbol, name) == wants_marks)
            VEC_PUSH(&table->variables,
                     (struct variable){
                         symbol.section->vaddr + symbol.offset_bytes,
                         wants_marks ? 0 : symbol.section->size_bytes - symbol.offset_bytes, name});
    }
}

void pe_symbols_add_variables(struct variable_table *table, const struct object_file *object)
{
    /* A variable has no size, so it ends at the next one or at a mark. At one address, the later
     * entry counts. */
    add_coff_variables(table, object, true);
    add_coff_variables(table, object, false);
}

struct error *pe_symbols_add_coff(struct symbol_table *table, const struct object_file *object)
{
    bool is_sound = true;
    for (struct cursor in = cursor_over(object_file_pe(object)->symbols); cursor_left(&in);)
        is_sound &= add_coff_symbol(table, object, &in);
    return is_sound ? NULL : object_file_section_damaged(object, "of COFF symbols");
}

struct exports {
    const struct object_file *object;
    struct cursor addresses, names, ordinals;
    uint32_t name_count;
};

static struct cursor array_at(const struct object_file *object, uint32_t rva, uint64_t size_bytes)
{
    struct cursor section = cursor_over(pe_bytes_at(object, rva));
    return cursor_over(cursor_bytes(&section, size_bytes));
}

static struct exports open_exports(const struct object_file *object)
{
    struct exports exports = {.object = object};
    uint32_t rva = object_file_pe(object)->exports.rva;
    struct cursor in = cursor_over(rva ? pe_bytes_at(object, rva) : (struct bytes){0});
    cursor_seek(&in, EXPORT_COUNTS_AT);
    uint64_t address_count = cursor_u32(&in), name_count = exports.name_count = cursor_u32(&in);
    exports.addresses = array_at(object, cursor_u32(&in), address_count * sizeof(uint32_t));
    exports.names = array_at(object, cursor_u32(&in), name_count * sizeof(uint32_t));
    exports.ordinals = array_at(object, cursor_u32(&in), name_count * sizeof(uint16_t));
    return exports;
}

/* "" if it is damaged. */
static const char *export_name(struct exports exports, uint64_t index)
{
    cursor_seek(&exports.names, index * sizeof(uint32_t));
    struct cursor text = cursor_over(pe_bytes_at(exports.object, cursor_u32(&exports.names)));
    return cursor_string(&text);
}

/* 0 if it is damaged, or stands for a function of another file. */
static uint32_t export_rva(struct exports exports, uint64_t index)
{
    struct pe_directory directory = object_file_pe(exports.object)->exports;
    cursor_seek(&exports.ordinals, index * sizeof(uint16_t));
    cursor_seek(&exports.addresses, cursor_u16(&exports.ordinals) * sizeof(uint32_t));
    uint32_t rva = cursor_u32(&exports.addresses);
    return exports.ordinals.failed || rva - directory.rva < directory.size_bytes ? 0 : rva;
}

/* The names are sorted. */
uint64_t pe_symbols_find_export(const struct object_file *object, const char *name)
{
    struct exports exports = open_exports(object);
    for (uint64_t low = 0, high = exports.name_count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        int order = strcmp(export_name(exports, middle), name);
        uint32_t rva = order ? 0 : export_rva(exports, middle);
        if (order == 0)
            return rva ? object_file_pe(object)->base_vaddr + rva : 0;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

/* A function that calls none has no unwind entry to say where it ends. Its name reaches as far as
 * the first thing that looks like an end, and so never to the nameless function after it. */
static uint32_t leaf_size_bytes(struct bytes code, uint32_t rva)
{
    size_t limit_bytes = MIN(code.size_bytes, LONGEST_LEAF_BYTES);
    for (uint32_t size_bytes = 1; size_bytes < limit_bytes; size_bytes++) {
        const uint8_t *next = code.data + size_bytes;
        bool is_aligned = (rva + size_bytes) % FUNCTION_ALIGNMENT_BYTES == 0;
        /* Long no-ops start with one of the last two. */
        bool may_pad =
            *next == OPCODE_BREAK || *next == OPCODE_NOP || *next == 0x66 || *next == 0x0f;
        if (next[-1] == OPCODE_RETURN && (is_aligned || may_pad))
            return size_bytes;
        if (is_aligned && (next[-1] == OPCODE_BREAK || next[-1] == OPCODE_NOP))
            return size_bytes;
    }
    return (uint32_t)limit_bytes;
}

static bool is_code(const struct object_file *object, uint64_t vaddr)
{
    size_t count = 0;
    const struct object_section *sections = object_file_sections(object, &count);
    for (size_t i = 0; i < count; i++) {
        if (vaddr - sections[i].vaddr < sections[i].size_bytes)
            return sections[i].flags & SHF_EXECINSTR;
    }
    return false;
}

uint64_t pe_symbols_leaf_end(const struct object_file *object, uint64_t vaddr)
{
    const struct pe_image *pe = object_file_pe(object);
    uint32_t rva = (uint32_t)(vaddr - pe->base_vaddr);
    struct bytes code = pe_bytes_at(object, rva);
    size_t next = pe_functions_up_to(pe, rva);
    if (next && rva < pe_function(pe, next - 1).end_rva)
        return 0;
    if (next < pe_function_count(pe))
        code.size_bytes = MIN(code.size_bytes, pe_function(pe, next).start_rva - rva);
    return vaddr + leaf_size_bytes(code, rva);
}

static void add_export(struct symbol_table *table, const struct pe_stubs *stubs, const char *name,
                       uint64_t vaddr)
{
    const struct object_file *object = stubs->object;
    struct pe_stub jump = pe_stubs_jump_at(stubs, vaddr);
    vaddr = jump.target_vaddr ? jump.target_vaddr : vaddr;
    if (!is_code(object, vaddr))
        return;
    uint64_t leaf_end_vaddr = pe_symbols_leaf_end(object, vaddr);
    uint64_t end_vaddr =
        leaf_end_vaddr ? leaf_end_vaddr : vaddr + object_file_bytes_at(object, vaddr).size_bytes;
    /* Weak, because several names for one export are aliases, and not functions that were folded.
     */
    VEC_PUSH(&table->symbols, (struct symbol){vaddr, end_vaddr, name,
                                              leaf_end_vaddr ? SYMBOL_WEAK : SYMBOL_UNSIZED, 0});
}

struct error *pe_symbols_add_exports(struct symbol_table *table, const struct object_file *object)
{
    struct exports exports = open_exports(object);
    if (exports.name_count > exports.names.size_bytes / sizeof(uint32_t))
        return object_file_section_damaged(object, "of exports");
    struct pe_stubs stubs = pe_stubs_open(object);
    for (uint32_t i = 0; i < exports.name_count; i++) {
        const char *name = export_name(exports, i);
        uint32_t rva = export_rva(exports, i);
        if (!*name)
            return object_file_section_damaged(object, "of exports");
        if (rva)
            add_export(table, &stubs, name, object_file_pe(object)->base_vaddr + rva);
    }
    return NULL;
}
