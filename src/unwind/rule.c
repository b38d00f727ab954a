#include "unwind/rule.h"

#include "unwind/expression.h"

const uint8_t unwind_saved_registers[UNWIND_SAVED_COUNT] = {
    REGISTER_RBP, REGISTER_RBX, REGISTER_R12, REGISTER_R13, REGISTER_R14, REGISTER_R15};

const struct unwind_rule unwind_rule_no_frame = {
    .kind = RULE_SIMPLE, .cfa_register = REGISTER_RSP, .cfa_offset = 8};
const struct unwind_rule unwind_rule_pushed_rbp = {
    .kind = RULE_SIMPLE, .cfa_register = REGISTER_RSP, .cfa_offset = 16};
const struct unwind_rule unwind_rule_frame_pointer = {
    .kind = RULE_SIMPLE, .cfa_register = REGISTER_RBP, .cfa_offset = 16, .saved_words = {2}};

static enum unwind_step step_simple(const struct unwind_rule *rule,
                                    const struct unwind_memory *memory,
                                    struct unwind_registers *registers)
{
    uint64_t *values = registers->values;
    uint64_t cfa = values[rule->cfa_register] + (uint64_t)rule->cfa_offset;
    if (cfa <= values[REGISTER_RSP])
        return STEP_FAILED;
    if (!unwind_memory_read(memory, cfa - UNWIND_WORD_BYTES, &values[REGISTER_RIP]))
        return STEP_NEEDS_MEMORY;
    /* In an epilogue the rule still names slots that were popped. They lie below the copy, so the
     * read fails and leaves the register, which holds the right value again. */
    for (size_t i = 0; i < UNWIND_SAVED_COUNT; i++) {
        if (rule->saved_words[i])
            unwind_memory_read(memory, cfa - (uint64_t)rule->saved_words[i] * UNWIND_WORD_BYTES,
                               &values[unwind_saved_registers[i]]);
    }
    values[REGISTER_RSP] = cfa;
    registers->rip_slot_vaddr = cfa - UNWIND_WORD_BYTES;
    return STEP_DONE;
}

/* Leaves *value_out alone for a value that is unchanged or cannot be had. */
static enum unwind_step fetch(const struct unwind_place *place, const uint64_t *cfa,
                              const struct expression_inputs *inputs, uint64_t *value_out,
                              uint64_t *slot_vaddr_out)
{
    uint64_t result = 0;
    switch (place->kind) {
    case PLACE_SAME:
    case PLACE_UNDEFINED:
        return STEP_FAILED;
    case PLACE_AT_OFFSET:
    case PLACE_IS_OFFSET:
        result = (cfa ? *cfa : 0) + (uint64_t)place->offset;
        break;
    case PLACE_REGISTER:
        if (place->register_number >= REGISTER_COUNT)
            return STEP_FAILED;
        result = inputs->registers[place->register_number] + (uint64_t)place->offset;
        break;
    case PLACE_AT_EXPRESSION:
    case PLACE_IS_EXPRESSION: {
        enum unwind_step outcome = expression_evaluate(place->expression, inputs, cfa, &result);
        if (outcome != STEP_DONE)
            return outcome;
    }
    }
    if (place->kind != PLACE_AT_OFFSET && place->kind != PLACE_AT_EXPRESSION) {
        *value_out = result;
        return STEP_DONE;
    }
    *slot_vaddr_out = result;
    return unwind_memory_read(inputs->memory, result, value_out) ? STEP_DONE : STEP_NEEDS_MEMORY;
}

static enum unwind_step step_general(const struct unwind_row *row,
                                     const struct unwind_memory *memory,
                                     struct unwind_registers *registers)
{
    struct expression_inputs inputs = {registers->values, memory};
    struct unwind_registers caller = *registers;
    uint64_t cfa = 0, unused_slot = 0;
    caller.rip_slot_vaddr = 0;
    enum unwind_step outcome = fetch(&row->cfa, NULL, &inputs, &cfa, &unused_slot);
    if (outcome == STEP_DONE)
        outcome = fetch(&row->registers[REGISTER_RIP], &cfa, &inputs, &caller.values[REGISTER_RIP],
                        &caller.rip_slot_vaddr);
    if (outcome != STEP_DONE)
        return outcome;

    caller.values[REGISTER_RSP] = cfa;
    for (size_t i = 0; i < REGISTER_RIP; i++)
        fetch(&row->registers[i], &cfa, &inputs, &caller.values[i], &unused_slot);
    if (caller.values[REGISTER_RSP] == registers->values[REGISTER_RSP] &&
        caller.values[REGISTER_RIP] == registers->values[REGISTER_RIP])
        return STEP_FAILED;
    *registers = caller;
    return STEP_DONE;
}

enum unwind_step unwind_step(const struct unwind_rule *rule, const struct unwind_memory *memory,
                             struct unwind_registers *registers)
{
    if (rule->kind == RULE_SIMPLE)
        return step_simple(rule, memory, registers);
    return rule->kind == RULE_GENERAL ? step_general(rule->row, memory, registers) : STEP_FAILED;
}

static bool shorten(const struct unwind_row *row, struct unwind_rule *rule)
{
    const struct unwind_place *rip = &row->registers[REGISTER_RIP];
    if (row->cfa.kind != PLACE_REGISTER || row->cfa.register_number >= REGISTER_RIP ||
        rip->kind != PLACE_AT_OFFSET || rip->offset != -UNWIND_WORD_BYTES ||
        row->registers[REGISTER_RSP].kind != PLACE_SAME)
        return false;
    for (size_t i = 0; i < UNWIND_SAVED_COUNT; i++) {
        const struct unwind_place *place = &row->registers[unwind_saved_registers[i]];
        if (place->kind == PLACE_SAME || place->kind == PLACE_UNDEFINED)
            continue;
        if (place->kind != PLACE_AT_OFFSET || place->offset % UNWIND_WORD_BYTES ||
            place->offset >= 0 || place->offset < -UINT8_MAX * UNWIND_WORD_BYTES)
            return false;
        rule->saved_words[i] = (uint8_t)(-place->offset / UNWIND_WORD_BYTES);
    }
    rule->cfa_register = (uint8_t)row->cfa.register_number;
    rule->cfa_offset = row->cfa.offset;
    return true;
}

struct unwind_rule unwind_rule_from_row(const struct unwind_row *row, bool is_signal_frame)
{
    if (row->registers[REGISTER_RIP].kind == PLACE_UNDEFINED)
        return (struct unwind_rule){.kind = RULE_THREAD_ENTRY};
    struct unwind_rule rule = {.kind = RULE_SIMPLE, .is_signal_frame = is_signal_frame};
    if (!shorten(row, &rule)) {
        rule.kind = RULE_GENERAL;
        rule.row = row;
    }
    return rule;
}

struct unwind_rule unwind_rule_keeping_row(const struct unwind_row *row, bool is_signal_frame,
                                           struct arena *rows)
{
    struct unwind_rule rule = unwind_rule_from_row(row, is_signal_frame);
    if (rule.kind == RULE_GENERAL)
        rule.row = arena_copy(rows, row, sizeof *row);
    return rule;
}
