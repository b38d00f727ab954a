#include "agent/os.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/units.h"
#include "base/x86.h"

enum {
    /* Of a limited address space, the agent takes at most one part in this many. */
    ADDRESS_SPACE_PARTS = 16,
    GREETING_TIMEOUT_S = 2,
    ANSWER_TIMEOUT_S = 1,
};

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_key_t thread_end_key;
static bool has_thread_end_key;
static void (*child_hook)(void), (*thread_end_hook)(void);
static char recorder[WIRE_RECORDER_BYTES];
static bool was_launched;
static int doorbell_file = -1;
static ino_t doorbell_inode;

struct caller_state {
    int error_number, cancel_state;
};

static struct caller_state save_caller_state(void)
{
    struct caller_state state = {.error_number = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state.cancel_state);
    return state;
}

static void restore_caller_state(const struct caller_state *state)
{
    pthread_setcancelstate(state->cancel_state, NULL);
    errno = state->error_number;
}

#define UNNOTICED() CLEANUP(restore_caller_state) struct caller_state caller_ = save_caller_state()

static void close_descriptor(const int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
}

void os_lock(void)
{
    pthread_mutex_lock(&lock);
}

void os_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void after_fork_in_child(void)
{
    /* The lock names its owner by a thread id that the child does not have. */
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    if (child_hook)
        child_hook();
}

/* Takes the variable at load, because a program may clear its environment later. */
__attribute__((constructor(101))) static void start(void)
{
    const char *value = getenv(WIRE_RECORDER_VARIABLE);
    was_launched = value && strlen(value) == sizeof recorder;
    if (was_launched)
        os_choose_recorder(value);
    pthread_atfork(os_lock, os_unlock, after_fork_in_child);
}

void *os_pages_create(size_t size_bytes)
{
    UNNOTICED();
    void *pages =
        mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void os_pages_destroy(void *pages, size_t size_bytes)
{
    UNNOTICED();
    munmap(pages, size_bytes);
}

static uint64_t resource_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

/* A file larger than its limit would kill the process with SIGXFSZ. */
static uint64_t allowed_memory_bytes(void)
{
    uint64_t file_bytes = resource_limit(RLIMIT_FSIZE);
    uint64_t space_bytes = resource_limit(RLIMIT_AS) / ADDRESS_SPACE_PARTS;
    uint64_t size_bytes = WIRE_MEMORY_MOST_BYTES;
    while (size_bytes > MIN(file_bytes, MAX(space_bytes, WIRE_MEMORY_LEAST_BYTES)))
        size_bytes /= 2;
    return size_bytes;
}

void os_choose_recorder(const char chosen[WIRE_RECORDER_BYTES])
{
    memcpy(recorder, chosen, sizeof recorder);
}

/* An abstract address is no file: it needs no permission, and leaves nothing behind. */
static socklen_t make_address(const char *prefix, const char *name, size_t name_bytes,
                              struct sockaddr_un *out)
{
    *out = (struct sockaddr_un){.sun_family = AF_UNIX};
    char *end = mempcpy(stpcpy(out->sun_path + 1, prefix), name, name_bytes);
    return (socklen_t)(end - (char *)out);
}

/* True if a recorder is attached already, and will now ring. */
static bool knock(void)
{
    char pid[16];
    int length = snprintf(pid, sizeof pid, "%d", getpid());
    struct sockaddr_un address;
    socklen_t address_bytes = make_address(WIRE_ATTACHED_PREFIX, pid, length, &address);
    CLEANUP(close_descriptor) int channel = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return sendto(channel, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT, (struct sockaddr *)&address,
                  address_bytes) == 1;
}

const struct wire_doorbell *os_doorbell_create(void)
{
    if (was_launched || resource_limit(RLIMIT_FSIZE) < WIRE_MEMORY_LEAST_BYTES)
        return NULL;
    UNNOTICED();
    CLEANUP(close_descriptor) int file = memfd_create(WIRE_DOORBELL_NAME, MFD_CLOEXEC);
    struct stat status;
    if (file < 0 || ftruncate(file, sizeof(struct wire_doorbell)) != 0 || fstat(file, &status) != 0)
        return NULL;
    struct wire_doorbell *doorbell =
        mmap(NULL, sizeof *doorbell, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (doorbell == MAP_FAILED)
        return NULL;
    /* The child of a fork calls its parent's recorder unasked, so that one must not ring. */
    memcpy(doorbell->recorder, recorder, sizeof recorder);
    doorbell_file = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    doorbell_inode = status.st_ino;
    uint64_t deadline_ns = !recorder[0] && knock() ? os_now_ns() + ANSWER_TIMEOUT_S * NS_PER_S : 0;
    while (!doorbell->ring_count && os_now_ns() < deadline_ns)
        os_sleep_briefly();
    return doorbell;
}

void os_doorbell_destroy(const struct wire_doorbell *doorbell)
{
    if (!doorbell)
        return;
    UNNOTICED();
    munmap((void *)doorbell, sizeof *doorbell);
    /* The program may have closed it, and have a file of its own under that number. */
    struct stat status;
    if (fstat(doorbell_file, &status) == 0 && status.st_ino == doorbell_inode && !status.st_nlink)
        close(doorbell_file);
}

static bool send_greeting(int memory_file)
{
    struct sockaddr_un address;
    struct wire_greeting greeting = {
        .version = WIRE_VERSION, .pid = (uint32_t)getpid(), .time_ns = os_now_ns()};
    memcpy(greeting.secret, recorder + WIRE_ADDRESS_BYTES, WIRE_SECRET_BYTES);

    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof memory_file)] = {0};
    struct msghdr message = {
        .msg_name = &address,
        .msg_namelen = make_address(WIRE_ADDRESS_PREFIX, recorder, WIRE_ADDRESS_BYTES, &address),
        .msg_iov = &(struct iovec){&greeting, sizeof greeting},
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    rights->cmsg_len = CMSG_LEN(sizeof memory_file);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), &memory_file, sizeof memory_file);

    CLEANUP(close_descriptor) int channel = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct timeval timeout = {.tv_sec = GREETING_TIMEOUT_S};
    if (channel < 0 || setsockopt(channel, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) != 0)
        return false;
    while (sendmsg(channel, &message, MSG_NOSIGNAL) < 0) {
        if (errno != EINTR || os_now_ns() - greeting.time_ns > GREETING_TIMEOUT_S * NS_PER_S)
            return false;
    }
    return true;
}

