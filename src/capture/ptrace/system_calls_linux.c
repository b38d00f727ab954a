#include "capture/ptrace/system_calls_linux.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/major.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/os_file_linux.h"
#include "base/units.h"
#include "capture/ptrace/tracee_linux.h"

enum {
    PATH_BYTES = 48,
    NONE = -1,
    GVISOR_RANDOM_BYTES = 256, /* All that it ever gives at once. */
    LARGEST_TRANSFER_BYTES = 0x7ffff000,
};

enum timeout_form {
    MILLISECONDS,
    TIMESPEC,
    SOCKET_RECEIVING,
    SOCKET_SENDING
};

static const struct timed_call {
    uint32_t number;
    enum timeout_form form;
    int argument; /* The timeout or the socket, counting from 0. */
    int result;
} timed_calls[] = {
    {SYS_epoll_wait, MILLISECONDS, 3, 0},         {SYS_epoll_pwait, MILLISECONDS, 3, 0},
    {SYS_epoll_pwait2, TIMESPEC, 3, 0},           {SYS_rt_sigtimedwait, TIMESPEC, 2, -EAGAIN},
    {SYS_semtimedop, TIMESPEC, 3, -EAGAIN},       {SYS_io_getevents, TIMESPEC, 4, 0},
    {SYS_accept, SOCKET_RECEIVING, 0, -EAGAIN},   {SYS_accept4, SOCKET_RECEIVING, 0, -EAGAIN},
    {SYS_read, SOCKET_RECEIVING, 0, -EAGAIN},     {SYS_readv, SOCKET_RECEIVING, 0, -EAGAIN},
    {SYS_recvfrom, SOCKET_RECEIVING, 0, -EAGAIN}, {SYS_recvmsg, SOCKET_RECEIVING, 0, -EAGAIN},
    {SYS_recvmmsg, SOCKET_RECEIVING, 0, -EAGAIN}, {SYS_connect, SOCKET_SENDING, 0, -EINPROGRESS},
    {SYS_write, SOCKET_SENDING, 0, -EAGAIN},      {SYS_writev, SOCKET_SENDING, 0, -EAGAIN},
    {SYS_sendto, SOCKET_SENDING, 0, -EAGAIN},     {SYS_sendmsg, SOCKET_SENDING, 0, -EAGAIN},
    {SYS_sendmmsg, SOCKET_SENDING, 0, -EAGAIN},   {SYS_sendfile, SOCKET_SENDING, 0, -EAGAIN},
};

static uint64_t argument(const struct user_regs_struct *call, int position)
{
    const uint64_t all[] = {call->rdi, call->rsi, call->rdx, call->r10, call->r8, call->r9};
    return all[position];
}

static bool read_all(uint32_t tid, uint64_t vaddr, void *out, size_t size_bytes)
{
    return tracee_read(tid, vaddr, out, size_bytes) == size_bytes;
}

