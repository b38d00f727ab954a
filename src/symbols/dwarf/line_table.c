#include "symbols/dwarf/line_table.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/path.h"

struct path_entry {
    const char *name;
    uint64_t folder;
    const uint8_t *md5;
    const struct debug_source *source;
};

struct path_entries {
    VEC(struct path_entry) list;
};

struct dwarf_line_table {
    bool is_damaged;
    struct dwarf_format format;
    uint8_t instruction_bytes, line_range, opcode_base;
    int8_t line_base;
    struct bytes operand_counts, program;
    struct path_entries folders, files;
};

struct line_machine {
    const struct dwarf_line_table *table;
    struct cursor in;
    struct dwarf_line_row row;
    VEC(struct dwarf_line_row) rows;
};

static const struct dwarf_line_row first_row = {.file = 1, .line = 1};

/* From DWARF 5 on, a list starts with a description of its entries. */
static void read_described_entries(const struct dwarf_unit *unit, struct dwarf_format format,
                                   struct cursor *in, struct path_entries *out)
{
    uint8_t part_count = cursor_u8(in);
    struct cursor description = *in;
    for (unsigned i = 0; i < 2U * part_count; i++)
        cursor_uleb(in);
    uint64_t count = cursor_uleb(in);
    if (count > cursor_left(in))
        cursor_fail(in);
    while (count-- && !in->failed) {
        struct path_entry entry = {0};
        struct cursor parts = description;
        for (unsigned i = 0; i < part_count; i++) {
            uint64_t content = cursor_uleb(&parts);
            struct dwarf_value value = dwarf_form_read(in, (uint16_t)cursor_uleb(&parts), format);
            if (content == DW_LNCT_path)
                entry.name = dwarf_unit_value_string(unit, value, in);
            else if (content == DW_LNCT_directory_index)
                entry.folder = value.number;
            else if (content == DW_LNCT_MD5 && value.form == DW_FORM_data16 && !in->failed)
                entry.md5 = in->data + value.number;
        }
        VEC_PUSH(&out->list, entry);
    }
}

/* Before DWARF 5 both lists count from 1, and folder 0 is the unit's. */
static void read_plain_entries(const struct dwarf_unit *unit, struct cursor *in,
                               struct dwarf_line_table *table)
{
    const char *name = dwarf_unit_string(unit, &unit->root, AT_COMP_DIR);
    do
        VEC_PUSH(&table->folders.list, (struct path_entry){.name = name});
    while (*(name = cursor_string(in)));
    VEC_PUSH(&table->files.list, (struct path_entry){0});
    while (*(name = cursor_string(in))) {
        VEC_PUSH(&table->files.list, (struct path_entry){.name = name, .folder = cursor_uleb(in)});
        cursor_uleb(in); /* Its time and its size. */
        cursor_uleb(in);
    }
}

static bool read_header(const struct dwarf_unit *unit, uint64_t offset,
                        struct dwarf_line_table *table)
{
    struct cursor section = dwarf_file_cursor(unit->file, DWARF_LINE, offset);
    table->format = unit->header->format;
    struct cursor whole =
        cursor_over(cursor_bytes(&section, dwarf_read_length(&section, &table->format)));
    uint16_t version = table->format.version = cursor_u16(&whole);
    cursor_bytes(&whole, version >= 5 ? 2 : 0); /* The sizes of addresses and segments. */
    struct cursor in =
        cursor_over(cursor_bytes(&whole, cursor_uint(&whole, table->format.offset_bytes)));
    table->instruction_bytes = cursor_u8(&in);
    cursor_bytes(&in,
                 version >= 4 ? 2 : 1); /* Operations an instruction; the default of is_stmt. */
    table->line_base = (int8_t)cursor_u8(&in);
    table->line_range = cursor_u8(&in);
    table->opcode_base = cursor_u8(&in);
    table->operand_counts = cursor_bytes(&in, table->opcode_base - 1U);
    if (in.failed || version < 2 || version > 5 || !table->line_range)
        return false;
    if (version >= 5) {
        read_described_entries(unit, table->format, &in, &table->folders);
        read_described_entries(unit, table->format, &in, &table->files);
    } else {
        read_plain_entries(unit, &in, table);
    }
    table->program = cursor_bytes(&whole, cursor_left(&whole));
    return !in.failed;
}

static struct dwarf_line_table *table_of(struct dwarf_unit *unit)
{
    unit = unit->skeleton;
    if (!unit->lines) {
        unit->lines = MEMORY_NEW(struct dwarf_line_table);
        struct dwarf_value offset = dwarf_entry_get(&unit->root, AT_STMT_LIST);
        unit->lines->is_damaged = offset.form && !read_header(unit, offset.number, unit->lines);
    }
    return unit->lines;
}

