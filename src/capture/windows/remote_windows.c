#include "capture/windows/remote_windows.h"

#include <winternl.h>

#include "base/memory.h"
#include "base/x86.h"

enum {
    LONGEST_TEXT_LENGTH = 32768,
    PEB_SUBSYSTEM_AT = 0x128,
    PROCESS_COMMAND_LINE_INFORMATION = 60,
    THREAD_ACCESS =
        THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION | SYNCHRONIZE,
};

bool remote_read(HANDLE process, uint64_t vaddr, void *out, size_t size_bytes)
{
    return ReadProcessMemory(process, (const void *)vaddr, out, size_bytes, NULL);
}

size_t remote_read_some(HANDLE process, uint64_t vaddr, void *out, size_t size_bytes)
{
    size_t done_bytes = 0;
    for (size_t step_bytes = size_bytes; done_bytes < size_bytes;) {
        size_t page_rest_bytes = X86_PAGE_BYTES - (vaddr + done_bytes) % X86_PAGE_BYTES;
        step_bytes = MIN(MAX(step_bytes, page_rest_bytes), size_bytes - done_bytes);
        if (remote_read(process, vaddr + done_bytes, (char *)out + done_bytes, step_bytes))
            done_bytes += step_bytes;
        else if (step_bytes <= page_rest_bytes)
            break;
        else
            step_bytes /= 2;
    }
    return done_bytes;
}

static PROCESS_BASIC_INFORMATION basic_facts(HANDLE process)
{
    PROCESS_BASIC_INFORMATION basic = {0};
    NtQueryInformationProcess(process, ProcessBasicInformation, &basic, sizeof basic, NULL);
    return basic;
}

bool remote_is_graphical(HANDLE process)
{
    uint32_t subsystem = 0;
    remote_read(process, (uintptr_t)basic_facts(process).PebBaseAddress + PEB_SUBSYSTEM_AT,
                &subsystem, sizeof subsystem);
    return subsystem == IMAGE_SUBSYSTEM_WINDOWS_GUI;
}

uint32_t remote_parent_pid(HANDLE process)
{
    return (uint32_t)basic_facts(process).InheritedFromUniqueProcessId;
}

uint64_t remote_peb_vaddr(HANDLE process, bool *is_32_bit_out)
{
    ULONG_PTR narrow = 0, native = (uintptr_t)basic_facts(process).PebBaseAddress;
    if (native)
        NtQueryInformationProcess(process, ProcessWow64Information, &narrow, sizeof narrow, NULL);
    *is_32_bit_out = narrow != 0;
    return narrow ? narrow : native;
}

uint64_t remote_teb_vaddr(HANDLE thread)
{
    struct {
        NTSTATUS exit_status;
        uint64_t teb_vaddr, unused[4];
    } basic = {0};
    NtQueryInformationThread(thread, ThreadBasicInformation, &basic, sizeof basic, NULL);
    return basic.teb_vaddr;
}

bool remote_append_path(struct text *out, HANDLE process)
{
    DWORD length = LONGEST_TEXT_LENGTH;
    CLEANUP(memory_cleanup) wchar_t *path = memory_alloc(length, sizeof *path);
    if (!QueryFullProcessImageNameW(process, 0, path, &length))
        return false;
    os_append_wide_path(out, path);
    return true;
}

bool remote_append_command_line(struct text *out, HANDLE process)
{
    const ULONG size_bytes = sizeof(UNICODE_STRING) + LONGEST_TEXT_LENGTH * sizeof(wchar_t);
    CLEANUP(memory_cleanup) UNICODE_STRING *line = memory_alloc(1, size_bytes + sizeof(wchar_t));
    if (NtQueryInformationProcess(process, (PROCESSINFOCLASS)PROCESS_COMMAND_LINE_INFORMATION, line,
                                  size_bytes, NULL) < 0 ||
        !line->Buffer)
        return false;
    os_append_wide(out, line->Buffer);
    return true;
}

bool remote_append_thread_name(struct text *out, HANDLE thread)
{
    HRESULT(WINAPI * describe)
    (HANDLE, wchar_t **) = os_system_function(L"kernelbase.dll", "GetThreadDescription");
    wchar_t *name = NULL;
    if (!describe || FAILED(describe(thread, &name)))
        return false;
    bool is_named = *name;
    os_append_wide(out, name);
    LocalFree(name);
    return is_named;
}

/* The documented ways list every thread of the system, which takes milliseconds. */
NTSTATUS NTAPI NtGetNextThread(HANDLE process, HANDLE previous, ACCESS_MASK access,
                               ULONG attributes, ULONG flags, HANDLE *out);

HANDLE remote_next_thread(HANDLE process, HANDLE previous)
{
    HANDLE next = NULL;
    return NtGetNextThread(process, previous, THREAD_ACCESS, 0, 0, &next) < 0 ? NULL : next;
}
