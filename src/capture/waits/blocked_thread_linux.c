#include "capture/waits/blocked_thread_linux.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/os_clock.h"
#include "base/units.h"
#include "base/x86.h"
#include "capture/live_process.h"
#include "capture/proc_linux.h"

enum {
    ARGUMENT_COUNT = 6,
    RSP_NUMBER = 7,
    RIP_NUMBER = 16,
    CONTENDED = 2, /* A lock's word while threads wait for it, in glibc and in Rust. */
    /* Older headers lack these. */
    CALL_EPOLL_PWAIT2 = 441,
    CALL_FUTEX_WAITV = 449,
    CALL_FUTEX_WAIT = 455,
    OPERATION_LOCK_PI2 = 13,
};
/* A read ends with the stack's memory, so most are far shorter. Deeper stacks are stitched. */
#define COPY_BYTES (32 * KIB)

struct system_call {
    int64_t number; /* Negative outside a system call. */
    uint64_t arguments[ARGUMENT_COUNT];
    uint64_t sp_vaddr, pc_vaddr;
};

enum subject {
    NOTHING,
    DESCRIPTOR, /* The first argument. */
    PATH,       /* The second. */
};

static const struct {
    int number;
    enum capture_wait_kind kind;
    enum subject subject;
} known_calls[] = {
#define ON_FILE(name)                           \
    {                                           \
        SYS_##name, CAPTURE_WAIT_IO, DESCRIPTOR \
    }
#define PLAIN(name, kind)                        \
    {                                            \
        SYS_##name, CAPTURE_WAIT_##kind, NOTHING \
    }
    ON_FILE(read),
    ON_FILE(write),
    ON_FILE(pread64),
    ON_FILE(pwrite64),
    ON_FILE(readv),
    ON_FILE(writev),
    ON_FILE(preadv),
    ON_FILE(pwritev),
    ON_FILE(preadv2),
    ON_FILE(pwritev2),
    ON_FILE(recvfrom),
    ON_FILE(recvmsg),
    ON_FILE(recvmmsg),
    ON_FILE(sendto),
    ON_FILE(sendmsg),
    ON_FILE(sendmmsg),
    ON_FILE(accept),
    ON_FILE(accept4),
    ON_FILE(connect),
    ON_FILE(sendfile),
    ON_FILE(splice),
    ON_FILE(tee),
    ON_FILE(vmsplice),
    ON_FILE(copy_file_range),
    ON_FILE(fsync),
    ON_FILE(fdatasync),
    ON_FILE(syncfs),
    ON_FILE(sync_file_range),
    ON_FILE(fallocate),
    ON_FILE(ftruncate),
    ON_FILE(getdents64),
    ON_FILE(ioctl),
    ON_FILE(readahead),
    ON_FILE(fstat),
    ON_FILE(io_uring_enter),
    ON_FILE(mq_timedsend),
    ON_FILE(mq_timedreceive),
    {SYS_openat, CAPTURE_WAIT_IO, PATH},
    {SYS_newfstatat, CAPTURE_WAIT_IO, PATH},
    {SYS_statx, CAPTURE_WAIT_IO, PATH},
    {SYS_unlinkat, CAPTURE_WAIT_IO, PATH},
    PLAIN(open, IO),
    PLAIN(close, IO),
    PLAIN(stat, IO),
    PLAIN(lstat, IO),
    PLAIN(access, IO),
    PLAIN(unlink, IO),
    PLAIN(rename, IO),
    PLAIN(renameat, IO),
    PLAIN(renameat2, IO),
    PLAIN(mkdir, IO),
    PLAIN(rmdir, IO),
    PLAIN(sync, IO),
    PLAIN(msync, IO),
    PLAIN(execve, IO),
    PLAIN(io_getevents, IO),
    PLAIN(io_submit, IO),
    PLAIN(msgrcv, IO),
    PLAIN(msgsnd, IO),
    PLAIN(nanosleep, SLEEP),
    PLAIN(clock_nanosleep, SLEEP),
    PLAIN(poll, POLL),
    PLAIN(ppoll, POLL),
    PLAIN(select, POLL),
    PLAIN(pselect6, POLL),
    PLAIN(epoll_wait, POLL),
    PLAIN(epoll_pwait, POLL),
    {CALL_EPOLL_PWAIT2, CAPTURE_WAIT_POLL, NOTHING},
    PLAIN(wait4, JOIN),
    PLAIN(waitid, JOIN),
    PLAIN(vfork, JOIN),
    PLAIN(clone, JOIN),
    PLAIN(clone3, JOIN),
    PLAIN(pause, SIGNAL),
    PLAIN(rt_sigsuspend, SIGNAL),
    PLAIN(rt_sigtimedwait, SIGNAL),
    {SYS_flock, CAPTURE_WAIT_FILE_LOCK, DESCRIPTOR},
    {SYS_fcntl, CAPTURE_WAIT_FILE_LOCK, DESCRIPTOR},
    PLAIN(semop, ADDRESS),
    PLAIN(semtimedop, ADDRESS),
    {CALL_FUTEX_WAITV, CAPTURE_WAIT_ADDRESS, NOTHING},
    {CALL_FUTEX_WAIT, CAPTURE_WAIT_ADDRESS, NOTHING},
};

