/* machine.c: see machine.h. */
#include "isa/emulation/machine.h"

#include "base/hash.h"

uint64_t machine_random(struct emulator *emulator)
{
    return hash_u64(++emulator->random_count);
}

struct value machine_unknown(struct emulator *emulator)
{
    return (struct value){machine_random(emulator), emulator->next_doubt++};
}

struct value machine_address(const struct emulator *emulator, const struct memory_operand *memory)
{
    struct value address = {0};
    if (memory->base == GENERAL_RIP)
        address.bits = emulator->pc_vaddr;
    else if (memory->base != GENERAL_NONE)
        address = emulator->registers[memory->base];
    if (memory->index < GENERAL_COUNT) {
        address.bits += emulator->registers[memory->index].bits * memory->scale;
        address.doubt = MAX(address.doubt, emulator->registers[memory->index].doubt);
    }
    address.bits += (uint64_t)memory->displacement;
    if (memory->has_32_bit_address)
        address.bits &= UINT32_MAX;
    if (memory->is_thread_local)
        address.doubt = MAX(address.doubt, DOUBT_THREAD_BASE);
    return address;
}

struct value machine_load(struct emulator *emulator, struct value address, unsigned size_bytes)
{
    struct value value = {.doubt = SHADOW_UNKNOWN};
    if (doubt_is_known(address.doubt))
        value = shadow_memory_load(&emulator->memory, address.bits, size_bytes);
    if (value.doubt != SHADOW_UNKNOWN)
        return (struct value){value.bits, MAX(value.doubt, address.doubt)};
    value = machine_unknown(emulator);
    /* So that a pointer that is loaded twice is the same both times. */
    machine_store(emulator, address, size_bytes, value);
    value.bits &= machine_mask(size_bytes);
    return value;
}

void machine_store(struct emulator *emulator, struct value address, unsigned size_bytes,
                   struct value value)
{
    value.doubt = MAX(value.doubt, address.doubt);
    if (doubt_is_known(address.doubt))
        shadow_memory_store(&emulator->memory, address.bits, size_bytes, value);
}

struct value machine_get(struct emulator *emulator, const struct operation *operation,
                         struct operand operand)
{
    struct value value = emulator->registers[operand.number];
    switch (operand.kind) {
    case OPERAND_REGISTER:
        return (struct value){value.bits & machine_mask(operand.size_bytes),
                              operand.size_bytes == 1 ? emulator->low_byte_doubts[operand.number]
                                                      : value.doubt};
    case OPERAND_HIGH_BYTE:
        return (struct value){value.bits >> 8 & UINT8_MAX, value.doubt};
    case OPERAND_MEMORY:
        return machine_load(emulator, emulator->address, operand.size_bytes);
    case OPERAND_RELATIVE:
        return (struct value){.bits = emulator->pc_vaddr + operation->constant};
    default:
        return (struct value){.bits = operation->constant};
    }
}

void machine_put(struct emulator *emulator, struct operand operand, struct value value)
{
    if (operand.kind == OPERAND_MEMORY) {
        machine_store(emulator, emulator->address, operand.size_bytes, value);
        return;
    }
    struct value *whole = &emulator->registers[operand.number];
    unsigned shift = operand.kind == OPERAND_HIGH_BYTE ? 8 : 0;
    uint64_t mask = machine_mask(operand.size_bytes) << shift;
    if (operand.size_bytes >= 4)
        *whole = (struct value){0};
    whole->bits = (whole->bits & ~mask) | (value.bits << shift & mask);
    whole->doubt = MAX(whole->doubt, value.doubt);
    if (!shift)
        emulator->low_byte_doubts[operand.number] = value.doubt;
}

struct value machine_condition(const struct emulator *emulator, unsigned condition)
{
    const struct flags *flags = &emulator->flags;
    bool is_less = flags->sign != flags->overflow;
    /* In pairs, of which the odd one is the opposite. */
    const struct value pairs[] = {
        {flags->overflow, flags->doubt},
        {flags->carry, flags->carry_doubt},
        {flags->zero, flags->doubt},
        {flags->carry || flags->zero, MAX(flags->carry_doubt, flags->doubt)},
        {flags->sign, flags->doubt},
        {flags->parity, flags->doubt},
        {is_less, flags->doubt},
        {is_less || flags->zero, flags->doubt},
    };
    return (struct value){pairs[condition / 2].bits ^ (condition & 1), pairs[condition / 2].doubt};
}

void machine_forget(struct emulator *emulator, const struct operation *operation)
{
    for (unsigned left = operation->written_registers; left; left &= left - 1)
        machine_put(emulator, machine_register(__builtin_ctz(left), 8), machine_unknown(emulator));
    if (operation->writes_flags)
        emulator->flags.doubt = emulator->flags.carry_doubt = machine_unknown(emulator).doubt;
    if (operation->memory.is_written)
        machine_store(emulator, emulator->address, operation->memory.size_bytes,
                      (struct value){.doubt = SHADOW_UNKNOWN});
}
