/* arithmetic.c: the integer instructions that compilers use on the way to an address or a branch.
 */
#include "isa/emulation/machine.h"

/* One operation at work. */
struct work {
    struct emulator *emulator;
    const struct operation *operation;
    unsigned size_bytes; /* Of its first operand. */
};

static struct value get(const struct work *work, size_t position)
{
    return machine_get(work->emulator, work->operation, work->operation->operands[position]);
}

/* Sources come last: `back` is 1 for the last operand. */
static struct value source(const struct work *work, size_t back)
{
    struct value value = get(work, work->operation->operand_count - back);
    value.bits &= machine_mask(work->size_bytes);
    return value;
}

static void put(const struct work *work, size_t position, struct value value)
{
    if (!work->operation->only_compares)
        machine_put(work->emulator, work->operation->operands[position], value);
}

static struct value get_register(const struct work *work, enum general_register number)
{
    return machine_get(work->emulator, work->operation, machine_register(number, work->size_bytes));
}

static void put_register(const struct work *work, enum general_register number, struct value value)
{
    machine_put(work->emulator, machine_register(number, work->size_bytes), value);
}

static bool top_bit(const struct work *work, uint64_t bits)
{
    return bits & ~(machine_mask(work->size_bytes) >> 1) & machine_mask(work->size_bytes);
}

static struct value with_flags(const struct work *work, struct value result, bool carry,
                               bool overflow)
{
    result.bits &= machine_mask(work->size_bytes);
    if (work->operation->writes_flags)
        work->emulator->flags = (struct flags){.carry = carry,
                                               .zero = result.bits == 0,
                                               .sign = top_bit(work, result.bits),
                                               .overflow = overflow,
                                               .parity = !__builtin_parity((uint8_t)result.bits),
                                               .carry_doubt = result.doubt,
                                               .doubt = result.doubt};
    return result;
}

static struct value add(const struct work *work, struct value a, struct value b, struct value carry)
{
    uint64_t sum = a.bits + b.bits + carry.bits;
    return with_flags(work, (struct value){sum, MAX(MAX(a.doubt, b.doubt), carry.doubt)},
                      top_bit(work, (a.bits & b.bits) | ((a.bits | b.bits) & ~sum)),
                      top_bit(work, (a.bits ^ sum) & (b.bits ^ sum)));
}

static struct value subtract(const struct work *work, struct value a, struct value b,
                             struct value borrow)
{
    uint64_t rest = a.bits - b.bits - borrow.bits;
    return with_flags(work, (struct value){rest, MAX(MAX(a.doubt, b.doubt), borrow.doubt)},
                      top_bit(work, (~a.bits & b.bits) | ((~a.bits | b.bits) & rest)),
                      top_bit(work, (a.bits ^ b.bits) & (a.bits ^ rest)));
}

/* As in `xor eax, eax`, whose result is known whatever the register held. */
static bool cancels_itself(const struct operation *operation)
{
    const struct operand *operands = operation->operands;
    return (operation->kind == OPERATION_XOR || operation->kind == OPERATION_SUBTRACT ||
            operation->kind == OPERATION_SUBTRACT_CARRY) &&
           operands[0].kind == OPERAND_REGISTER && operands[1].kind == OPERAND_REGISTER &&
           operands[0].number == operands[1].number;
}

static struct value keep_low_bits(const struct work *work, struct value a, struct value count)
{
    unsigned bit_count = (uint8_t)count.bits;
    bool keeps_all = bit_count >= 8 * work->size_bytes;
    uint64_t kept = keeps_all ? a.bits : a.bits & ((UINT64_C(1) << bit_count) - 1);
    return with_flags(work, (struct value){kept, MAX(a.doubt, count.doubt)}, keeps_all, false);
}

static struct value multiply(const struct work *work, struct value a, struct value b)
{
    __int128 product = (__int128)machine_signed(a.bits, work->size_bytes) *
                       machine_signed(b.bits, work->size_bytes);
    bool overflows = product != machine_signed((uint64_t)product, work->size_bytes);
    return with_flags(work, (struct value){(uint64_t)product, MAX(a.doubt, b.doubt)}, overflows,
                      overflows);
}

static struct value combine(const struct work *work)
{
    const struct flags *flags = &work->emulator->flags;
    const struct value zero = {0}, carry = {flags->carry, flags->carry_doubt};
    bool cancels = cancels_itself(work->operation);
    struct value a = cancels ? zero : source(work, 2), b = cancels ? zero : source(work, 1);
    uint16_t doubt = MAX(a.doubt, b.doubt);
    switch (work->operation->kind) {
    case OPERATION_ADD:
        return add(work, a, b, zero);
    case OPERATION_ADD_CARRY:
        return add(work, a, b, carry);
    case OPERATION_SUBTRACT:
        return subtract(work, a, b, zero);
    case OPERATION_SUBTRACT_CARRY:
        return subtract(work, a, b, carry);
    case OPERATION_AND:
        return with_flags(work, (struct value){a.bits & b.bits, doubt}, false, false);
    case OPERATION_AND_NOT:
        return with_flags(work, (struct value){~a.bits & b.bits, doubt}, false, false);
    case OPERATION_OR:
        return with_flags(work, (struct value){a.bits | b.bits, doubt}, false, false);
    case OPERATION_XOR:
        return with_flags(work, (struct value){a.bits ^ b.bits, doubt}, false, false);
    case OPERATION_KEEP_LOW_BITS:
        return keep_low_bits(work, a, b);
    default:
        return multiply(work, a, b);
    }
}

