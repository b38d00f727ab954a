/* emit.h: writes records to the calling thread's ring. A record that cannot be written is counted.
 * Threads: any, also from a signal handler; one that interrupts another record is dropped. */
#pragma once

#include "agent/clock.h"
#include "agent/os.h"
#include "agent/session.h"

/* What to write. Leave the record's sizes, time and stack address zero. */
struct emission {
    struct wire_record record;
    struct wire_arguments arguments;
    const void *data;
    size_t data_bytes; /* Cut to WIRE_DATA_LIMIT_BYTES, and then counted. */
};

void emit(const struct emission *emission);
/* For a record that has nothing but a name, if that. */
void emit_named(enum wire_kind kind, uint32_t name);

/* Whether a recorder listens. Ask before work that only prepares a record. */
bool emit_is_wanted(void);

/* The rest is here only so that the begin and end of a plain task are inlined. */

/* What a thread last said of itself, which a recorder that attaches later must hear too. */
struct standing {
    uint32_t name, fiber, track, track_group;
    bool is_ignored, has_track;
};

struct emitter {
    /* Short records may be written while this window is open. So it is shut while the thread has no
     * ring, or owes the recorder a record. */
    struct clock clock;
    struct ring *ring;
    _Atomic uint64_t *probed_grains;
    uint64_t stack_vaddr; /* As the recorder knows them from the records so far. */
    uint32_t domain;
    bool is_busy, is_introduced, has_gap;
    uint32_t gap_ended_count, gap_open_count;
    struct session *session; /* That the ring belongs to. */
    struct standing standing;
};

extern AGENT_THREAD_LOCAL struct emitter emit_thread;

void emit_long_task(enum wire_kind kind, uint32_t domain, uint32_t name, uint64_t stack_vaddr);

/* The caller's stack pointer. Unlike the frame's address, it costs no frame pointer. */
#define emit_stack_pointer() ((uintptr_t)__builtin_dwarf_cfa())

/* ITT passes two ids on the stack to a begin and none to its end. Calls this close are on one
 * stack. */
#define EMIT_SAME_STACK_BYTES (2 * sizeof(struct wire_id))

static inline bool emit_was_probed(const struct emitter *thread, uint64_t stack_vaddr)
{
    return atomic_load_explicit(session_grain_word(thread->probed_grains, stack_vaddr),
                                memory_order_relaxed) &
           session_grain_bit(stack_vaddr);
}

static inline void emit_set_busy(struct emitter *thread, bool is_busy)
{
    atomic_signal_fence(memory_order_seq_cst);
    thread->is_busy = is_busy;
    atomic_signal_fence(memory_order_seq_cst);
}

#define EMIT_INLINE __attribute__((always_inline)) static inline

EMIT_INLINE bool emit_short_words(struct emitter *thread, enum wire_kind kind, uint32_t domain,
                                  uint32_t name, uint64_t stack_vaddr)
{
    uint64_t time_ns;
    if (__builtin_expect(!clock_extrapolate(&thread->clock, &time_ns), false))
        return false;
    struct ring *ring = thread->ring;
    uint64_t *word = (uint64_t *)ring->cursor;
    if (__builtin_expect((uint64_t *)ring->end - word < 3, false))
        return false;
    if (stack_vaddr - thread->stack_vaddr + EMIT_SAME_STACK_BYTES > 2 * EMIT_SAME_STACK_BYTES) {
        if (!emit_was_probed(thread, stack_vaddr))
            return false;
        *word++ = wire_short_value(WIRE_SHORT_STACK, stack_vaddr);
        thread->stack_vaddr = stack_vaddr;
    }
    if (kind == WIRE_SHORT_BEGIN && domain != thread->domain) {
        *word++ = wire_short_value(WIRE_SHORT_DOMAIN, domain);
        thread->domain = domain;
    }
    *word++ = wire_short_timed(kind, time_ns, kind == WIRE_SHORT_BEGIN ? name : domain);
    /* The recorder's core has read these lines, and must give them up before they are written. */
    __asm__("prefetchw 512(%0)" : : "r"(word));
    ring_publish(ring, (uint8_t *)word);
    return true;
}

EMIT_INLINE void emit_plain_task(enum wire_kind kind, uint32_t domain, uint32_t name)
{
    struct emitter *thread = &emit_thread;
    uint64_t stack_vaddr = emit_stack_pointer();
    if (__builtin_expect(!thread->is_busy && thread->clock.window_ticks, true)) {
        emit_set_busy(thread, true);
        bool written = emit_short_words(thread, kind, domain, name, stack_vaddr);
        emit_set_busy(thread, false);
        if (__builtin_expect(written, true))
            return;
    }
    emit_long_task(kind == WIRE_SHORT_BEGIN ? WIRE_TASK_BEGIN : WIRE_TASK_END, domain, name,
                   stack_vaddr);
}

EMIT_INLINE void emit_task_begin(uint32_t domain, uint32_t name)
{
    emit_plain_task(WIRE_SHORT_BEGIN, domain, name);
}

EMIT_INLINE void emit_task_end(uint32_t domain)
{
    emit_plain_task(WIRE_SHORT_END, domain, 0);
}
