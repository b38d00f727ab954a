#include "capture/perf_records_linux.h"

#include <asm/perf_regs.h>
#include <time.h>

#include "base/cursor.h"
#include "capture/map_name.h"

enum {
    /* The origin starts a sample, and ends every other record. */
    ORIGIN_BYTES = 24,
    ADDRESS_BYTES = 8,
};

/* The kernel's number of each register in capture_sample. */
static const uint8_t kernel_registers[CAPTURE_REGISTER_COUNT] = {
    PERF_REG_X86_AX,  PERF_REG_X86_DX,  PERF_REG_X86_CX,  PERF_REG_X86_BX,  PERF_REG_X86_SI,
    PERF_REG_X86_DI,  PERF_REG_X86_BP,  PERF_REG_X86_SP,  PERF_REG_X86_R8,  PERF_REG_X86_R9,
    PERF_REG_X86_R10, PERF_REG_X86_R11, PERF_REG_X86_R12, PERF_REG_X86_R13, PERF_REG_X86_R14,
    PERF_REG_X86_R15, PERF_REG_X86_IP};
/* All but the flags and the segment registers. */
#define REGISTER_MASK UINT64_C(0xff01ff)

static struct perf_event_attr software_event(uint64_t config)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = PERF_TYPE_SOFTWARE,
        .config = config,
        .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .sample_id_all = 1,
        .disabled = 1,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

struct perf_event_attr perf_records_sample_event(uint64_t period_ns, uint32_t stack_copy_bytes,
                                                 bool samples_kernel)
{
    struct perf_event_attr event = software_event(PERF_COUNT_SW_CPU_CLOCK);
    event.sample_period = period_ns;
    event.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    event.sample_regs_user = REGISTER_MASK;
    event.sample_stack_user = stack_copy_bytes;
    if (samples_kernel) {
        event.sample_type |= PERF_SAMPLE_CALLCHAIN;
        event.exclude_kernel = 0;
        event.exclude_callchain_user = 1;
    }
    return event;
}

struct perf_event_attr perf_records_tracking_event(void)
{
    struct perf_event_attr event = software_event(PERF_COUNT_SW_DUMMY);
    event.mmap = event.mmap2 = 1;
    event.comm = event.comm_exec = 1;
    event.task = 1;
    event.context_switch = 1;
    return event;
}

struct perf_event_attr perf_records_ring_event(uint32_t wake_bytes)
{
    struct perf_event_attr event = software_event(PERF_COUNT_SW_DUMMY);
    event.inherit = 0;
    event.watermark = 1;
    event.wakeup_watermark = wake_bytes;
    return event;
}

struct header {
    uint32_t type;
    uint16_t misc;
    struct perf_origin origin;
    struct cursor body;
};

static struct header read_header(struct bytes record)
{
    struct cursor in = cursor_over(record);
    struct header header = {.type = cursor_u32(&in)};
    struct perf_origin *origin = &header.origin;
    header.misc = cursor_u16(&in);
    cursor_u16(&in);
    if (header.type == PERF_RECORD_SAMPLE)
        origin->identifier = cursor_u64(&in);
    else
        header.body = cursor_over(cursor_bytes(&in, cursor_left(&in) - ORIGIN_BYTES));
    origin->pid = cursor_u32(&in);
    origin->tid = cursor_u32(&in);
    origin->time_ns = cursor_u64(&in);
    if (header.type == PERF_RECORD_SAMPLE)
        header.body = in;
    else
        origin->identifier = cursor_u64(&in);
    origin->is_exec = header.type == PERF_RECORD_COMM && header.misc & PERF_RECORD_MISC_COMM_EXEC;
    return header;
}

struct perf_origin perf_records_origin(struct bytes record)
{
    return read_header(record).origin;
}

static struct bytes read_kernel_frames(struct cursor *in)
{
    uint16_t count = (uint16_t)cursor_u64(in);
    struct cursor chain = cursor_over(cursor_bytes(in, (uint64_t)count * ADDRESS_BYTES));
    if (cursor_u64(&chain) != (uint64_t)PERF_CONTEXT_KERNEL)
        return (struct bytes){0};
    return cursor_bytes(&chain, cursor_left(&chain));
}

