#include "unwind/cfi_program.h"

#include <dwarf.h>

enum {
    REMEMBERED_LIMIT = 8,
    /* Three instructions carry their first operand in their low bits. */
    PACKED_MASK = 0xc0,
    OPERAND_MASK = 0x3f,
};

struct run {
    const struct cfi_entry *entry;
    struct cursor in;
    uint64_t vaddr;
    struct unwind_row *row;
    const struct unwind_row *initial;
    struct unwind_row remembered[REMEMBERED_LIMIT];
    size_t remembered_count;
};

static void set(struct run *run, uint64_t number, struct unwind_place place)
{
    if (number < REGISTER_COUNT) /* No rule depends on a vector register. */
        run->row->registers[number] = place;
}

static void restore(struct run *run, uint64_t number)
{
    if (number < REGISTER_COUNT)
        set(run, number, run->initial->registers[number]);
}

static int64_t scaled(const struct run *run, uint64_t factored)
{
    return (int64_t)(factored * (uint64_t)run->entry->data_factor);
}

static int64_t read_offset(struct run *run)
{
    return scaled(run, cursor_uleb(&run->in));
}

static int64_t read_signed_offset(struct run *run)
{
    return scaled(run, (uint64_t)cursor_sleb(&run->in));
}

static struct bytes read_expression(struct run *run)
{
    return cursor_bytes(&run->in, cursor_uleb(&run->in));
}

static void apply_to_register(struct run *run, uint8_t instruction)
{
    uint64_t number = cursor_uleb(&run->in);
    struct unwind_place place = {0};
    switch (instruction) {
    case DW_CFA_restore_extended:
        restore(run, number);
        return;
    case DW_CFA_same_value:
        break;
    case DW_CFA_undefined:
        place.kind = PLACE_UNDEFINED;
        break;
    case DW_CFA_register:
        place.kind = PLACE_REGISTER;
        place.register_number = (uint32_t)cursor_uleb(&run->in);
        break;
    case DW_CFA_offset_extended:
    case DW_CFA_val_offset:
        place.kind = instruction == DW_CFA_val_offset ? PLACE_IS_OFFSET : PLACE_AT_OFFSET;
        place.offset = read_offset(run);
        break;
    case DW_CFA_offset_extended_sf:
    case DW_CFA_val_offset_sf:
        place.kind = instruction == DW_CFA_val_offset_sf ? PLACE_IS_OFFSET : PLACE_AT_OFFSET;
        place.offset = read_signed_offset(run);
        break;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        place.kind = instruction == DW_CFA_expression ? PLACE_AT_EXPRESSION : PLACE_IS_EXPRESSION;
        place.expression = read_expression(run);
        break;
    default:
        cursor_fail(&run->in);
    }
    set(run, number, place);
}

static void read_cfa_register(struct run *run)
{
    run->row->cfa.kind = PLACE_REGISTER;
    run->row->cfa.register_number = (uint32_t)cursor_uleb(&run->in);
}

static void apply(struct run *run, uint8_t instruction)
{
    struct unwind_place *cfa = &run->row->cfa;
    switch (instruction & PACKED_MASK ? instruction & PACKED_MASK : instruction) {
    case DW_CFA_nop:
        break;
    case DW_CFA_advance_loc:
        run->vaddr += (instruction & OPERAND_MASK) * run->entry->code_factor;
        break;
    case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
        run->vaddr += cursor_uint(&run->in, 1U << (instruction - DW_CFA_advance_loc1)) *
                      run->entry->code_factor;
        break;
    case DW_CFA_offset:
        set(run, instruction & OPERAND_MASK,
            (struct unwind_place){.kind = PLACE_AT_OFFSET, .offset = read_offset(run)});
        break;
    case DW_CFA_restore:
        restore(run, instruction & OPERAND_MASK);
        break;
    case DW_CFA_def_cfa:
        read_cfa_register(run);
        cfa->offset = (int64_t)cursor_uleb(&run->in);
        break;
    case DW_CFA_def_cfa_sf:
        read_cfa_register(run);
        cfa->offset = read_signed_offset(run);
        break;
    case DW_CFA_def_cfa_register:
        read_cfa_register(run);
        break;
    case DW_CFA_def_cfa_offset:
        cfa->offset = (int64_t)cursor_uleb(&run->in);
        break;
    case DW_CFA_def_cfa_offset_sf:
        cfa->offset = read_signed_offset(run);
        break;
    case DW_CFA_def_cfa_expression:
        cfa->kind = PLACE_IS_EXPRESSION;
        cfa->expression = read_expression(run);
        break;
    case DW_CFA_remember_state:
        if (run->remembered_count < REMEMBERED_LIMIT)
            run->remembered[run->remembered_count++] = *run->row;
        else
            cursor_fail(&run->in);
        break;
    case DW_CFA_restore_state:
        if (run->remembered_count > 0)
            *run->row = run->remembered[--run->remembered_count];
        else
            cursor_fail(&run->in);
        break;
    case DW_CFA_GNU_args_size:
        cursor_uleb(&run->in);
        break;
    default:
        apply_to_register(run, instruction);
    }
}

static bool run_until(struct run *run, struct bytes program, uint64_t vaddr)
{
    run->in = cursor_over(program);
    while (cursor_left(&run->in) && run->vaddr <= vaddr)
        apply(run, cursor_u8(&run->in));
    return !run->in.failed;
}

bool cfi_program_run(const struct cfi_entry *entry, uint64_t vaddr, struct unwind_row *out)
{
    static const struct unwind_row no_rules = {0};
    struct run run; /* Not zeroed as a whole, which would cost more than most programs. */
    run.entry = entry;
    run.vaddr = entry->start_vaddr;
    run.row = out;
    run.remembered_count = 0;
    *out = (struct unwind_row){0};
    run.initial = &no_rules;
    if (!run_until(&run, entry->common_program, vaddr))
        return false;
    const struct unwind_row initial = *out;
    run.initial = &initial;
    return run_until(&run, entry->program, vaddr);
}
