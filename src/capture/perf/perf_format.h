/* perf_format.h: the numbers and the byte order of Linux's perf_event records. It stands in for
 * <linux/perf_event.h> on any system, and its names differ so that a file can include both. */
#pragma once

#include "base/cursor.h"

/* X(ID, number). From 64 on they are perf's own, and occur only in files. */
#define PERF_KINDS(X)          \
    X(MMAP, 1)                 \
    X(LOST, 2)                 \
    X(COMM, 3)                 \
    X(EXIT, 4)                 \
    X(THROTTLE, 5)             \
    X(UNTHROTTLE, 6)           \
    X(FORK, 7)                 \
    X(READ, 8)                 \
    X(SAMPLE, 9)               \
    X(MMAP2, 10)               \
    X(AUX, 11)                 \
    X(ITRACE_START, 12)        \
    X(LOST_SAMPLES, 13)        \
    X(SWITCH, 14)              \
    X(SWITCH_CPU_WIDE, 15)     \
    X(NAMESPACES, 16)          \
    X(KSYMBOL, 17)             \
    X(BPF_EVENT, 18)           \
    X(CGROUP, 19)              \
    X(TEXT_POKE, 20)           \
    X(AUX_OUTPUT_HW_ID, 21)    \
    X(CALLCHAIN_DEFERRED, 22)  \
    X(HEADER_ATTR, 64)         \
    X(HEADER_EVENT_TYPE, 65)   \
    X(HEADER_TRACING_DATA, 66) \
    X(HEADER_BUILD_ID, 67)     \
    X(FINISHED_ROUND, 68)      \
    X(ID_INDEX, 69)            \
    X(AUXTRACE_INFO, 70)       \
    X(AUXTRACE, 71)            \
    X(AUXTRACE_ERROR, 72)      \
    X(THREAD_MAP, 73)          \
    X(CPU_MAP, 74)             \
    X(STAT_CONFIG, 75)         \
    X(STAT, 76)                \
    X(STAT_ROUND, 77)          \
    X(EVENT_UPDATE, 78)        \
    X(TIME_CONV, 79)           \
    X(HEADER_FEATURE, 80)      \
    X(COMPRESSED, 81)          \
    X(FINISHED_INIT, 82)       \
    X(COMPRESSED2, 83)         \
    X(BPF_METADATA, 84)

#define AS_PERF_KIND(id, number) PERF_KIND_##id = (number),
enum perf_kind {
    PERF_KINDS(AS_PERF_KIND) PERF_KIND_LAST_KERNEL = PERF_KIND_CALLCHAIN_DEFERRED
};

enum {
    PERF_HEADER_BYTES = 8,
    PERF_WORD_BYTES = 8,
    PERF_BUILD_ID_BYTES = 20,
};

/* In a record's `misc`. The upper bits mean something else for each kind. */
enum perf_misc {
    PERF_MISC_MODE_MASK = 7,
    PERF_MISC_KERNEL = 1,
    PERF_MISC_USER = 2,
    PERF_MISC_GUEST_KERNEL = 4,
    PERF_MISC_MAPS_DATA = 1 << 13,
    PERF_MISC_IS_EXEC = 1 << 13,
    PERF_MISC_SWITCHES_OUT = 1 << 13,
    PERF_MISC_IS_PREEMPTED = 1 << 14,
    PERF_MISC_HAS_BUILD_ID = 1 << 14,
    PERF_MISC_HAS_BUILD_ID_SIZE = 1 << 15,
};

/* An event's sample_type. */
enum perf_field {
    PERF_FIELD_IP = 1 << 0,
    PERF_FIELD_TID = 1 << 1,
    PERF_FIELD_TIME = 1 << 2,
    PERF_FIELD_ADDRESS = 1 << 3,
    PERF_FIELD_READ = 1 << 4,
    PERF_FIELD_CHAIN = 1 << 5,
    PERF_FIELD_ID = 1 << 6,
    PERF_FIELD_CPU = 1 << 7,
    PERF_FIELD_PERIOD = 1 << 8,
    PERF_FIELD_STREAM_ID = 1 << 9,
    PERF_FIELD_RAW = 1 << 10,
    PERF_FIELD_BRANCHES = 1 << 11,
    PERF_FIELD_REGISTERS = 1 << 12,
    PERF_FIELD_STACK = 1 << 13,
    PERF_FIELD_WEIGHT = 1 << 14,
    PERF_FIELD_DATA_SOURCE = 1 << 15,
    PERF_FIELD_IDENTIFIER = 1 << 16,
    PERF_FIELD_WEIGHT_STRUCT = 1 << 24,
};

/* An event's read_format. */
enum perf_read_option {
    PERF_READ_ENABLED = 1 << 0,
    PERF_READ_RUNNING = 1 << 1,
    PERF_READ_ID = 1 << 2,
    PERF_READ_GROUP = 1 << 3,
    PERF_READ_LOST = 1 << 4,
};

/* What an event's attributes say of the shape of its records. */
struct perf_layout {
    uint64_t fields;         /* sample_type */
    uint64_t read_options;   /* read_format */
    uint64_t branch_options; /* branch_sample_type */
    uint64_t register_mask;  /* sample_regs_user */
    bool has_identity;       /* sample_id_all */
    bool is_big_endian;
    bool is_foreign; /* The registers are not those of x86. */
};

/* A cursor over numbers in the byte order of the machine that wrote them. */
struct perf_cursor {
    struct cursor bytes;
    bool is_big_endian;
};

static inline struct perf_cursor perf_cursor_over(struct bytes bytes, bool is_big_endian)
{
    return (struct perf_cursor){cursor_over(bytes), is_big_endian};
}

static inline uint64_t perf_uint(struct perf_cursor *in, size_t width_bytes)
{
    uint64_t value = cursor_uint(&in->bytes, width_bytes);
    return in->is_big_endian ? __builtin_bswap64(value) >> (64 - 8 * width_bytes) : value;
}

static inline uint16_t perf_u16(struct perf_cursor *in)
{
    return (uint16_t)perf_uint(in, 2);
}

static inline uint32_t perf_u32(struct perf_cursor *in)
{
    return (uint32_t)perf_uint(in, 4);
}

static inline uint64_t perf_u64(struct perf_cursor *in)
{
    return perf_uint(in, 8);
}

/* Splits off the next `count` items. The count may be anything. */
static inline struct perf_cursor perf_items(struct perf_cursor *in, uint64_t count,
                                            size_t item_bytes)
{
    uint64_t size_bytes = count > UINT32_MAX ? UINT64_MAX : count * item_bytes;
    return perf_cursor_over(cursor_bytes(&in->bytes, size_bytes), in->is_big_endian);
}