/* "running", "-1 SP PC" or "NUMBER ARGUMENTS... SP PC" */
static bool parse_call(const char *line, struct system_call *out)
{
    char *at = NULL;
    *out = (struct system_call){.number = strtoll(line, &at, 10)};
    if (at == line)
        return false;
    for (size_t i = 0; out->number >= 0 && i < ARGUMENT_COUNT; i++)
        out->arguments[i] = strtoull(at, &at, 16);
    out->sp_vaddr = strtoull(at, &at, 16);
    out->pc_vaddr = strtoull(at, &at, 16);
    return out->pc_vaddr != 0;
}

/* After a stop, three kinds of call go on under one number, with their arguments unchanged. */
static int64_t restarted_number(const struct system_call *call)
{
    const uint64_t least_vaddr = 1 << 16, *arguments = call->arguments;
    uint64_t operation = arguments[1] & ~(uint64_t)FUTEX_CLOCK_REALTIME;
    if (arguments[0] < least_vaddr)
        return SYS_clock_nanosleep;
    if (operation == FUTEX_WAIT_PRIVATE || operation == FUTEX_WAIT_BITSET_PRIVATE)
        return SYS_futex;
    return arguments[1] > 0 && arguments[1] < least_vaddr ? SYS_poll : SYS_nanosleep;
}

static bool read_call(uint32_t pid, uint32_t tid, struct blocked_thread *thread,
                      struct system_call *out)
{
    char path[64], line[256];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/syscall", pid, tid);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    thread->asked_ns = os_clock_monotonic_ns();
    ssize_t length = read(descriptor, line, sizeof line - 1);
    thread->answered_ns = os_clock_monotonic_ns();
    close(descriptor);
    line[MAX(length, 0)] = '\0';
    return parse_call(line, out);
}

static void name_descriptor(uint32_t tid, uint64_t descriptor, struct text *out)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/fd/%d", tid, (int)descriptor);
    ssize_t length = readlink(path, text_reserve(out, PATH_MAX), PATH_MAX);
    text_set_length(out, (size_t)MAX(length, 0));
}

static void name_path(uint32_t tid, uint64_t vaddr, struct text *out)
{
    char *path = text_reserve(out, PATH_MAX);
    text_set_length(out, strnlen(path, live_process_read(tid, vaddr, path, PATH_MAX)));
}

static void describe_futex(const struct system_call *call, struct blocked_thread *thread)
{
    uint32_t operation = (uint32_t)call->arguments[1] & FUTEX_CMD_MASK;
    uint32_t expected = (uint32_t)call->arguments[2];
    bool is_private = call->arguments[1] & FUTEX_PRIVATE_FLAG;
    bool inherits_priority = operation == FUTEX_LOCK_PI || operation == OPERATION_LOCK_PI2;
    bool is_robust = !is_private && expected & FUTEX_WAITERS && expected != UINT32_MAX;
    /* Conditions, semaphores and parked threads use another operation. libgomp's locks expect -1.
     */
    bool is_plain_lock =
        operation == FUTEX_WAIT && (expected == CONTENDED || expected == UINT32_MAX);
    thread->wait.kind =
        inherits_priority || is_plain_lock ? CAPTURE_WAIT_MUTEX : CAPTURE_WAIT_ADDRESS;
    thread->wait.object_vaddr = call->arguments[0];
    thread->names_owner_in_word = inherits_priority || is_robust;
    thread->may_be_mutex = thread->names_owner_in_word || expected == CONTENDED;
    /* The kernel clears a word that holds a thread's id when that thread ends. */
    if (!is_private && operation == FUTEX_WAIT_BITSET && !is_robust)
        thread->joined_id = expected;
}