static void read_sample(struct perf_decoder *decoder, struct cursor *in)
{
    struct capture_sample *sample = &decoder->sample;
    sample->kernel_frames = decoder->samples_kernel ? read_kernel_frames(in) : (struct bytes){0};
    uint64_t abi = cursor_u64(in);
    sample->has_registers = abi != PERF_SAMPLE_REGS_ABI_NONE;
    sample->is_32_bit = abi == PERF_SAMPLE_REGS_ABI_32;
    if (sample->has_registers) {
        uint64_t values[PERF_REG_X86_64_MAX];
        for (uint64_t left = REGISTER_MASK; left; left &= left - 1)
            values[__builtin_ctzll(left)] = cursor_u64(in);
        for (size_t i = 0; i < CAPTURE_REGISTER_COUNT; i++)
            sample->registers[i] = values[kernel_registers[i]];
    }
    /* The record has room for the whole request, and says afterwards how much was copied. */
    sample->stack = cursor_bytes(in, cursor_u64(in));
    uint64_t copied_bytes = sample->stack.data ? cursor_u64(in) : 0;
    sample->stack.size_bytes = MIN(sample->stack.size_bytes, copied_bytes);
}

static char *read_name(struct perf_decoder *decoder, struct cursor *in)
{
    text_set_length(&decoder->name, 0);
    text_printf(&decoder->name, "%s", cursor_string(in));
    return decoder->name.data;
}

static void read_map(struct perf_decoder *decoder, struct cursor *in, struct capture_map *map)
{
    cursor_u64(in); /* The thread again. */
    map->start_vaddr = cursor_u64(in);
    map->size_bytes = cursor_u64(in);
    map->file_offset = cursor_u64(in);
    uint32_t major = cursor_u32(in);
    uint32_t minor = cursor_u32(in);
    map->device = map_name_device(major, minor);
    map->inode = cursor_u64(in);
    cursor_bytes(in, 16); /* The inode's generation, the protection and the flags. */
    map_name_classify(read_name(decoder, in), map);
}

enum perf_record_kind perf_records_decode(struct perf_decoder *decoder, struct bytes record,
                                          struct capture_event *out)
{
    struct header header = read_header(record);
    out->pid = header.origin.pid;
    out->tid = header.origin.tid;
    out->time_ns = header.origin.time_ns;
    struct cursor *in = &header.body;
    switch (header.type) {
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        return header.misc & PERF_RECORD_MISC_SWITCH_OUT ? PERF_RECORDS_SWITCH_OUT
                                                         : PERF_RECORDS_SWITCH_IN;
    case PERF_RECORD_SAMPLE:
        out->kind = CAPTURE_SAMPLE;
        out->sample = &decoder->sample;
        read_sample(decoder, in);
        break;
    case PERF_RECORD_MMAP2:
        out->kind = CAPTURE_MAP;
        read_map(decoder, in, &out->map);
        break;
    case PERF_RECORD_COMM: /* One thread may rename another. */
        out->kind = header.origin.is_exec ? CAPTURE_EXEC : CAPTURE_RENAME;
        out->pid = cursor_u32(in);
        out->tid = cursor_u32(in);
        out->name = read_name(decoder, in);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        out->kind = header.type == PERF_RECORD_FORK ? CAPTURE_THREAD_START : CAPTURE_THREAD_END;
        out->pid = cursor_u32(in);
        out->parent.pid = cursor_u32(in);
        out->tid = cursor_u32(in);
        out->parent.tid = cursor_u32(in);
        break;
    case PERF_RECORD_LOST:
        out->kind = CAPTURE_LOST_SAMPLES;
        cursor_u64(in); /* The event's id. */
        out->lost.count = cursor_u64(in);
        break;
    case PERF_RECORD_THROTTLE:
        out->kind = CAPTURE_THROTTLE;
        break;
    default:
        return PERF_RECORDS_IGNORED;
    }
    return in->failed ? PERF_RECORDS_IGNORED : PERF_RECORDS_EVENT;
}