bool os_share_memory(struct wire_memory *out)
{
    if (!recorder[0])
        return false;
    UNNOTICED();
    CLEANUP(close_descriptor) int file = memfd_create("hotspur", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0)
        return false;
    for (uint64_t size_bytes = allowed_memory_bytes(); wire_size_is_valid(size_bytes);
         size_bytes /= 2) {
        if (ftruncate(file, (off_t)size_bytes) != 0)
            continue;
        void *memory = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (memory == MAP_FAILED)
            continue;
        madvise(memory, size_bytes, MADV_DONTDUMP);
        /* The recorder takes only memory that cannot shrink under it. */
        if (fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) != 0 || !send_greeting(file)) {
            munmap(memory, size_bytes);
            return false;
        }
        *out = wire_memory_at(memory, size_bytes);
        return true;
    }
    return false;
}

uint64_t os_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

void os_sleep_briefly(void)
{
    UNNOTICED();
    nanosleep(&(struct timespec){.tv_nsec = 100 * NS_PER_US}, NULL);
}

uint32_t os_thread_id(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

void os_thread_stack(uint64_t *low_vaddr_out, uint64_t *high_vaddr_out)
{
    UNNOTICED();
    void *low = NULL;
    size_t size_bytes = SIZE_MAX;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size_bytes);
        pthread_attr_destroy(&attributes);
    }
    *low_vaddr_out = (uintptr_t)low;
    *high_vaddr_out = (uintptr_t)low + size_bytes;
}

size_t os_read_memory(uint64_t vaddr, void *out, size_t size_bytes)
{
    UNNOTICED();
    /* The kernel stops at a guard page, where a plain copy would crash. */
    ssize_t read_bytes = process_vm_readv((pid_t)os_thread_id(), &(struct iovec){out, size_bytes},
                                          1, &(struct iovec){(void *)vaddr, size_bytes}, 1, 0);
    return read_bytes > 0 ? (size_t)read_bytes : 0;
}

size_t os_read_stack(uint64_t vaddr, void *out, size_t size_bytes)
{
    size_t read_bytes = os_read_memory(vaddr, out, size_bytes);
    if (read_bytes > 0)
        return read_bytes;
    size_bytes = MIN(size_bytes, X86_PAGE_BYTES - vaddr % X86_PAGE_BYTES);
    memcpy(out, (const void *)vaddr, size_bytes);
    return size_bytes;
}

static void on_thread_end(void *unused)
{
    (void)unused;
    thread_end_hook();
}

void os_set_hooks(void (*in_child)(void), void (*at_thread_end)(void))
{
    child_hook = in_child;
    thread_end_hook = at_thread_end;
    has_thread_end_key = pthread_key_create(&thread_end_key, on_thread_end) == 0;
}

void os_want_thread_end(void)
{
    UNNOTICED();
    if (has_thread_end_key)
        pthread_setspecific(thread_end_key, &thread_end_key);
}