static void describe_poll(uint32_t tid, const struct system_call *call,
                          struct blocked_thread *thread)
{
    bool is_select = call->number == SYS_select || call->number == SYS_pselect6;
    bool is_poll = call->number == SYS_poll || call->number == SYS_ppoll;
    uint32_t count = (uint32_t)call->arguments[is_select ? 0 : 1];
    int descriptor = 0;
    if ((is_select || is_poll) && count == 0)
        thread->wait.kind = CAPTURE_WAIT_SLEEP;
    else if (!is_select && !is_poll)
        name_descriptor(tid, call->arguments[0], &thread->file);
    else if (is_poll && count == 1 &&
             live_process_read(tid, call->arguments[0], &descriptor, sizeof descriptor))
        name_descriptor(tid, (uint64_t)descriptor, &thread->file);
}

static bool is_stopped(uint32_t pid, uint32_t tid)
{
    CLEANUP(text_release) struct text stat = {0};
    proc_read(&stat, "/proc/%" PRIu32 "/task/%" PRIu32 "/stat", pid, tid);
    const char *end = strrchr(text_string(&stat), ')');
    return end && (text_starts_with(end, ") T") || text_starts_with(end, ") t"));
}

static void describe(uint32_t pid, uint32_t tid, const struct system_call *call,
                     struct blocked_thread *thread)
{
    for (size_t i = 0; i < COUNT_OF(known_calls); i++) {
        if (known_calls[i].number != call->number)
            continue;
        thread->wait.kind = known_calls[i].kind;
        if (known_calls[i].subject == DESCRIPTOR)
            name_descriptor(tid, call->arguments[0], &thread->file);
        else if (known_calls[i].subject == PATH)
            name_path(tid, call->arguments[1], &thread->file);
    }
    if (call->number == SYS_futex)
        describe_futex(call, thread);
    else if (thread->wait.kind == CAPTURE_WAIT_POLL)
        describe_poll(tid, call, thread);
    else if (thread->wait.kind == CAPTURE_WAIT_OTHER && is_stopped(pid, tid))
        thread->wait.kind = CAPTURE_WAIT_STOPPED;
    else if (call->number < 0)
        thread->wait.kind = CAPTURE_WAIT_PAGE_FAULT;
}

bool blocked_thread_look(uint32_t pid, uint32_t tid, struct blocked_thread *out)
{
    *out = (struct blocked_thread){.stack = out->stack, .file = out->file};
    text_set_length(&out->stack, 0);
    text_set_length(&out->file, 0);
    char *copy = text_reserve(&out->stack, COPY_BYTES);
    struct system_call call;
    if (!read_call(pid, tid, out, &call))
        return false;
    text_set_length(&out->stack, live_process_read(tid, call.sp_vaddr, copy, COPY_BYTES));
    out->wait.copied_ns = os_clock_monotonic_ns();

    out->sample.has_registers = true;
    out->sample.registers[RSP_NUMBER] = call.sp_vaddr;
    /* The time belongs to the instruction that entered the kernel. */
    out->sample.registers[RIP_NUMBER] =
        call.pc_vaddr - (call.number < 0 ? 0 : X86_SYSTEM_CALL_BYTES);
    out->signature = hash_u64(hash_u64(call.sp_vaddr) + call.pc_vaddr);
    if (call.number == SYS_restart_syscall)
        call.number = restarted_number(&call);
    describe(pid, tid, &call, out);
    return true;
}

void blocked_thread_release(struct blocked_thread *thread)
{
    text_release(&thread->stack);
    text_release(&thread->file);
}

struct capture_holder blocked_thread_read_mutex(uint32_t tid, uint64_t vaddr,
                                                bool names_owner_in_word)
{
    struct {
        uint32_t word, recursion_count, owner;
    } mutex = {0};
    live_process_read(tid, vaddr, &mutex, sizeof mutex);
    uint32_t owner = names_owner_in_word ? mutex.word & FUTEX_TID_MASK : mutex.owner;
    bool shows_waiters = names_owner_in_word ? mutex.word & FUTEX_WAITERS : mutex.word == CONTENDED;
    return (struct capture_holder){vaddr, mutex.word != 0, !shows_waiters, owner};
}