static struct timespec socket_timeout(uint32_t pid, int descriptor, int option)
{
    CLEANUP(os_descriptor_cleanup) int process = (int)syscall(SYS_pidfd_open, pid, 0);
    CLEANUP(os_descriptor_cleanup) int copy = (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
    struct timeval time = {0};
    if (copy >= 0)
        getsockopt(copy, SOL_SOCKET, option, &time, &(socklen_t){sizeof time});
    return (struct timespec){time.tv_sec, time.tv_usec * (long)NS_PER_US};
}

static uint64_t timeout_ns(uint32_t pid, uint32_t tid, enum timeout_form form, uint64_t value)
{
    struct timespec time = {0};
    if (form == MILLISECONDS)
        return (uint64_t)MAX((int32_t)value, 0) * NS_PER_MS;
    if (form != TIMESPEC)
        time = socket_timeout(pid, (int)value, form == SOCKET_SENDING ? SO_SNDTIMEO : SO_RCVTIMEO);
    else if (!value || !read_all(tid, value, &time, sizeof time))
        return 0;
    return time.tv_sec > INT32_MAX ? 0 : (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static const struct timed_call *find_timed_call(uint64_t number)
{
    for (size_t i = 0; i < COUNT_OF(timed_calls); i++) {
        if (timed_calls[i].number == number)
            return &timed_calls[i];
    }
    return NULL;
}

bool system_call_is_fragile(uint64_t number)
{
    return number == SYS_semop || number == SYS_io_uring_enter || find_timed_call(number);
}

bool system_call_timeout(uint32_t pid, uint32_t tid, const struct user_regs_struct *call,
                         struct call_timeout *out)
{
    const struct timed_call *kind = find_timed_call(call->orig_rax);
    if (!kind)
        return false;
    *out = (struct call_timeout){timeout_ns(pid, tid, kind->form, argument(call, kind->argument)),
                                 kind->result};
    return out->duration_ns > 0;
}

enum file_kind {
    FILE_OTHER,
    FILE_GENERATOR, /* Such as /dev/zero and /dev/urandom. */
    FILE_PIPE_OR_TERMINAL,
    FILE_STREAM_SOCKET,
    FILE_SOCKET, /* Not known to be a stream, unless a write to it came up short. */
};

static bool is_stream_socket(const char *path)
{
    char protocol[32] = "";
    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    return strstr(protocol, "TCP") || strcmp(protocol, "UNIX-STREAM") == 0;
}

static bool is_terminal(unsigned major_number)
{
    return major_number == TTY_MAJOR || major_number == TTYAUX_MAJOR ||
           major_number - UNIX98_PTY_SLAVE_MAJOR < UNIX98_PTY_MAJOR_COUNT;
}

static enum file_kind file_kind(uint32_t tid, uint64_t descriptor)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/fd/%d", tid, (int)descriptor);
    struct stat file;
    if (stat(path, &file) != 0)
        return FILE_OTHER;
    if (S_ISSOCK(file.st_mode))
        return is_stream_socket(path) ? FILE_STREAM_SOCKET : FILE_SOCKET;
    if (S_ISCHR(file.st_mode) && major(file.st_rdev) == MEM_MAJOR &&
        minor(file.st_rdev) <= 9) /* Later ones, such as the kernel's log, give records. */
        return FILE_GENERATOR;
    return S_ISFIFO(file.st_mode) || (S_ISCHR(file.st_mode) && is_terminal(major(file.st_rdev)))
               ? FILE_PIPE_OR_TERMINAL
               : FILE_OTHER;
}

enum buffer_form {
    PLAIN,
    VECTOR,
    MESSAGE
};

/* Calls that take a descriptor and then their buffers. */
static const struct transfer {
    uint32_t number;
    enum buffer_form form;
    bool is_reading;
    int flags_argument;
} transfers[] = {
    {SYS_write, PLAIN, false, NONE},  {SYS_writev, VECTOR, false, NONE},
    {SYS_sendto, PLAIN, false, 3},    {SYS_sendmsg, MESSAGE, false, 2},
    {SYS_read, PLAIN, true, NONE},    {SYS_readv, VECTOR, true, NONE},
    {SYS_pread64, PLAIN, true, NONE}, {SYS_recvfrom, PLAIN, true, 3},
    {SYS_recvmsg, MESSAGE, true, 2},
};

/* What is left of the buffer in which the call stopped. */
static struct iovec next_buffer(uint32_t tid, const struct user_regs_struct *call,
                                const struct transfer *transfer)
{
    struct iovec buffers[IOV_MAX];
    struct msghdr message = {.msg_iov = (struct iovec *)call->rsi, .msg_iovlen = call->rdx};
    if (transfer->form == MESSAGE && (!read_all(tid, call->rsi, &message, sizeof message) ||
                                      (transfer->is_reading && message.msg_control)))
        return (struct iovec){0};
    size_t count = transfer->form == PLAIN ? 1 : MIN(message.msg_iovlen, COUNT_OF(buffers));
    if (transfer->form == PLAIN)
        buffers[0] = (struct iovec){(void *)call->rsi, call->rdx};
    else if (!read_all(tid, (uintptr_t)message.msg_iov, buffers, count * sizeof *buffers))
        return (struct iovec){0};

    uint64_t done_bytes = call->rax;
    for (size_t i = 0; i < count; done_bytes -= buffers[i++].iov_len) {
        if (done_bytes < buffers[i].iov_len)
            return (struct iovec){
                (void *)((uintptr_t)buffers[i].iov_base + done_bytes),
                MIN(buffers[i].iov_len - done_bytes, LARGEST_TRANSFER_BYTES - call->rax)};
    }
    return (struct iovec){0};
}

static bool moves_all(const struct transfer *transfer, uint64_t flags, enum file_kind kind)
{
    if (flags & (MSG_PEEK | MSG_OOB | MSG_DONTWAIT | MSG_ZEROCOPY | MSG_FASTOPEN))
        return false;
    if (!transfer->is_reading)
        return kind != FILE_OTHER;
    return kind == FILE_GENERATOR || (kind == FILE_STREAM_SOCKET && flags & MSG_WAITALL);
}

static bool rest_of_transfer(uint32_t tid, const struct user_regs_struct *call,
                             const struct transfer *transfer, struct user_regs_struct *out)
{
    bool has_flags = transfer->flags_argument != NONE;
    uint64_t flags = has_flags ? argument(call, transfer->flags_argument) : 0;
    struct iovec buffer = next_buffer(tid, call, transfer);
    if (!buffer.iov_len || !moves_all(transfer, flags, file_kind(tid, call->rdi)))
        return false;
    if (has_flags)
        out->orig_rax = transfer->is_reading ? SYS_recvfrom : SYS_sendto;
    else
        out->orig_rax = transfer->is_reading ? SYS_read : SYS_write;
    out->rsi = (uintptr_t)buffer.iov_base;
    out->rdx = buffer.iov_len;
    out->r10 = flags;
    out->r8 = out->r9 = 0;
    return true;
}

static bool shorten(unsigned long long *count_bytes, uint64_t done_bytes)
{
    *count_bytes = MIN(*count_bytes, LARGEST_TRANSFER_BYTES) - done_bytes;
    return *count_bytes > 0;
}

bool system_call_rest(uint32_t tid, const struct user_regs_struct *call,
                      struct user_regs_struct *out)
{
    if ((int64_t)call->rax <= 0)
        return false;
    *out = *call;
    switch (call->orig_rax) {
    case SYS_getrandom:
        out->rdi += call->rax;
        return call->rax > GVISOR_RANDOM_BYTES && shorten(&out->rsi, call->rax);
    case SYS_sendfile: /* It moves its own offset, and into a pipe it stops short anyway. */
        return shorten(&out->r10, call->rax) && file_kind(tid, call->rdi) != FILE_PIPE_OR_TERMINAL;
    case SYS_copy_file_range:
        return shorten(&out->r8, call->rax);
    default:
        break;
    }
    for (size_t i = 0; i < COUNT_OF(transfers); i++) {
        if (transfers[i].number == call->orig_rax)
            return rest_of_transfer(tid, call, &transfers[i], out);
    }
    return false;
}
