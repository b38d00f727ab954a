/* record.h: what a ring holds. Records are whole 8-byte words, start with their kind in one byte,
 * and never span two segments. Times are on the monotonic clock.
 *
 * A short record is one word, and takes what it lacks from the records before it. A long record is
 * a wire_record, then wire_arguments without their trailing zero words, then data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum wire_kind {
    /* Short: the kind, the low 24 bits of the time, and a 32-bit name id. */
    WIRE_SHORT_BEGIN = 1, /* A nested task without ids. */
    WIRE_SHORT_END,       /* The name is that of the domain. */
    /* Short: the kind and a 56-bit value. */
    WIRE_SHORT_STACK,  /* Sets `stack_vaddr`. */
    WIRE_SHORT_DOMAIN, /* Sets `domain`. */
    WIRE_SHORT_SKIP,   /* The rest of the segment is empty. */

    /* Long. The comments name the fields that each uses, besides `name` and `domain`. */
    WIRE_FIRST_LONG = 16,
    /* The ring's records are from here on by the thread whose id is `value`. Its own stack lies
     * between the first two parts of `id`. */
    WIRE_THREAD = WIRE_FIRST_LONG,
    /* Records were dropped here. They ended as many nested tasks as the high half of `value` says,
     * and then left as many open as the low half. */
    WIRE_GAP,
    /* The first call from some part of a stack. The data is a wire_registers, and the stack from
     * its `rsp` up, by which the recorder finds out whose stack that is. */
    WIRE_STACK_PROBE,

    /* `id`; `other`, the parent; `value`, a function that stands for the name; `stated_ns`. */
    WIRE_TASK_BEGIN,
    WIRE_OVERLAPPED_BEGIN,
    WIRE_REGION_BEGIN,
    WIRE_EVENT_BEGIN,
    WIRE_GROUP,
    /* `id`, `stated_ns`. */
    WIRE_TASK_END,
    WIRE_OVERLAPPED_END,
    WIRE_REGION_END,
    WIRE_EVENT_END,

    WIRE_FRAME_BEGIN,  /* `id` */
    WIRE_FRAME_END,    /* `id` */
    WIRE_FRAME_NEXT,   /* Ends the domain's frame, if there is one, and begins another. */
    WIRE_FRAME_SUBMIT, /* `id`; from `value` to `stated_ns`. */
    WIRE_ID_CREATE,    /* `id` */
    WIRE_ID_DESTROY,   /* `id` */
    WIRE_RELATION,     /* `id`, or none for the current task; `detail`, ITT's relation; `other`. */
    WIRE_MARKER,       /* `id`; `detail`, ITT's scope; `stated_ns`. */
    /* `name` is the key; `id` or `detail`, ITT's scope, says whose; `type`; `value`, or data:
     * a text, or an array of 64-bit numbers. */
    WIRE_METADATA,
    WIRE_COUNTER_SET,      /* `type`, `value`, `stated_ns` */
    WIRE_COUNTER_ADD,      /* `type`, `value` */
    WIRE_COUNTER_METADATA, /* `other.parts[0]`, the key's name id; `type`; `value` or data. */
    WIRE_SYNC_NAME,        /* `value`, the object's address; `name`, the key; data. */
    WIRE_TRACK,            /* `value`, 0 to leave the track; `domain`, the name of its group. */
    WIRE_FIBER,            /* The thread enters the named fiber, or without a name leaves it. */
    WIRE_THREAD_NAME,
    WIRE_THREAD_IGNORE,
    WIRE_PAUSE,
    WIRE_RESUME,
    WIRE_DETACH,
    /* The parts of a JIT method come first, and have the same `value` as it. `detail` is a
     * wire_jit_part; the data goes at the offset in `id.parts[0]`. */
    WIRE_JIT_PART,
    /* `id`, its address and size; `other`, its number and that of the method it is inlined into;
     * `detail`, whether it is unloaded; `type`, whether it is 32-bit code. */
    WIRE_JIT_METHOD,
    WIRE_SYNC_END, /* `value`, the address of an object that is no more. */
    WIRE_KIND_COUNT
};

enum wire_jit_part {
    WIRE_JIT_NAME,
    WIRE_JIT_FILE,
    WIRE_JIT_MODULE,
    WIRE_JIT_LINES, /* As ITT has them. */
    WIRE_JIT_CODE,
    WIRE_JIT_PART_COUNT
};

/* Two of ITT's scopes. */
enum {
    WIRE_SCOPE_THREAD = 3,
    WIRE_SCOPE_TASK = 4,
};

enum wire_type {
    WIRE_TYPE_UNSIGNED,
    WIRE_TYPE_SIGNED,
    WIRE_TYPE_DOUBLE,
    WIRE_TYPE_FLOAT, /* Widened to a double. */
    WIRE_TYPE_TEXT,
    WIRE_TYPE_COUNT
};

enum {
    WIRE_WORD_BYTES = 8,
    WIRE_DATA_LIMIT_BYTES = 1 << 15,
    WIRE_JIT_PART_LIMIT_BYTES = 1 << 20,
    /* One probe speaks for the stack addresses that agree in all but this many low bits. */
    WIRE_PROBE_GRAIN_BITS = 9,
};

struct wire_id {
    uint64_t parts[3];
};

#define WIRE_NO_ID ((struct wire_id){{0}})

struct wire_record {
    uint8_t kind, detail, type;
    uint8_t argument_words;
    uint32_t data_bytes;
    uint32_t name, domain;
    uint64_t time_ns;
    uint64_t stack_vaddr; /* Near the caller's stack pointer. It tells fibers apart. */
};

struct wire_arguments {
    uint64_t value;
    uint64_t stated_ns; /* A time that the program gave, or 0. */
    struct wire_id id, other;
};

/* Those that an unwinder needs. */
struct wire_registers {
    uint64_t rip, rsp, rbp, rbx, r12, r13, r14, r15;
};

static inline uint64_t wire_short_timed(enum wire_kind kind, uint64_t time_ns, uint32_t name)
{
    return (uint32_t)(kind | time_ns << 8) | (uint64_t)name << 32;
}

static inline uint64_t wire_short_value(enum wire_kind kind, uint64_t value)
{
    return kind | value << 8;
}

static inline uint32_t wire_short_name_of(uint64_t word)
{
    return (uint32_t)(word >> 32);
}

/* The time with those low bits that is nearest to the last, which it may just precede. */
static inline uint64_t wire_short_time_of(uint64_t word, uint64_t last_ns)
{
    int32_t step = (int32_t)(((uint32_t)word & ~UINT32_C(0xff)) - (uint32_t)(last_ns << 8));
    return last_ns + (uint64_t)(step >> 8);
}

static inline uint64_t wire_short_value_of(uint64_t word)
{
    return word >> 8;
}

static inline uint64_t wire_record_bytes(const struct wire_record *record)
{
    uint64_t data_words = ((uint64_t)record->data_bytes + WIRE_WORD_BYTES - 1) / WIRE_WORD_BYTES;
    return sizeof *record + (record->argument_words + data_words) * WIRE_WORD_BYTES;
}

static inline bool wire_id_is_set(const struct wire_id *id)
{
    return (id->parts[0] | id->parts[1] | id->parts[2]) != 0;
}
