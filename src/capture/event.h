/* event.h: the one stream of events that every collector gives, in order of time.
 * What an event points to is valid only during the call that delivers it. */
#pragma once

#include <stdbool.h>

#include "base/bytes.h"
#include "capture/sampled_event.h"
#include "capture/wait_event.h"

enum {
    /* rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip: DWARF's order. */
    CAPTURE_REGISTER_COUNT = 17,
    CAPTURE_STACK_POINTER = 7,
    CAPTURE_INSTRUCTION_POINTER = 16,
};

enum capture_kind {
    CAPTURE_SAMPLE,
    CAPTURE_THREAD_START, /* Also starts a process, if `parent.pid` is another. */
    CAPTURE_THREAD_FOUND, /* It was alive before. Its name and mappings are read from it. */
    CAPTURE_THREAD_END,
    CAPTURE_EXEC, /* The process starts again, with one thread and no mappings. */
    CAPTURE_RENAME,
    CAPTURE_MAP,
    CAPTURE_CPU_TIME,
    CAPTURE_MISSED_TICK, /* A sample was due, so the thread was most likely in the kernel. */
    CAPTURE_LOST_SAMPLES,
    CAPTURE_LOST_RECORDS, /* Any of the other events may be missing. */
    CAPTURE_THROTTLE,
    CAPTURE_DECLARATION,
    CAPTURE_TOTALS,
    CAPTURE_KERNEL_OCCURRENCE, /* One count of an event, where no sample could be taken. */
    CAPTURE_NOTE,              /* `name` is a sentence for the user. */
    CAPTURE_STATE,
    CAPTURE_WAIT,
    CAPTURE_HOLDER,
    CAPTURE_SCHEDULE,
};

struct capture_sample {
    uint32_t cpu;       /* UINT32_MAX if it is not known. */
    uint64_t weight_ns; /* For event 0, the collector's clock. */
    uint32_t event;
    uint64_t period; /* For any other: how much of it the sample stands for. */
    const struct capture_count *others;
    size_t other_count;
    struct capture_access access; /* Zeroed if there is none. */
    struct bytes kernel_frames;   /* 64-bit addresses, innermost first. Empty in user code. */
    /* A ready-made chain of user code, innermost first. Where there are registers too, it only
     * names the innermost instruction, which a precise sample knows better than they do. */
    const uint64_t *user_frames;
    size_t user_frame_count;
    enum {
        CAPTURE_CHAIN_FOLLOWED,
        CAPTURE_CHAIN_CUT,    /* It reached the kernel's limit. */
        CAPTURE_CHAIN_ABSENT, /* No callers in user code were asked for. */
    } chain_end;
    bool has_registers, is_32_bit;
    bool is_displaced; /* Taken at a system call or fault, for the user code that led there. */
    bool is_on_fiber;  /* The system says so. On Windows a thread's own stack can be a fiber's. */
    uint32_t flags;    /* The CPU's own, which are never 0; or 0 if they are not known. */
    uint64_t registers[CAPTURE_REGISTER_COUNT]; /* Of user code. */
    struct bytes stack;                         /* From the stack pointer up. */
};

/* Executable memory. It replaces whatever was there. */
struct capture_map {
    enum {
        CAPTURE_MAP_FILE,
        CAPTURE_MAP_VDSO,
        CAPTURE_MAP_ANONYMOUS,
    } kind;
    uint64_t start_vaddr, size_bytes, file_offset;
    uint64_t device, inode;
    struct bytes build_id; /* Mostly empty. */
    const char *path;      /* As the process sees it. */
};

/* What the thread used since its last such event, by the system's own account. */
struct capture_cpu_time {
    uint64_t cpu_ns;
    uint64_t system_ns; /* The part of it in the kernel; in a final event, an upper bound. */
    bool is_final;
    uint32_t cpu; /* Where it last ran. */
};

struct capture_event {
    enum capture_kind kind;
    uint32_t pid, tid;
    uint64_t time_ns;
    union {
        const struct capture_sample *sample;
        struct {
            uint32_t pid, tid;
        } parent;
        const char *name; /* For an exec or a rename. */
        uint32_t cpu;     /* For a missed tick. */
        struct capture_map map;
        struct capture_declaration declaration;
        struct capture_totals totals;
        struct capture_occurrence occurrence;
        struct capture_cpu_time cpu_time;
        struct capture_state state;
        const struct capture_wait *wait;
        struct capture_holder holder;
        struct capture_schedule schedule;
        struct {
            uint64_t since_ns, count;
        } lost;
    };
};

struct capture_sink {
    void (*receive)(void *context, const struct capture_event *event);
    void *context;
};

static inline void capture_emit(const struct capture_sink *sink, const struct capture_event *event)
{
    sink->receive(sink->context, event);
}
