#include "unwind/expression.h"

#include <dwarf.h>

#include "base/cursor.h"

enum {
    STACK_LIMIT = 32,
    OPERATION_LIMIT = 1000 /* Branches can loop. */
};

struct machine {
    struct cursor code;
    const struct expression_inputs *inputs;
    uint64_t stack[STACK_LIMIT];
    size_t depth;
    bool needs_memory;
};

static void push(struct machine *machine, uint64_t value)
{
    if (machine->depth < STACK_LIMIT)
        machine->stack[machine->depth++] = value;
    else
        cursor_fail(&machine->code);
}

static uint64_t peek(struct machine *machine, size_t below_top)
{
    if (below_top < machine->depth)
        return machine->stack[machine->depth - 1 - below_top];
    cursor_fail(&machine->code);
    return 0;
}

static uint64_t pop(struct machine *machine)
{
    uint64_t value = peek(machine, 0);
    machine->depth -= machine->depth > 0;
    return value;
}

static void push_register(struct machine *machine, uint64_t number)
{
    uint64_t offset = (uint64_t)cursor_sleb(&machine->code);
    if (number < REGISTER_COUNT)
        push(machine, machine->inputs->registers[number] + offset);
    else
        cursor_fail(&machine->code);
}

static void push_from_memory(struct machine *machine, unsigned width_bytes)
{
    uint64_t value = 0;
    if (!unwind_memory_read(machine->inputs->memory, pop(machine), &value)) {
        machine->needs_memory = !machine->code.failed;
        cursor_fail(&machine->code);
    }
    push(machine, width_bytes < sizeof value ? value & ((1ULL << 8 * width_bytes) - 1) : value);
}

/* The constants come as unsigned and signed pairs of 1, 2, 4 and 8 bytes. */
static void push_constant(struct machine *machine, unsigned form)
{
    static const unsigned widths_bytes[] = {1, 2, 4, 8};
    unsigned width_bytes = widths_bytes[form / 2];
    uint64_t value = cursor_uint(&machine->code, width_bytes);
    uint64_t sign_bit = form % 2 ? 0x80ULL << (8 * (width_bytes - 1) % 64) : 0;
    push(machine, (value ^ sign_bit) - sign_bit);
}

static bool combine(uint8_t operation, uint64_t left, uint64_t right, uint64_t *out)
{
    int64_t signed_left = (int64_t)left, signed_right = (int64_t)right;
    switch (operation) { // clang-format off
    case DW_OP_plus:  *out = left + right; return true;
    case DW_OP_minus: *out = left - right; return true;
    case DW_OP_mul:   *out = left * right; return true;
    case DW_OP_and:   *out = left & right; return true;
    case DW_OP_or:    *out = left | right; return true;
    case DW_OP_xor:   *out = left ^ right; return true;
    case DW_OP_shl:   *out = left << (right & 63); return true;
    case DW_OP_shr:   *out = left >> (right & 63); return true;
    case DW_OP_shra:  *out = (uint64_t)(signed_left >> (right & 63)); return true;
    case DW_OP_eq:    *out = left == right; return true;
    case DW_OP_ne:    *out = left != right; return true;
    case DW_OP_lt:    *out = signed_left < signed_right; return true;
    case DW_OP_le:    *out = signed_left <= signed_right; return true;
    case DW_OP_gt:    *out = signed_left > signed_right; return true;
    case DW_OP_ge:    *out = signed_left >= signed_right; return true;
    default:          return false;
    } // clang-format on
}

static void apply_to_two(struct machine *machine, uint8_t operation)
{
    uint64_t right = pop(machine);
    uint64_t left = pop(machine);
    if (operation == DW_OP_swap)
        push(machine, right);
    else if (!combine(operation, left, right, &left))
        cursor_fail(&machine->code);
    push(machine, left);
}

static void branch(struct machine *machine, bool is_taken)
{
    int16_t distance = (int16_t)cursor_u16(&machine->code);
    if (is_taken)
        cursor_seek(&machine->code, machine->code.pos_bytes + (uint64_t)distance);
}

static void apply(struct machine *machine, uint8_t operation)
{
    struct cursor *code = &machine->code;
    switch (operation) { // clang-format off
    case DW_OP_lit0 ... DW_OP_lit31:      push(machine, operation - DW_OP_lit0); break;
    case DW_OP_const1u ... DW_OP_const8s: push_constant(machine, operation - DW_OP_const1u); break;
    case DW_OP_breg0 ... DW_OP_breg31:    push_register(machine, operation - DW_OP_breg0); break;
    case DW_OP_bregx:       push_register(machine, cursor_uleb(code)); break;
    case DW_OP_constu:      push(machine, cursor_uleb(code)); break;
    case DW_OP_consts:      push(machine, (uint64_t)cursor_sleb(code)); break;
    case DW_OP_deref:       push_from_memory(machine, UNWIND_WORD_BYTES); break;
    case DW_OP_deref_size:  push_from_memory(machine, cursor_u8(code)); break;
    case DW_OP_dup:         push(machine, peek(machine, 0)); break;
    case DW_OP_over:        push(machine, peek(machine, 1)); break;
    case DW_OP_pick:        push(machine, peek(machine, cursor_u8(code))); break;
    case DW_OP_drop:        pop(machine); break;
    case DW_OP_neg:         push(machine, -pop(machine)); break;
    case DW_OP_not:         push(machine, ~pop(machine)); break;
    case DW_OP_plus_uconst: push(machine, pop(machine) + cursor_uleb(code)); break;
    case DW_OP_skip:        branch(machine, true); break;
    case DW_OP_bra:         branch(machine, pop(machine) != 0); break;
    case DW_OP_nop:         break;
    default:                apply_to_two(machine, operation);
    } // clang-format on
}

enum unwind_step expression_evaluate(struct bytes expression,
                                     const struct expression_inputs *inputs,
                                     const uint64_t *first_value, uint64_t *out)
{
    struct machine machine = {.code = cursor_over(expression), .inputs = inputs};
    if (first_value)
        push(&machine, *first_value);
    for (unsigned count = 0; cursor_left(&machine.code); count++) {
        if (count == OPERATION_LIMIT)
            return STEP_FAILED;
        apply(&machine, cursor_u8(&machine.code));
    }
    *out = pop(&machine);
    if (machine.needs_memory)
        return STEP_NEEDS_MEMORY;
    return machine.code.failed ? STEP_FAILED : STEP_DONE;
}