static struct value step_by_one(const struct work *work, struct value a)
{
    struct flags *flags = &work->emulator->flags;
    const struct value zero = {0}, one = {.bits = 1}, carry = {flags->carry, flags->carry_doubt};
    struct value result = work->operation->kind == OPERATION_INCREMENT
                              ? add(work, a, one, zero)
                              : subtract(work, a, one, zero);
    flags->carry = carry.bits;
    flags->carry_doubt = carry.doubt;
    return result;
}

static struct value find_bit(const struct work *work, struct value a)
{
    with_flags(work, a, false, false);
    if (a.bits == 0) {
        struct value old = get(work, 0);
        return (struct value){old.bits, MAX(old.doubt, a.doubt)};
    }
    bool is_lowest = work->operation->kind == OPERATION_FIND_LOWEST;
    return (struct value){is_lowest ? __builtin_ctzll(a.bits) : 63 - __builtin_clzll(a.bits),
                          a.doubt};
}

static struct value transform(const struct work *work)
{
    const struct value zero = {0}, a = source(work, 1);
    unsigned width = 8 * work->size_bytes;
    struct value result = a;
    switch (work->operation->kind) {
    case OPERATION_INCREMENT:
    case OPERATION_DECREMENT:
        return step_by_one(work, a);
    case OPERATION_NEGATE:
        return subtract(work, zero, a, zero);
    case OPERATION_NOT:
        return (struct value){~a.bits, a.doubt};
    case OPERATION_SWAP_BYTES:
        return (struct value){__builtin_bswap64(a.bits) >> (64 - width), a.doubt};
    case OPERATION_COUNT_ONES:
        result.bits = __builtin_popcountll(a.bits);
        return with_flags(work, result, false, false);
    case OPERATION_COUNT_LEADING:
        result.bits = a.bits ? __builtin_clzll(a.bits) - (64 - width) : width;
        return with_flags(work, result, a.bits == 0, false);
    case OPERATION_COUNT_TRAILING:
        result.bits = a.bits ? (unsigned)__builtin_ctzll(a.bits) : width;
        return with_flags(work, result, a.bits == 0, false);
    case OPERATION_CLEAR_LOWEST:
        result.bits &= a.bits - 1;
        return with_flags(work, result, a.bits == 0, false);
    default:
        return find_bit(work, a);
    }
}

static struct value rotate(const struct work *work, struct value a, unsigned count)
{
    unsigned width = 8 * work->size_bytes;
    bool is_left = work->operation->kind == OPERATION_ROTATE_LEFT;
    unsigned left = (is_left ? count : width - count % width) % width;
    if (work->operation->writes_flags) /* No compiler reads them. */
        work->emulator->flags.doubt = work->emulator->flags.carry_doubt =
            machine_unknown(work->emulator).doubt;
    return (struct value){left ? a.bits << left | a.bits >> (width - left) : a.bits, a.doubt};
}

static struct value shift(const struct work *work)
{
    struct value a = source(work, 2), amount = source(work, 1);
    unsigned count = amount.bits & (work->size_bytes == 8 ? 63 : 31);
    a.doubt = MAX(a.doubt, amount.doubt);
    if (count == 0 && doubt_is_known(amount.doubt))
        return a;
    count = MAX(count, 1);
    int64_t number = machine_signed(a.bits, work->size_bytes);
    bool last_out = top_bit(work, a.bits << (count - 1));
    switch (work->operation->kind) {
    case OPERATION_SHIFT_LEFT:
        return with_flags(work, (struct value){a.bits << count, a.doubt}, last_out,
                          last_out != top_bit(work, a.bits << count));
    case OPERATION_SHIFT_RIGHT:
        return with_flags(work, (struct value){a.bits >> count, a.doubt}, a.bits >> (count - 1) & 1,
                          number < 0);
    case OPERATION_SHIFT_SIGNED:
        return with_flags(work, (struct value){(uint64_t)(number >> count), a.doubt},
                          number >> (count - 1) & 1, false);
    default:
        return rotate(work, a, count);
    }
}

static unsigned __int128 widen(const struct work *work, uint64_t bits)
{
    return work->operation->is_signed ? (unsigned __int128)machine_signed(bits, work->size_bytes)
                                      : bits;
}

