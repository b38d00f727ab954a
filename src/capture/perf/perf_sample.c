#include "capture/perf/perf_sample.h"

enum {
    REGISTERS_NONE = 0,
    REGISTERS_32_BIT = 1,
    X86_SP = 7,
    X86_IP = 8,
    X86_FLAGS = 9,
    BRANCH_BYTES = 24,
    BRANCHES_HAVE_INDEX = 1 << 17,
    BRANCHES_HAVE_COUNTERS = 1 << 19,
};

/* In a call chain, these say whose addresses follow. */
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define CONTEXT_LOWEST ((uint64_t)-4095)

/* The kernel's number of each register in capture_sample. */
static const uint8_t x86_registers[CAPTURE_REGISTER_COUNT] = {
    0, 3, 2, 1, 4, 5, 6, X86_SP, 16, 17, 18, 19, 20, 21, 22, 23, X86_IP};

static void skip_words(struct perf_cursor *in, uint64_t mask)
{
    perf_items(in, (uint64_t)__builtin_popcountll(mask), PERF_WORD_BYTES);
}

static void read_counters(struct perf_decoder *decoder, uint64_t options, struct perf_cursor *in)
{
    uint64_t first = perf_u64(in);
    bool is_group = options & PERF_READ_GROUP;
    skip_words(in, options & (PERF_READ_ENABLED | PERF_READ_RUNNING));
    for (uint64_t left = is_group ? first : 1; left > 0 && !in->bytes.failed; left--) {
        struct perf_reading reading = {.value = is_group ? perf_u64(in) : first};
        reading.id = options & PERF_READ_ID ? perf_u64(in) : 0;
        skip_words(in, options & PERF_READ_LOST);
        VEC_PUSH(&decoder->readings, reading);
    }
}

static void read_chain(struct perf_decoder *decoder, struct perf_cursor *in)
{
    struct perf_cursor chain = perf_items(in, perf_u64(in), PERF_WORD_BYTES);
    for (uint64_t context = 0; cursor_left(&chain.bytes);) {
        uint64_t vaddr = perf_u64(&chain);
        if (vaddr >= CONTEXT_LOWEST)
            context = vaddr;
        else if (context == CONTEXT_KERNEL)
            VEC_PUSH(&decoder->kernel_frames, vaddr);
        else if (context == CONTEXT_USER)
            VEC_PUSH(&decoder->user_frames, vaddr);
    }
}

static void skip_branches(uint64_t options, struct perf_cursor *in)
{
    uint64_t count = perf_u64(in);
    skip_words(in, options & BRANCHES_HAVE_INDEX);
    perf_items(in, count, BRANCH_BYTES + (options & BRANCHES_HAVE_COUNTERS ? PERF_WORD_BYTES : 0));
}

static void read_registers(struct capture_sample *sample, const struct perf_layout *layout,
                           struct perf_cursor *in)
{
    uint64_t abi = perf_u64(in), values[64];
    if (abi == REGISTERS_NONE)
        return;
    uint64_t mask = layout->register_mask;
    for (uint64_t left = mask; left; left &= left - 1)
        values[__builtin_ctzll(left)] = perf_u64(in);
    for (size_t i = 0; i < CAPTURE_REGISTER_COUNT; i++)
        sample->registers[i] = mask >> x86_registers[i] & 1 ? values[x86_registers[i]] : 0;
    sample->flags = mask >> X86_FLAGS & 1 ? (uint32_t)values[X86_FLAGS] : 0;
    sample->is_32_bit = abi == REGISTERS_32_BIT;
    sample->has_registers = !layout->is_foreign && layout->fields & PERF_FIELD_STACK &&
                            mask >> X86_SP & 1 && mask >> X86_IP & 1;
}

/* The record has room for the whole request, and says afterwards how much was copied. */
static struct bytes read_stack(struct perf_cursor *in)
{
    struct bytes stack = cursor_bytes(&in->bytes, perf_u64(in));
    uint64_t copied_bytes = stack.data ? perf_u64(in) : 0;
    stack.size_bytes = MIN(stack.size_bytes, copied_bytes);
    return stack;
}

static void read_access(struct capture_access *access, uint64_t fields, struct perf_cursor *in)
{
    if (fields & (PERF_FIELD_WEIGHT | PERF_FIELD_WEIGHT_STRUCT)) {
        uint64_t weight = perf_u64(in);
        access->latency_cycles =
            (uint32_t)(fields & PERF_FIELD_WEIGHT_STRUCT ? weight : MIN(weight, UINT32_MAX));
    }
    if (fields & PERF_FIELD_DATA_SOURCE)
        access->source = perf_u64(in);
}

/* A chain starts where the interrupt came, and a precise sample knows better where the event was.
 * Code of a guest or a hypervisor is in no mapping of the process, so it counts as the kernel's. */
static void start_chain_at_sample(struct perf_decoder *decoder, const struct perf_record *record)
{
    unsigned mode = record->misc & PERF_MISC_MODE_MASK;
    if (mode == PERF_MISC_USER || mode == 0) {
        decoder->kernel_frames.count = 0;
        VEC_EXTEND(&decoder->user_frames, 1);
        decoder->user_frames.items[0] = record->pc_vaddr;
    } else {
        VEC_EXTEND(&decoder->kernel_frames, 1);
        decoder->kernel_frames.items[0] = mode == PERF_MISC_KERNEL ? record->pc_vaddr : 0;
    }
}

void perf_sample_read(struct perf_decoder *decoder, const struct perf_layout *layout,
                      struct perf_record *record)
{
    struct capture_sample *sample = &decoder->sample;
    struct perf_cursor *in = &record->body;
    uint64_t fields = layout->fields;
    *sample = (struct capture_sample){.cpu = record->cpu, .access.data_vaddr = record->data_vaddr};
    decoder->readings.count = decoder->kernel_frames.count = decoder->user_frames.count = 0;

    if (fields & PERF_FIELD_PERIOD)
        sample->period = perf_u64(in);
    if (fields & PERF_FIELD_READ)
        read_counters(decoder, layout->read_options, in);
    if (fields & PERF_FIELD_CHAIN)
        read_chain(decoder, in);
    if (fields & PERF_FIELD_RAW)
        cursor_bytes(&in->bytes, perf_u32(in));
    if (fields & PERF_FIELD_BRANCHES)
        skip_branches(layout->branch_options, in);
    if (fields & PERF_FIELD_REGISTERS)
        read_registers(sample, layout, in);
    if (fields & PERF_FIELD_STACK)
        sample->stack = read_stack(in);
    read_access(&sample->access, fields, in);

    if (fields & PERF_FIELD_IP)
        start_chain_at_sample(decoder, record);
    sample->kernel_frames = (struct bytes){(const uint8_t *)decoder->kernel_frames.items,
                                           decoder->kernel_frames.count * sizeof(uint64_t)};
    sample->user_frames = decoder->user_frames.items;
    sample->user_frame_count = decoder->user_frames.count;
}
