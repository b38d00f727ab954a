/* target_windows.c: a job holds the target's processes, and so tells of each child. */
#include "capture/windows/target_windows.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_library.h"
#include "base/os_terminal_windows.h"
#include "base/units.h"
#include "base/vec.h"
#include "capture/windows/launch_windows.h"
#include "capture/windows/remote_windows.h"

#define WAIT_STEP_NS (100 * NS_PER_MS)

struct target {
    HANDLE job, port;
    PROCESS_INFORMATION launched;
    struct error *launch_failure; /* Kept for the start, which has a status to give. */
    bool is_attached, is_running;
    uint64_t deadline_ns; /* By which it must have ended, or 0. */
    VEC(uint32_t) attached_pids;
    VEC(HANDLE) attached;
};

/* The console's handler takes no context. */
static atomic_uint interrupt_count;
static HANDLE interrupted;

static BOOL WINAPI note_interrupt(DWORD kind)
{
    interrupt_count++;
    SetEvent(interrupted);
    /* A closing console ends us when this returns, or else after some seconds. */
    if (kind != CTRL_C_EVENT && kind != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

static struct error *create(struct target **out)
{
    struct target *target = *out = MEMORY_NEW(struct target);
    if (!interrupted)
        interrupted = CreateEventW(NULL, FALSE, FALSE, NULL);
    SetConsoleCtrlHandler(note_interrupt, TRUE);
    target->job = CreateJobObjectW(NULL, NULL);
    target->port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1);
    JOBOBJECT_ASSOCIATE_COMPLETION_PORT news = {.CompletionPort = target->port};
    /* Or a program that asks to start a child outside its job would fail. */
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_BREAKAWAY_OK};
    if (!interrupted || !target->job || !target->port ||
        !SetInformationJobObject(target->job, JobObjectAssociateCompletionPortInformation, &news,
                                 sizeof news) ||
        !SetInformationJobObject(target->job, JobObjectExtendedLimitInformation, &limits,
                                 sizeof limits))
        return os_error(GetLastError(), "cannot make a job, by which to follow child processes");
    return NULL;
}

struct error *target_create(char *const *argv, char *const *settings, struct target **out)
{
    CLEANUP(target_cleanup) struct target *target = NULL;
    TRY(create(&target));
    target->launch_failure = launch_suspended(argv, settings, &target->launched);
    if (!target->launch_failure &&
        !AssignProcessToJobObject(target->job, target->launched.hProcess))
        return os_error(GetLastError(), "cannot follow the children of %s", argv[0]);
    *out = TAKE(target);
    return NULL;
}

static struct error *attach(struct target *target, uint32_t pid)
{
    if (pid == GetCurrentProcessId())
        return error_new(ERROR_USAGE, "process %" PRIu32 " is hotspur itself; name another", pid);
    HANDLE process = OpenProcess(REMOTE_PROCESS_ACCESS, FALSE, pid);
    if (!process && GetLastError() == ERROR_ACCESS_DENIED)
        return error_new(ERROR_DENIED,
                         "process %" PRIu32
                         " is another user's, elevated or protected; run hotspur "
                         "as that user, or as administrator",
                         pid);
    if (process)
        VEC_PUSH(&target->attached, process);
    if (!process || remote_has_ended(process))
        return error_new(ERROR_NOT_FOUND,
                         "there is no process %" PRIu32 "; tasklist shows those that run", pid);
    VEC_PUSH(&target->attached_pids, pid);
    /* If it cannot join, it is still recorded, but not its children. */
    CLEANUP(os_handle_cleanup)
    HANDLE joiner = OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE, pid);
    if (joiner)
        AssignProcessToJobObject(target->job, joiner);
    return NULL;
}

struct error *target_attach(const uint32_t *pids, size_t count, size_t needed_count,
                            struct target **out)
{
    CLEANUP(target_cleanup) struct target *target = NULL;
    TRY(create(&target));
    target->is_attached = true;
    for (size_t i = 0; i < needed_count; i++)
        TRY(attach(target, pids[i]));
    for (size_t i = needed_count; i < count; i++)
        error_destroy(attach(target, pids[i]));
    *out = TAKE(target);
    return NULL;
}

void target_destroy(struct target *target)
{
    if (!target)
        return;
    if (target->launched.hProcess && !target->is_running)
        TerminateProcess(target->launched.hProcess, TARGET_NOT_FOUND);
    os_terminal_reclaim();
    SetConsoleCtrlHandler(note_interrupt, FALSE);
    os_handle_close(target->launched.hProcess);
    os_handle_close(target->launched.hThread);
    os_handle_close(target->job);
    os_handle_close(target->port);
    VEC_EACH(process, &target->attached)
        CloseHandle(*process);
    vec_release(&target->attached);
    vec_release(&target->attached_pids);
    error_destroy(target->launch_failure);
    free(target);
}

uint32_t target_pid(const struct target *target)
{
    return target->launched.dwProcessId;
}

const uint32_t *target_attached_pids(const struct target *target, size_t *count_out)
{
    *count_out = target->attached_pids.count;
    return target->attached_pids.items;
}

struct error *target_start(struct target *target, int *status_out)
{
    if (target->launch_failure) {
        bool is_missing = error_code(target->launch_failure) == ERROR_NOT_FOUND;
        *status_out = is_missing ? TARGET_NOT_FOUND : TARGET_NOT_EXECUTABLE;
        return TAKE(target->launch_failure);
    }
    if (target->is_attached)
        return NULL;
    os_terminal_lend();
    ResumeThread(target->launched.hThread);
    target->is_running = true;
    return NULL;
}

