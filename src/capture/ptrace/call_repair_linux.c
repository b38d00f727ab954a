#include "capture/ptrace/call_repair_linux.h"

#include <errno.h>
#include <sys/syscall.h>

#include "base/cleanup.h"

enum {
    CALL_INSTRUCTION_BYTES = 2,
    /* Results by which the kernel asks itself to make a call again. */
    FIRST_RESTART_CODE = 512,
    LAST_RESTART_CODE = 516,
};

static bool was_cut(int64_t result)
{
    return result == -EINTR || (result <= -FIRST_RESTART_CODE && result >= -LAST_RESTART_CODE);
}

static void set_registers(struct stopped_thread *thread, const struct user_regs_struct *registers)
{
    thread->registers = *registers;
    tracee_set_registers(thread->stop->tid, registers);
}

static bool find_rest(const struct stopped_thread *thread, struct user_regs_struct *out)
{
    return tracee_is_in_call(&thread->registers) && !tracee_is_32_bit(&thread->registers) &&
           system_call_rest(thread->stop->tid, &thread->registers, out);
}

static void set_deadline(struct call_repair *repair, const struct stopped_thread *thread)
{
    struct call_timeout timeout;
    repair->deadline_ns = 0;
    if (tracee_is_32_bit(&thread->registers) ||
        !system_call_timeout(thread->pid, thread->stop->tid, &thread->registers, &timeout))
        return;
    repair->deadline_ns =
        (repair->entered_ns ? repair->entered_ns : thread->blocked_since_ns) + timeout.duration_ns;
    repair->timeout_result = timeout.result;
}

/* What the kernel does for a restart. gVisor may be past that point when an interrupt stops it. */
static void step_back_to_call(struct user_regs_struct *registers)
{
    registers->rip -= CALL_INSTRUCTION_BYTES;
    registers->rax = registers->orig_rax;
    registers->orig_rax = UINT64_MAX;
}

static void arm(struct call_repair *repair, struct stopped_thread *thread)
{
    bool is_same_call = repair->phase != REPAIR_IDLE, has_handler = false;
    repair->phase = REPAIR_IDLE;
    struct user_regs_struct further = thread->registers;
    repair->moves_rest = !tracee_call_was_interrupted(&thread->registers);
    if (repair->moves_rest && !find_rest(thread, &further))
        return;
    const struct tracee_stop *stop = thread->stop;
    /* In doubt, a restart may be armed, since a handler undoes it; changed arguments may not. */
    if (stop->signal && !tracee_find_handler(stop->tid, stop->signal, &has_handler))
        has_handler = repair->moves_rest;
    if (has_handler || (thread->leaves_at_once && !repair->moves_rest)) {
        tracee_restart_call(stop->tid, &thread->registers);
        return;
    }
    if (repair->moves_rest)
        repair->deadline_ns = 0;
    else if (!is_same_call)
        set_deadline(repair, thread);
    repair->phase = REPAIR_ARMED;
    repair->original = thread->registers;
    if (stop->signal)
        further.rax = TRACEE_RESTART_RESULT;
    else
        step_back_to_call(&further);
    set_registers(thread, &further);
}

/* Calls can be armed only on the kernel's way to signals, where an interrupt leads. */
static void stop_again(struct call_repair *repair, const struct stopped_thread *thread)
{
    repair->has_asked_for_stop = tracee_interrupt(thread->stop->tid);
}

static void end_rest(struct call_repair *repair, struct stopped_thread *thread)
{
    int64_t result = (int64_t)thread->registers.rax;
    repair->original.rax += (uint64_t)MAX(result, 0);
    set_registers(thread, &repair->original);
    struct user_regs_struct further;
    if ((result > 0 || was_cut(result)) && find_rest(thread, &further))
        stop_again(repair, thread);
}

static void end_restarted(struct call_repair *repair, struct stopped_thread *thread)
{
    struct user_regs_struct registers = thread->registers;
    bool was_interrupted = tracee_call_was_interrupted(&registers);
    bool is_late = repair->deadline_ns && thread->now_ns >= repair->deadline_ns;
    /* This is how a second connect times out. */
    bool is_still_connecting = registers.orig_rax == SYS_connect &&
                               (int64_t)registers.rax == -EALREADY && !tracee_is_32_bit(&registers);
    if (is_still_connecting || (was_interrupted && is_late)) {
        registers.rax = (uint64_t)(is_still_connecting ? -EINPROGRESS : repair->timeout_result);
        set_registers(thread, &registers);
    } else if (was_interrupted) {
        repair->phase = REPAIR_CUT;
        stop_again(repair, thread);
    }
}

static void pass_watched_call(struct call_repair *repair, struct stopped_thread *thread)
{
    struct user_regs_struct further;
    repair->watched_count -= repair->watched_count > 0;
    if ((int32_t)thread->registers.rax == -ENOSYS) { /* As at every entry. */
        repair->entered_ns = thread->now_ns;
        repair->watched_count = MAX(repair->watched_count, 1);
    } else if (tracee_call_was_interrupted(&thread->registers) || find_rest(thread, &further)) {
        stop_again(repair, thread);
    } else {
        repair->entered_ns = 0;
    }
}

static void pass_call(struct call_repair *repair, struct stopped_thread *thread)
{
    if (repair->phase == REPAIR_ARMED) {
        repair->phase = REPAIR_INSIDE;
    } else if (repair->phase == REPAIR_INSIDE) {
        repair->phase = REPAIR_IDLE;
        (repair->moves_rest ? end_rest : end_restarted)(repair, thread);
    } else {
        pass_watched_call(repair, thread);
    }
}

/* The call fails as it does without us, whatever stops follow. */
static void leave_interrupted(struct call_repair *repair, struct stopped_thread *thread)
{
    repair->phase = REPAIR_IDLE;
    struct user_regs_struct registers = thread->registers;
    if (!tracee_call_was_interrupted(&registers))
        return;
    registers.orig_rax = UINT64_MAX;
    set_registers(thread, &registers);
}

void call_repair_handle(struct call_repair *repair, struct stopped_thread *thread)
{
    enum tracee_stop_kind kind = thread->stop->kind;
    repair->has_asked_for_stop = false;
    if (repair->phase == REPAIR_ARMED && thread->registers.rsp != repair->original.rsp)
        repair->phase = REPAIR_IDLE; /* A handler runs instead. */
    if (kind == TRACEE_AT_CALL) {
        pass_call(repair, thread);
        return;
    }
    if (repair->phase == REPAIR_ARMED)
        set_registers(thread, &repair->original);
    if (kind == TRACEE_GROUP_STOPPED)
        leave_interrupted(repair, thread);
    else if (kind == TRACEE_INTERRUPTED || kind == TRACEE_SIGNALLED)
        arm(repair, thread);
    repair->entered_ns = 0;
}

bool call_repair_is_watching(const struct call_repair *repair)
{
    return repair->phase != REPAIR_IDLE || repair->has_asked_for_stop || repair->watched_count;
}

bool call_repair_is_indispensable(const struct call_repair *repair)
{
    return repair->has_asked_for_stop || (repair->phase != REPAIR_IDLE && repair->moves_rest);
}

uint64_t call_repair_deadline_ns(const struct call_repair *repair)
{
    return repair->phase == REPAIR_INSIDE && repair->deadline_ns ? repair->deadline_ns : UINT64_MAX;
}
