/* burst_oracle.c: checks the emulator against the CPU. It stops a command now and then, emulates a
 * burst, single-steps the same instructions, and compares every register that was said to be known.
 * Usage: burst_oracle BURST_COUNT COMMAND...   It prints lines of "NAME NUMBER". */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/live_process.h"
#include "isa/emulation/emulator.h"

enum {
    STEP_COUNT = 256,
    RUN_US = 500,
    REFUSED_STATUS = 77
};

struct state {
    uint64_t pc_vaddr;
    struct value registers[GENERAL_COUNT];
};

struct oracle {
    pid_t pid;
    struct capture_map vdso; /* It reads memory that the kernel changes at every tick. */
    uint8_t code[OPERATION_LIMIT_BYTES];
    uint64_t step_count, known_count, wrong_count;
};

static struct bytes code_at(void *context, uint64_t vaddr)
{
    struct oracle *oracle = context;
    if (vaddr - oracle->vdso.start_vaddr < oracle->vdso.size_bytes)
        return (struct bytes){0};
    return (struct bytes){oracle->code,
                          live_process_read(oracle->pid, vaddr, oracle->code, sizeof oracle->code)};
}

static bool read_memory(void *context, uint64_t vaddr, uint8_t *out)
{
    const struct oracle *oracle = context;
    return live_process_read(oracle->pid, vaddr, out, EMULATOR_CHUNK_BYTES) == EMULATOR_CHUNK_BYTES;
}

static bool is_sampled(void *context, uint64_t vaddr)
{
    (void)context, (void)vaddr;
    return true;
}

static struct emulator_snapshot snapshot_of(pid_t pid)
{
    struct user_regs_struct r;
    ptrace(PTRACE_GETREGS, pid, 0, &r);
    return (struct emulator_snapshot){.registers = {r.rax, r.rcx, r.rdx, r.rbx, r.rsp, r.rbp, r.rsi,
                                                    r.rdi, r.r8, r.r9, r.r10, r.r11, r.r12, r.r13,
                                                    r.r14, r.r15},
                                      .flags = r.eflags,
                                      .pc_vaddr = r.rip};
}

static bool has_stopped(pid_t pid)
{
    int status = 0;
    return waitpid(pid, &status, 0) == pid && WIFSTOPPED(status);
}

/* After a guess, or a store to an unknown place, the emulator promises nothing exact. */
static bool is_exact(const struct emulator *emulator)
{
    VEC_EACH(access, &emulator_burst(emulator)->accesses) {
        if (access->flags & BURST_WRITES && !burst_access_is_known(access))
            return false;
    }
    return !emulator_has_guessed(emulator);
}

static size_t emulate(struct oracle *oracle, struct emulator *emulator, struct state *states)
{
    const struct emulator_source source = {code_at, read_memory, is_sampled, oracle};
    const struct emulator_snapshot snapshot = snapshot_of(oracle->pid);
    emulator_start(emulator, &source, &snapshot);
    size_t count = 0;
    for (; count < STEP_COUNT && emulator_step(emulator) && is_exact(emulator); count++) {
        states[count].pc_vaddr = emulator_pc_vaddr(emulator);
        for (unsigned i = 0; i < GENERAL_COUNT; i++)
            states[count].registers[i] = emulator_register(emulator, i);
    }
    return count;
}

static bool step_and_compare(struct oracle *oracle, const struct state *expected)
{
    uint64_t from_vaddr = snapshot_of(oracle->pid).pc_vaddr;
    struct emulator_snapshot real;
    do { /* A string instruction stops after each element. */
        ptrace(PTRACE_SINGLESTEP, oracle->pid, 0, 0);
        if (!has_stopped(oracle->pid))
            return false;
        real = snapshot_of(oracle->pid);
    } while (real.pc_vaddr == from_vaddr);
    bool is_right = real.pc_vaddr == expected->pc_vaddr;
    for (unsigned i = 0; i < GENERAL_COUNT; i++) {
        bool is_known = doubt_is_known(expected->registers[i].doubt);
        oracle->known_count += is_known;
        is_right &= !is_known || expected->registers[i].bits == real.registers[i];
    }
    oracle->step_count++;
    oracle->wrong_count += !is_right;
    struct bytes code = code_at(oracle, from_vaddr);
    for (size_t i = 0; !is_right && i < code.size_bytes; i++)
        fprintf(stderr, "%02x%c", code.data[i], i + 1 < code.size_bytes ? ' ' : '\n');
    return is_right;
}

static bool run_a_while(pid_t pid)
{
    ptrace(PTRACE_CONT, pid, 0, 0);
    usleep(RUN_US);
    kill(pid, SIGSTOP);
    return has_stopped(pid);
}

/* The kernel moves a thread that is stopped in a system call back, to make the call again. */
static bool is_in_system_call(pid_t pid)
{
    struct user_regs_struct registers;
    return ptrace(PTRACE_GETREGS, pid, 0, &registers) != 0 || (int64_t)registers.orig_rax >= 0;
}

static void find_vdso(void *context, const struct capture_event *event)
{
    if (event->map.kind == CAPTURE_MAP_VDSO)
        ((struct oracle *)context)->vdso = event->map;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    struct oracle oracle = {.pid = fork()};
    if (oracle.pid == 0) {
        if (ptrace(PTRACE_TRACEME, 0, 0, 0) == 0 && freopen("/dev/null", "w", stdout))
            execvp(argv[2], argv + 2);
        _exit(1);
    }
    if (!has_stopped(oracle.pid))
        return REFUSED_STATUS;
    ptrace(PTRACE_SETOPTIONS, oracle.pid, 0, PTRACE_O_EXITKILL);
    live_process_list_maps(&(struct capture_event){.tid = oracle.pid},
                           &(struct capture_sink){find_vdso, &oracle});
    CLEANUP(emulator_cleanup) struct emulator *emulator = emulator_create();
    static struct state states[STEP_COUNT];
    for (long left = strtol(argv[1], NULL, 10); left > 0 && run_a_while(oracle.pid);) {
        size_t count = is_in_system_call(oracle.pid) ? 0 : emulate(&oracle, emulator, states);
        for (size_t i = 0; i < count && step_and_compare(&oracle, &states[i]); i++)
            continue;
        left -= count > 0;
    }
    printf("steps %" PRIu64 "\nknown %" PRIu64 "\nwrong %" PRIu64 "\n", oracle.step_count,
           oracle.known_count, oracle.wrong_count);
    return 0;
}
