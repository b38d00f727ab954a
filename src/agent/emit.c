#include "agent/emit.h"

#include <string.h>

#include "base/cleanup.h"

enum {
    /* Enough to reach a fiber's entry, or a part of the stack that is known, as a rule. */
    PROBE_STACK_BYTES = 1 << 14,
    ARGUMENT_WORD_COUNT = sizeof(struct wire_arguments) / WIRE_WORD_BYTES,
};

AGENT_THREAD_LOCAL struct emitter emit_thread;

static void after_fork(void)
{
    session_forget();
    emit_thread = (struct emitter){0};
}

static void at_thread_end(void)
{
    struct emitter *thread = &emit_thread;
    emit_set_busy(thread, true);
    if (thread->ring)
        ring_pool_give_back(thread->session->rings, thread->ring);
    *thread = (struct emitter){0};
}

__attribute__((constructor)) static void set_hooks(void)
{
    os_set_hooks(after_fork, at_thread_end);
}

static uint8_t count_argument_words(const struct wire_arguments *arguments)
{
    if (wire_id_is_set(&arguments->other))
        return ARGUMENT_WORD_COUNT;
    if (wire_id_is_set(&arguments->id))
        return offsetof(struct wire_arguments, other) / WIRE_WORD_BYTES;
    return arguments->stated_ns ? 2 : arguments->value != 0;
}

/* Other records take the system's clock, by which those of different threads are in causal order.
 */
static uint64_t time_of(struct emitter *thread, enum wire_kind kind)
{
    if (kind != WIRE_TASK_BEGIN && kind != WIRE_TASK_END)
        return os_now_ns();
    uint64_t time_ns;
    return clock_extrapolate(&thread->clock, &time_ns) ? time_ns : clock_renew(&thread->clock);
}

/* Completes a record whose arguments and data are in place. */
static void publish(struct emitter *thread, struct wire_record record, uint64_t stack_vaddr)
{
    record.time_ns = time_of(thread, record.kind);
    record.stack_vaddr = thread->stack_vaddr = stack_vaddr;
    thread->domain = record.domain;
    memcpy(thread->ring->cursor, &record, sizeof record);
    ring_publish(thread->ring, thread->ring->cursor + wire_record_bytes(&record));
}

static bool write_record(struct session *session, struct emitter *thread,
                         const struct emission *emission, uint64_t stack_vaddr)
{
    struct wire_record record = emission->record;
    record.argument_words = count_argument_words(&emission->arguments);
    record.data_bytes = (uint32_t)MIN(emission->data_bytes, (size_t)WIRE_DATA_LIMIT_BYTES);
    if (!ring_reserve(session->rings, thread->ring,
                      sizeof record + sizeof emission->arguments + record.data_bytes))
        return false;
    uint8_t *arguments = thread->ring->cursor + sizeof record;
    memcpy(arguments, &emission->arguments, sizeof emission->arguments);
    if (record.data_bytes)
        memcpy(arguments + record.argument_words * WIRE_WORD_BYTES, emission->data,
               record.data_bytes);
    if (record.data_bytes < emission->data_bytes)
        session->memory.header->cut_text_count++;
    publish(thread, record, stack_vaddr);
    return true;
}

static bool repeat_standing(struct session *session, struct emitter *thread, uint64_t stack_vaddr)
{
    const struct standing *said = &thread->standing;
    const struct {
        bool is_set;
        struct emission emission;
    } facts[] = {
        {said->name, {.record = {.kind = WIRE_THREAD_NAME, .name = said->name}}},
        {said->fiber, {.record = {.kind = WIRE_FIBER, .name = said->fiber}}},
        {said->has_track,
         {.record = {.kind = WIRE_TRACK, .name = said->track, .domain = said->track_group},
          .arguments.value = true}},
        {said->is_ignored, {.record.kind = WIRE_THREAD_IGNORE}},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        if (facts[i].is_set && !write_record(session, thread, &facts[i].emission, stack_vaddr))
            return false;
    }
    return true;
}

static void keep_standing(struct standing *said, const struct emission *emission)
{
    const struct wire_record *record = &emission->record;
    if (record->kind == WIRE_THREAD_NAME && record->name) {
        said->name = record->name;
    } else if (record->kind == WIRE_FIBER) {
        said->fiber = record->name;
    } else if (record->kind == WIRE_THREAD_IGNORE) {
        said->is_ignored = true;
    } else if (record->kind == WIRE_TRACK) {
        said->has_track = emission->arguments.value;
        said->track = record->name;
        said->track_group = record->domain;
    }
}

static bool introduce(struct session *session, struct emitter *thread, uint64_t stack_vaddr)
{
    if (!thread->ring)
        thread->ring = ring_pool_take(session->rings);
    struct emission introduction = {.record.kind = WIRE_THREAD};
    if (!thread->ring || !ring_reserve(session->rings, thread->ring, sizeof introduction))
        return false;
    thread->probed_grains = session->probed_grains;
    introduction.arguments.value = os_thread_id();
    os_thread_stack(&introduction.arguments.id.parts[0], &introduction.arguments.id.parts[1]);
    return thread->is_introduced = write_record(session, thread, &introduction, stack_vaddr) &&
                                   repeat_standing(session, thread, stack_vaddr);
}