static void multiply_wide(const struct work *work)
{
    bool is_pair = work->operation->kind == OPERATION_MULTIPLY_PAIR;
    struct value a = get_register(work, is_pair ? GENERAL_RDX : GENERAL_RAX), b = source(work, 1);
    unsigned __int128 product = widen(work, a.bits) * widen(work, b.bits);
    struct value low = {(uint64_t)product & machine_mask(work->size_bytes), MAX(a.doubt, b.doubt)};
    struct value high = {(uint64_t)(product >> (8 * work->size_bytes)), low.doubt};
    bool overflows = product != widen(work, low.bits);
    with_flags(work, low, overflows, overflows);
    if (is_pair) {
        put(work, 1, low);
        put(work, 0, high);
    } else {
        put_register(work, GENERAL_RAX, low);
        put_register(work, GENERAL_RDX, high);
    }
}

static void divide(const struct work *work)
{
    struct value low = get_register(work, GENERAL_RAX), high = get_register(work, GENERAL_RDX);
    struct value divisor = source(work, 1);
    uint16_t doubt = MAX(MAX(low.doubt, high.doubt), divisor.doubt);
    machine_forget(work->emulator, work->operation);
    if (divisor.bits == 0)
        return;
    /* By magnitudes, which cannot overflow. */
    unsigned __int128 a = widen(work, high.bits) << (8 * work->size_bytes) | low.bits;
    unsigned __int128 b = widen(work, divisor.bits);
    bool is_a_negative = work->operation->is_signed && top_bit(work, high.bits);
    bool is_b_negative = work->operation->is_signed && top_bit(work, divisor.bits);
    a = is_a_negative ? -a : a;
    b = is_b_negative ? -b : b;
    uint64_t quotient = (uint64_t)(a / b), rest = (uint64_t)(a % b);
    put_register(work, GENERAL_RAX,
                 (struct value){is_a_negative != is_b_negative ? -quotient : quotient, doubt});
    put_register(work, GENERAL_RDX, (struct value){is_a_negative ? -rest : rest, doubt});
}

static struct value choose(struct value condition, struct value if_true, struct value if_false)
{
    struct value chosen = condition.bits ? if_true : if_false;
    return (struct value){chosen.bits, MAX(chosen.doubt, condition.doubt)};
}

static void exchange(const struct work *work)
{
    const struct value zero = {0}, old = get(work, 0), other = get(work, 1);
    if (work->operation->kind != OPERATION_EXCHANGE_IF_EQUAL) {
        bool adds = work->operation->kind == OPERATION_EXCHANGE_ADD;
        put(work, 1, old);
        put(work, 0, adds ? add(work, old, other, zero) : other);
        return;
    }
    struct value difference = subtract(work, get_register(work, GENERAL_RAX), old, zero);
    put(work, 0, choose(difference, old, other));
    if (difference.bits || !doubt_is_known(difference.doubt))
        put_register(work, GENERAL_RAX, (struct value){old.bits, difference.doubt});
}

static void test_bit(const struct work *work)
{
    struct value a = source(work, 2), position = source(work, 1);
    work->emulator->flags.carry = a.bits >> (position.bits % (8ULL * work->size_bytes)) & 1;
    work->emulator->flags.carry_doubt = MAX(a.doubt, position.doubt);
}

static struct value extend_sign(const struct work *work, unsigned shift_bits)
{
    struct value a = get(work, 1);
    int64_t number = machine_signed(a.bits, work->operation->operands[1].size_bytes);
    return (struct value){(uint64_t)(number >> shift_bits), a.doubt};
}

/* Of an operation whose one result goes to its first operand. */
static struct value result_of(const struct work *work)
{
    const struct operation *operation = work->operation;
    switch (operation->kind) {
    case OPERATION_MOVE:
        return get(work, 1);
    case OPERATION_MOVE_SIGNED:
        return extend_sign(work, 0);
    case OPERATION_SPREAD_SIGN:
        return extend_sign(work, 63);
    case OPERATION_ADDRESS:
        return machine_address(work->emulator, &operation->memory);
    case OPERATION_SET_IF:
        return machine_condition(work->emulator, operation->condition);
    case OPERATION_MOVE_IF:
        return choose(machine_condition(work->emulator, operation->condition), get(work, 1),
                      get(work, 0));
    case OPERATION_SHIFT_LEFT ... OPERATION_ROTATE_RIGHT:
        return shift(work);
    case OPERATION_ADD ... OPERATION_MULTIPLY:
        return combine(work);
    default:
        return transform(work);
    }
}

void arithmetic_run(struct emulator *emulator, const struct operation *operation)
{
    const struct work work = {emulator, operation, operation->operands[0].size_bytes};
    switch (operation->kind) {
    case OPERATION_OTHER:
        machine_forget(emulator, operation);
        break;
    case OPERATION_EXCHANGE ... OPERATION_EXCHANGE_IF_EQUAL:
        exchange(&work);
        break;
    case OPERATION_MULTIPLY_WIDE:
    case OPERATION_MULTIPLY_PAIR:
        multiply_wide(&work);
        break;
    case OPERATION_DIVIDE:
        divide(&work);
        break;
    case OPERATION_TEST_BIT:
        test_bit(&work);
        break;
    default:
        put(&work, 0, result_of(&work));
    }
}