void dwarf_line_table_destroy(struct dwarf_line_table *table)
{
    if (!table)
        return;
    vec_release(&table->folders.list);
    vec_release(&table->files.list);
    free(table);
}

/* A prefix map may have made both relative, and then `path` starts with `folder` already. */
static void step_into(struct text *folder, const char *path)
{
    if (!path)
        return;
    if (path_below(text_string(folder), path))
        text_set_length(folder, 0);
    path_append(folder, path);
}

const struct debug_source *dwarf_line_table_source(struct dwarf_unit *unit, uint64_t number,
                                                   struct arena *arena)
{
    struct dwarf_line_table *table = table_of(unit);
    struct path_entry *file =
        number < table->files.list.count ? &table->files.list.items[number] : NULL;
    if (!file || !file->name || file->source)
        return file ? file->source : NULL;
    CLEANUP(text_release) struct text path = {0};
    if (file->folder < table->folders.list.count) {
        step_into(&path, table->folders.list.items[0].name);
        step_into(&path, table->folders.list.items[file->folder].name);
    }
    step_into(&path, file->name);
    struct bytes md5 = {file->md5, file->md5 ? DEBUG_MD5_BYTES : 0};
    return file->source = debug_source_create(&path, md5, arena);
}

/* Of several rows at one address, the last describes the instruction. */
static void add_row(struct line_machine *machine)
{
    if (machine->rows.count &&
        machine->rows.items[machine->rows.count - 1].vaddr == machine->row.vaddr)
        machine->rows.count--;
    VEC_PUSH(&machine->rows, machine->row);
}

static void advance(struct line_machine *machine, uint64_t instruction_count)
{
    machine->row.vaddr += instruction_count * machine->table->instruction_bytes;
}

/* Whether the sequence has ended. */
static bool run_extended(struct line_machine *machine)
{
    struct cursor in = cursor_over(cursor_bytes(&machine->in, cursor_uleb(&machine->in)));
    uint8_t opcode = cursor_u8(&in);
    if (opcode == DW_LNE_set_address)
        machine->row.vaddr = cursor_uint(&in, MIN(cursor_left(&in), sizeof(uint64_t)));
    return opcode == DW_LNE_end_sequence;
}

static void run_standard(struct line_machine *machine, uint8_t opcode)
{
    const struct dwarf_line_table *table = machine->table;
    struct cursor *in = &machine->in;
    switch (opcode) {
    case DW_LNS_copy:
        add_row(machine);
        break;
    case DW_LNS_advance_pc:
        advance(machine, cursor_uleb(in));
        break;
    case DW_LNS_advance_line:
        machine->row.line += (uint32_t)cursor_sleb(in);
        break;
    case DW_LNS_set_file:
        machine->row.file = (uint32_t)cursor_uleb(in);
        break;
    case DW_LNS_const_add_pc:
        advance(machine, (UINT8_MAX - table->opcode_base) / table->line_range);
        break;
    case DW_LNS_fixed_advance_pc:
        machine->row.vaddr += cursor_u16(in);
        break;
    default:
        for (uint8_t i = 0; i < table->operand_counts.data[opcode - 1]; i++)
            cursor_uleb(in);
    }
}

/* False if the program ends first. */
static bool run_sequence(struct line_machine *machine)
{
    const struct dwarf_line_table *table = machine->table;
    machine->row = first_row;
    machine->rows.count = 0;
    while (cursor_left(&machine->in)) {
        uint8_t opcode = cursor_u8(&machine->in);
        if (opcode >= table->opcode_base) {
            uint8_t step = opcode - table->opcode_base;
            advance(machine, step / table->line_range);
            machine->row.line += (uint32_t)(table->line_base + step % table->line_range);
            add_row(machine);
        } else if (opcode) {
            run_standard(machine, opcode);
        } else if (run_extended(machine)) {
            add_row(machine);
            return true;
        }
    }
    return false;
}

bool dwarf_line_table_run(struct dwarf_unit *unit, dwarf_sequence_visitor *visit, void *context)
{
    const struct dwarf_line_table *table = table_of(unit);
    struct line_machine machine = {.table = table, .in = cursor_over(table->program)};
    while (table->line_range && run_sequence(&machine)) {
        if (dwarf_file_is_live(unit->skeleton->file, machine.rows.items[0].vaddr))
            visit(context, machine.rows.items, machine.rows.count);
    }
    bool is_sound = !table->is_damaged && !machine.in.failed && !machine.rows.count;
    vec_release(&machine.rows);
    return is_sound;
}
