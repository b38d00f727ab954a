#include "capture/windows/guard_windows.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "capture/guard_process.h"

#define GUARD_WORD "--guard-threads"

struct guard {
    HANDLE process;
    _Atomic uint32_t *held_tid; /* In memory that both map. */
};

static void *map_note(HANDLE section)
{
    return MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, sizeof(uint32_t));
}

bool guard_process_serve(int count, char *const *arguments)
{
    if (count != 4 || strcmp(arguments[1], GUARD_WORD) != 0)
        return false;
    HANDLE recorder = (HANDLE)strtoull(arguments[2], NULL, 10);
    const _Atomic uint32_t *held_tid = map_note((HANDLE)strtoull(arguments[3], NULL, 10));
    if (held_tid && WaitForSingleObject(recorder, INFINITE) == WAIT_OBJECT_0 && *held_tid) {
        CLEANUP(os_handle_cleanup)
        HANDLE thread = OpenThread(THREAD_SUSPEND_RESUME, FALSE, *held_tid);
        ResumeThread(thread);
    }
    return true;
}

/* It has no console for Ctrl-C to reach, and inherits no stream that a reader would wait for. */
static struct error *spawn(HANDLE inherited[2], HANDLE *out)
{
    CLEANUP(text_release) struct text path = {0};
    CLEANUP(text_release) struct text line = {0};
    os_append_own_path(&path);
    text_printf(&line, "hotspur " GUARD_WORD " %" PRIuPTR " %" PRIuPTR, (uintptr_t)inherited[0],
                (uintptr_t)inherited[1]);
    CLEANUP(memory_cleanup) wchar_t *wide_path = os_wide_path(path.data);
    CLEANUP(memory_cleanup) wchar_t *wide_line = os_wide(line.data);

    SIZE_T size_bytes = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size_bytes);
    CLEANUP(memory_cleanup) LPPROC_THREAD_ATTRIBUTE_LIST attributes = memory_alloc(1, size_bytes);
    InitializeProcThreadAttributeList(attributes, 1, 0, &size_bytes);
    UpdateProcThreadAttribute(attributes, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited,
                              2 * sizeof *inherited, NULL, NULL);
    STARTUPINFOEXW startup = {
        .StartupInfo = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES},
        .lpAttributeList = attributes};
    PROCESS_INFORMATION made = {0};
    /* A job that is ended with the recorder in it should leave the guard, if it lets that go. */
    DWORD flags = EXTENDED_STARTUPINFO_PRESENT | DETACHED_PROCESS, failure = 0;
    if (!CreateProcessW(wide_path, wide_line, NULL, NULL, TRUE, flags | CREATE_BREAKAWAY_FROM_JOB,
                        NULL, NULL, &startup.StartupInfo, &made) &&
        !CreateProcessW(wide_path, wide_line, NULL, NULL, TRUE, flags, NULL, NULL,
                        &startup.StartupInfo, &made))
        failure = GetLastError();
    DeleteProcThreadAttributeList(attributes);
    os_handle_close(made.hThread);
    *out = made.hProcess;
    return failure ? os_error(failure, "cannot start %s a second time", path.data) : NULL;
}

DEFINE_CLEANUP(guard, guard_stop)

struct error *guard_start(struct guard **out)
{
    CLEANUP(guard_cleanup) struct guard *guard = MEMORY_NEW(struct guard);
    SECURITY_ATTRIBUTES inheritable = {sizeof inheritable, NULL, TRUE};
    CLEANUP(os_handle_cleanup) HANDLE self = OpenProcess(SYNCHRONIZE, TRUE, GetCurrentProcessId());
    CLEANUP(os_handle_cleanup)
    HANDLE section = CreateFileMappingW(INVALID_HANDLE_VALUE, &inheritable, PAGE_READWRITE, 0,
                                        sizeof(uint32_t), NULL);
    guard->held_tid = self && section ? map_note(section) : NULL;
    if (!guard->held_tid)
        return os_error(GetLastError(), "cannot share memory with a second process");
    TRY(spawn((HANDLE[]){self, section}, &guard->process));
    *out = TAKE(guard);
    return NULL;
}

void guard_stop(struct guard *guard)
{
    if (!guard)
        return;
    if (guard->process) {
        TerminateProcess(guard->process, 0);
        CloseHandle(guard->process);
    }
    if (guard->held_tid)
        UnmapViewOfFile((void *)guard->held_tid);
    free(guard);
}

/* The note covers a little more than the suspension. Resuming a running thread does nothing. */
bool guard_suspend(struct guard *guard, HANDLE thread, uint32_t tid)
{
    *guard->held_tid = tid;
    if (SuspendThread(thread) != (DWORD)-1)
        return true;
    *guard->held_tid = 0;
    return false;
}

void guard_resume(struct guard *guard, HANDLE thread)
{
    ResumeThread(thread);
    *guard->held_tid = 0;
}
