#include "symbols/pdb/sites.h"

#include "base/key_sort.h"

/* A site describes its code by a small program. */
enum step {
    STEP_END,
    STEP_SET_OFFSET,
    STEP_SET_PART,
    STEP_ADD_OFFSET,
    STEP_SET_LENGTH,
    STEP_SET_FILE,
    STEP_ADD_LINE,
    STEP_ADD_OFFSET_AND_LINE = 11,
    STEP_SET_LENGTH_AND_ADD_OFFSET,
    STEP_LAST, /* This and those left out are about columns and statements. */
};

enum {
    DEPTH_LIMIT = 256,
};

struct machine {
    struct pdb_line_list *out;
    const struct pdb_procedure *procedure;
    uint32_t offset_bytes, file, line;
    bool knows_lines;
    bool is_open;      /* The last row ends where the next starts. */
    bool is_elsewhere; /* In code that was separated from the procedure. */
};

/* Of 1, 2 or 4 bytes, as its top bits say, and most significant first. */
static uint32_t read_number(struct cursor *in)
{
    uint32_t first = cursor_u8(in);
    if (first < 0x80)
        return first;
    if (first >= 0xe0)
        cursor_fail(in);
    uint32_t value = first & (first < 0xc0 ? 0x3f : 0x1f);
    for (int more = first < 0xc0 ? 1 : 3; more; more--)
        value = value << 8 | cursor_u8(in);
    return value;
}

/* The sign is the lowest bit. */
static uint32_t signed_number(uint32_t number)
{
    return number & 1 ? -(number >> 1) : number >> 1;
}

static void end_row(struct machine *machine, uint64_t offset_bytes)
{
    const struct pdb_procedure *procedure = machine->procedure;
    if (machine->is_open)
        machine->out->rows.items[machine->out->rows.count - 1].end_vaddr =
            MIN(procedure->start_vaddr + offset_bytes, procedure->end_vaddr);
    machine->is_open = false;
}

static void start_row(struct machine *machine, uint32_t skipped_bytes)
{
    machine->offset_bytes += skipped_bytes;
    end_row(machine, machine->offset_bytes);
    uint64_t vaddr = machine->procedure->start_vaddr + machine->offset_bytes;
    machine->is_open = !machine->is_elsewhere;
    if (machine->is_open)
        VEC_PUSH(&machine->out->rows, (struct pdb_line){vaddr, vaddr, machine->file,
                                                        machine->knows_lines ? machine->line : 0});
}

static void run_step(struct machine *machine, enum step step, struct cursor *in)
{
    uint32_t number = read_number(in);
    switch (step) {
    case STEP_SET_OFFSET:
        machine->offset_bytes = number;
        break;
    case STEP_SET_PART:
        machine->is_open = false;
        machine->is_elsewhere |= number != 0;
        break;
    case STEP_ADD_OFFSET:
        start_row(machine, number);
        break;
    case STEP_SET_LENGTH:
        machine->offset_bytes += number;
        end_row(machine, machine->offset_bytes);
        break;
    case STEP_SET_FILE:
        machine->file = number;
        break;
    case STEP_ADD_LINE:
        machine->line += signed_number(number);
        break;
    case STEP_ADD_OFFSET_AND_LINE:
        machine->line += signed_number(number >> 4);
        start_row(machine, number & 0xf);
        break;
    case STEP_SET_LENGTH_AND_ADD_OFFSET: /* The next offset counts from this row's start. */
        start_row(machine, read_number(in));
        end_row(machine, (uint64_t)machine->offset_bytes + number);
        break;
    default:
        if (step > STEP_LAST)
            cursor_fail(in);
    }
}

static void add_site(struct pdb_sites *sites, const struct pdb_lines *lines,
                     const struct pdb_procedure *procedure, uint32_t parent,
                     struct pdb_record record)
{
    struct cursor *in = &record.in;
    cursor_u64(in); /* Where the scope around it is, and its own end. */
    struct pdb_site site = {parent, cursor_u32(in), sites->lines.rows.count, 0};
    if (record.kind == S_INLINESITE2)
        cursor_u32(in); /* How often it ran. */
    const struct pdb_definition *definition = pdb_lines_definition(lines, site.inlinee);
    struct machine machine = {.out = &sites->lines, .procedure = procedure};
    if (definition) {
        machine.file = definition->file;
        machine.line = definition->line;
        machine.knows_lines = true;
    }
    for (enum step step; cursor_left(in) && (step = read_number(in)) != STEP_END;)
        run_step(&machine, step, in);
    if (!pdb_is_sound(lines->pdb, in))
        sites->lines.rows.count = site.first_line;
    site.line_count = sites->lines.rows.count - site.first_line;
    if (site.line_count)
        key_sort(&sites->lines.rows.items[site.first_line], site.line_count,
                 sizeof(struct pdb_line));
    VEC_PUSH(&sites->list, site);
}

void pdb_sites_read(struct pdb_sites *sites, const struct pdb_lines *lines,
                    const struct pdb_procedure *procedure)
{
    sites->list.count = sites->lines.rows.count = 0;
    pdb_lines_of(lines, procedure, &sites->lines);
    VEC_PUSH(&sites->list, (struct pdb_site){.line_count = sites->lines.rows.count});
    uint32_t current = 0, depth = 0;
    /* What the offsets of sites in separated code count from is not documented. */
    uint32_t end_at = procedure->parent_vaddr ? 0 : procedure->end_at;
    for (uint32_t at = procedure->body_at; at < end_at;) {
        struct pdb_record record = pdb_record_at(lines->pdb, &lines->unit->stream, at);
        at = record.next_at;
        if ((record.kind == S_INLINESITE || record.kind == S_INLINESITE2) &&
            depth++ < DEPTH_LIMIT) {
            add_site(sites, lines, procedure, current, record);
            current = (uint32_t)sites->list.count - 1;
        } else if (record.kind == S_INLINESITE_END && depth && --depth < DEPTH_LIMIT) {
            current = sites->list.items[current].parent;
        }
    }
    lines->pdb->is_damaged |= depth != 0;
}

void pdb_sites_release(struct pdb_sites *sites)
{
    vec_release(&sites->list);
    vec_release(&sites->lines.rows);
}

const struct pdb_line *pdb_sites_line(const struct pdb_sites *sites, uint32_t site, uint64_t vaddr)
{
    const struct pdb_site *found = &sites->list.items[site];
    if (!found->line_count)
        return NULL;
    const struct pdb_line *rows = &sites->lines.rows.items[found->first_line];
    size_t count = key_count_up_to(rows, found->line_count, sizeof *rows, vaddr);
    return &rows[count ? count - 1 : 0];
}