/* A short process's id may be a stranger's by the time that we hear of it. */
static bool is_in_family(const struct target *target, DWORD pid)
{
    BOOL is_member = FALSE;
    CLEANUP(os_handle_cleanup) HANDLE process = OpenProcess(REMOTE_PROCESS_ACCESS, FALSE, pid);
    return process && IsProcessInJob(process, target->job, &is_member) && is_member;
}

uint32_t target_next_child(struct target *target)
{
    DWORD message = 0;
    ULONG_PTR key = 0;
    for (OVERLAPPED *pid; GetQueuedCompletionStatus(target->port, &message, &key, &pid, 0);) {
        if (message == JOB_OBJECT_MSG_NEW_PROCESS && is_in_family(target, (DWORD)(uintptr_t)pid))
            return (uint32_t)(uintptr_t)pid;
    }
    return 0;
}

bool target_wait_for_news(struct target *target, uint64_t timeout_ns)
{
    size_t attached_count = target->attached.count;
    HANDLE news[] = {interrupted, attached_count ? target->attached.items[attached_count - 1]
                                                 : target->launched.hProcess};
    DWORD timeout_ms = (DWORD)((timeout_ns + NS_PER_MS - 1) / NS_PER_MS);
    return WaitForMultipleObjects(news[1] ? 2 : 1, news, FALSE, timeout_ms) != WAIT_TIMEOUT;
}

struct closing {
    DWORD pid;
    __typeof__(GetWindowThreadProcessId) *find_owner;
    __typeof__(IsWindowVisible) *is_visible;
    __typeof__(PostMessageW) *post;
    unsigned count;
};

static BOOL CALLBACK close_if_owned(HWND window, LPARAM context)
{
    struct closing *closing = (struct closing *)context;
    DWORD owner = 0;
    if (closing->find_owner(window, &owner) && owner == closing->pid && closing->is_visible(window))
        closing->count += closing->post(window, WM_CLOSE, 0, 0) != 0;
    return TRUE;
}

/* Ctrl-C does not reach a program with windows. False if it has none. Linking user32.dll would slow
 * the start of every command. */
static bool ask_to_close(const struct target *target)
{
    struct os_library *user =
        remote_is_graphical(target->launched.hProcess) ? os_library_load("user32.dll") : NULL;
    if (!user)
        return false;
    struct closing closing = {
        target_pid(target), os_library_function(user, "GetWindowThreadProcessId"),
        os_library_function(user, "IsWindowVisible"), os_library_function(user, "PostMessageW"), 0};
    __typeof__(EnumWindows) *each_window = os_library_function(user, "EnumWindows");
    each_window(close_if_owned, (LPARAM)&closing);
    return closing.count;
}

static bool have_attached_ended(struct target *target)
{
    while (target->attached.count &&
           remote_has_ended(target->attached.items[target->attached.count - 1]))
        CloseHandle(target->attached.items[--target->attached.count]);
    return !target->attached.count;
}

/* The console sends Ctrl-C to the command too. One that outlasts the grace, or a second Ctrl-C, is
 * terminated. */
static void act_on_interrupts(struct target *target)
{
    uint64_t now_ns = os_clock_monotonic_ns();
    if (interrupt_count && !target->deadline_ns) {
        target->deadline_ns = now_ns + TARGET_GRACE_NS;
        ask_to_close(target);
    }
    if (interrupt_count > 1 || (target->deadline_ns && now_ns > target->deadline_ns))
        TerminateJobObject(target->job, interrupt_count ? STATUS_CONTROL_C_EXIT : 0);
}

bool target_poll(struct target *target, bool has_news, struct target_exit *out)
{
    *out = (struct target_exit){0};
    if (target->is_attached)
        return interrupt_count || (has_news && have_attached_ended(target));
    act_on_interrupts(target);
    if (!has_news || !remote_has_ended(target->launched.hProcess))
        return false;
    DWORD status = 0;
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION used = {0};
    GetExitCodeProcess(target->launched.hProcess, &status);
    QueryInformationJobObject(target->job, JobObjectBasicAccountingInformation, &used, sizeof used,
                              NULL);
    *out =
        (struct target_exit){(int)status, (uint64_t)used.TotalUserTime.QuadPart * NS_PER_FILE_TIME,
                             (uint64_t)used.TotalKernelTime.QuadPart * NS_PER_FILE_TIME};
    return true;
}

bool target_wait(struct target *target, uint64_t deadline_ns, struct target_exit *out)
{
    while (!target_poll(target, true, out)) {
        if (os_clock_monotonic_ns() > deadline_ns)
            return false;
        target_wait_for_news(target, WAIT_STEP_NS);
    }
    return true;
}

/* The job has the descendants. Without windows, a program cannot be asked alone: Ctrl-C would reach
 * all who share its console. */
void target_end(struct target *target, const uint32_t *pids, size_t count, struct target_exit *out)
{
    (void)pids;
    (void)count;
    target->deadline_ns = os_clock_monotonic_ns() + (ask_to_close(target) ? TARGET_GRACE_NS : 0);
    target_wait(target, UINT64_MAX, out);
    TerminateJobObject(target->job, 0);
}
