#include "capture/ptrace/tracee_linux.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os_file_linux.h"
#include "capture/live_process.h"
#include "capture/proc_linux.h"

enum {
    CALL_TRAP = SIGTRAP | 0x80,
    CODE_SEGMENT_32_BIT = 0x23,
    CLOSE_32_BIT = 6,
};

static bool request(enum __ptrace_request what, uint32_t tid, uintptr_t data)
{
    return ptrace(what, (pid_t)tid, NULL, (void *)data) == 0;
}

int tracee_seize(uint32_t tid, bool follows)
{
    uintptr_t options = PTRACE_O_TRACESYSGOOD;
    if (follows)
        options |=
            PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC;
    return request(PTRACE_SEIZE, tid, options) ? 0 : errno;
}

bool tracee_interrupt(uint32_t tid)
{
    return request(PTRACE_INTERRUPT, tid, 0);
}

static struct tracee_stop decode_stop(uint32_t tid, int status)
{
    int event = status >> 8, number = status & 0xff;
    struct tracee_stop stop = {.tid = tid};
    if (event == PTRACE_EVENT_STOP) {
        stop.kind = number == SIGTRAP ? TRACEE_INTERRUPTED : TRACEE_GROUP_STOPPED;
    } else if (event) {
        unsigned long other_tid = 0;
        request(PTRACE_GETEVENTMSG, tid, (uintptr_t)&other_tid);
        stop.kind = event == PTRACE_EVENT_EXEC ? TRACEE_EXECED : TRACEE_CLONED;
        stop.other_tid = (uint32_t)other_tid;
    } else if (number == CALL_TRAP) {
        stop.kind = TRACEE_AT_CALL;
    } else {
        stop.kind = TRACEE_SIGNALLED;
        stop.signal = number;
    }
    return stop;
}

/* gVisor describes a stop as death by a signal that does not exist. */
static bool is_end(const siginfo_t *news)
{
    bool is_death = news->si_code == CLD_KILLED || news->si_code == CLD_DUMPED;
    return news->si_code == CLD_EXITED || (is_death && news->si_status < NSIG);
}

/* Looks before it takes, so that a zombie keeps its account. */
bool tracee_poll(uint32_t tid, struct tracee_stop *out)
{
    siginfo_t news = {0};
    int status = 0;
    if (waitid(tid ? P_PID : P_ALL, tid, &news, WEXITED | WSTOPPED | WNOWAIT | WNOHANG | __WALL) !=
            0 ||
        !news.si_pid)
        return false;
    if (!is_end(&news) && waitpid(news.si_pid, &status, WNOHANG | __WALL) <= 0)
        return false;
    uint32_t found_tid = (uint32_t)news.si_pid;
    *out = WIFSTOPPED(status) ? decode_stop(found_tid, status >> 8)
                              : (struct tracee_stop){.kind = TRACEE_ENDED, .tid = found_tid};
    return true;
}

void tracee_reap(uint32_t tid)
{
    waitpid((pid_t)tid, NULL, WNOHANG | __WALL);
}

bool tracee_find_handler(uint32_t tid, int signal, bool *has_handler_out)
{
    CLEANUP(text_release) struct text status = {0};
    proc_read(&status, "/proc/%" PRIu32 "/status", tid);
    const char *mask = proc_field(&status, "SigCgt");
    *has_handler_out = mask && strtoull(mask, NULL, 16) >> (signal - 1) & 1;
    return mask;
}

size_t tracee_read(uint32_t tid, uint64_t vaddr, void *out, size_t size_bytes)
{
    size_t read_bytes = live_process_read(tid, vaddr, out, size_bytes);
    if (read_bytes)
        return read_bytes;
    char path[32];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/mem", tid);
    CLEANUP(os_descriptor_cleanup) int memory = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = memory < 0 ? 0 : pread(memory, out, size_bytes, (off_t)vaddr);
    return (size_t)MAX(count, 0);
}

bool tracee_get_registers(uint32_t tid, struct user_regs_struct *out)
{
    return request(PTRACE_GETREGS, tid, (uintptr_t)out);
}

void tracee_set_registers(uint32_t tid, const struct user_regs_struct *registers)
{
    request(PTRACE_SETREGS, tid, (uintptr_t)registers);
}

bool tracee_write_code(uint32_t tid, uint64_t vaddr, const uint8_t *code, size_t size_bytes)
{
    void *word = NULL;
    for (size_t offset = 0; offset < size_bytes; offset += sizeof word) {
        memcpy(&word, code + offset, sizeof word);
        if (ptrace(PTRACE_POKETEXT, (pid_t)tid, (void *)(uintptr_t)(vaddr + offset), word) != 0)
            return false;
    }
    return true;
}

bool tracee_is_32_bit(const struct user_regs_struct *registers)
{
    return registers->cs == CODE_SEGMENT_32_BIT;
}

bool tracee_is_in_call(const struct user_regs_struct *registers)
{
    return (int32_t)registers->orig_rax >= 0;
}

bool tracee_call_was_interrupted(const struct user_regs_struct *registers)
{
    bool is_32_bit = tracee_is_32_bit(registers);
    int64_t result = is_32_bit ? (int32_t)registers->rax : (int64_t)registers->rax;
    /* The descriptor is closed all the same, and may be another's by now. */
    return tracee_is_in_call(registers) && result == -EINTR &&
           registers->orig_rax != (is_32_bit ? CLOSE_32_BIT : SYS_close);
}

void tracee_fill_sample(const struct user_regs_struct *registers, struct capture_sample *sample)
{
    const uint64_t values[CAPTURE_REGISTER_COUNT] = {
        registers->rax, registers->rdx, registers->rcx, registers->rbx, registers->rsi,
        registers->rdi, registers->rbp, registers->rsp, registers->r8,  registers->r9,
        registers->r10, registers->r11, registers->r12, registers->r13, registers->r14,
        registers->r15, registers->rip};
    memcpy(sample->registers, values, sizeof values);
    sample->flags = (uint32_t)registers->eflags;
    sample->has_registers = true;
    sample->is_32_bit = tracee_is_32_bit(registers);
}

void tracee_restart_call(uint32_t tid, const struct user_regs_struct *registers)
{
    if (!tracee_call_was_interrupted(registers))
        return;
    struct user_regs_struct restarted = *registers;
    restarted.rax = TRACEE_RESTART_RESULT;
    tracee_set_registers(tid, &restarted);
}

void tracee_resume(const struct tracee_stop *stop, bool stops_at_calls)
{
    if (stop->kind == TRACEE_GROUP_STOPPED)
        request(PTRACE_LISTEN, stop->tid, 0);
    else
        request(stops_at_calls ? PTRACE_SYSCALL : PTRACE_CONT, stop->tid, (uintptr_t)stop->signal);
}

void tracee_detach(const struct tracee_stop *stop)
{
    request(PTRACE_DETACH, stop->tid, (uintptr_t)stop->signal);
}