static bool report_gap(struct session *session, struct emitter *thread, uint64_t stack_vaddr)
{
    struct emission gap = {
        .record.kind = WIRE_GAP,
        .arguments.value = (uint64_t)thread->gap_ended_count << 32 | thread->gap_open_count,
    };
    if (!write_record(session, thread, &gap, stack_vaddr))
        return false;
    thread->gap_ended_count = thread->gap_open_count = 0;
    thread->has_gap = false;
    return true;
}

__attribute__((noinline)) static bool probe_stack(struct session *session, struct emitter *thread,
                                                  uint64_t stack_vaddr)
{
    struct wire_record record = {.kind = WIRE_STACK_PROBE};
    if (!ring_reserve(session->rings, thread->ring,
                      sizeof record + sizeof(struct wire_registers) + PROBE_STACK_BYTES))
        return false;
    struct wire_registers *registers = (void *)(thread->ring->cursor + sizeof record);
    __asm__ volatile("lea 0(%%rip), %%rax; mov %%rax, 0(%0); mov %%rsp, 8(%0); mov %%rbp, 16(%0);"
                     "mov %%rbx, 24(%0); mov %%r12, 32(%0); mov %%r13, 40(%0); mov %%r14, 48(%0);"
                     "mov %%r15, 56(%0)"
                     :
                     : "D"(registers)
                     : "rax", "memory");
    record.data_bytes = (uint32_t)(sizeof *registers +
                                   os_read_stack(registers->rsp, registers + 1, PROBE_STACK_BYTES));
    publish(thread, record, stack_vaddr);
    *session_grain_word(thread->probed_grains, stack_vaddr) |= session_grain_bit(stack_vaddr);
    return true;
}

/* Whether the recorder must know which fiber made the call. */
static bool depends_on_fiber(enum wire_kind kind)
{
    switch (kind) {
    case WIRE_TASK_BEGIN:
    case WIRE_TASK_END:
    case WIRE_OVERLAPPED_BEGIN:
    case WIRE_EVENT_BEGIN:
    case WIRE_EVENT_END:
    case WIRE_RELATION:
    case WIRE_MARKER:
    case WIRE_METADATA:
        return true;
    default:
        return false;
    }
}

static bool write_in_turn(struct session *session, struct emitter *thread,
                          const struct emission *emission, uint64_t stack_vaddr)
{
    return (thread->is_introduced || introduce(session, thread, stack_vaddr)) &&
           (!depends_on_fiber(emission->record.kind) || emit_was_probed(thread, stack_vaddr) ||
            probe_stack(session, thread, stack_vaddr)) &&
           (!thread->has_gap || report_gap(session, thread, stack_vaddr)) &&
           write_record(session, thread, emission, stack_vaddr);
}

/* Remembers what the loss does to the nesting, so that later ends still find their own tasks. */
static void note_gap(struct emitter *thread, enum wire_kind kind)
{
    thread->clock.window_ticks = 0;
    thread->has_gap = true;
    if (kind == WIRE_TASK_BEGIN)
        thread->gap_open_count++;
    else if (kind == WIRE_TASK_END && thread->gap_open_count)
        thread->gap_open_count--;
    else if (kind == WIRE_TASK_END)
        thread->gap_ended_count++;
}

static void emit_from(const struct emission *emission, uint64_t stack_vaddr)
{
    struct emitter *thread = &emit_thread;
    if (thread->is_busy) {
        if (thread->ring)
            thread->session->memory.header->dropped_count++;
        return;
    }
    emit_set_busy(thread, true);
    struct session *session = session_get();
    if (session && session != thread->session) {
        /* Field by field, so that a signal handler always finds the thread busy. */
        thread->ring = NULL;
        thread->session = session;
        thread->clock.window_ticks = 0;
        thread->is_introduced = thread->has_gap = false;
        thread->gap_ended_count = thread->gap_open_count = 0;
    }
    if (session && !thread->ring)
        os_want_thread_end();
    if (!session) {
        thread->clock.window_ticks = 0;
    } else if (!write_in_turn(session, thread, emission, stack_vaddr)) {
        note_gap(thread, emission->record.kind);
        session->memory.header->dropped_count++;
    } else if (clock_distrusts_counter() && !session->memory.header->distrusts_tsc) {
        session->memory.header->distrusts_tsc = true;
    }
    keep_standing(&thread->standing, emission);
    emit_set_busy(thread, false);
}

void emit(const struct emission *emission)
{
    emit_from(emission, emit_stack_pointer());
}

void emit_named(enum wire_kind kind, uint32_t name)
{
    emit(&(struct emission){.record = {.kind = kind, .name = name}});
}

void emit_long_task(enum wire_kind kind, uint32_t domain, uint32_t name, uint64_t stack_vaddr)
{
    if (session_is_idle())
        emit_thread.clock.window_ticks = 0;
    else
        emit_from(&(struct emission){.record = {.kind = kind, .name = name, .domain = domain}},
                  stack_vaddr);
}

bool emit_is_wanted(void)
{
    return session_get() != NULL;
}
