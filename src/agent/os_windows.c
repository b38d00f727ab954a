#include "agent/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "base/cleanup.h"
#include "base/os_counter_windows.h"
#include "base/x86.h"
#include "wire/mail.h"

static CRITICAL_SECTION lock;
static void (*thread_end_hook)(void);
static DWORD wants_thread_end = TLS_OUT_OF_INDEXES;
static char recorder[WIRE_RECORDER_BYTES + 1];
static bool was_launched;

static void restore_last_error(const DWORD *number)
{
    SetLastError(*number);
}

#define UNNOTICED() CLEANUP(restore_last_error) DWORD last_error_ = GetLastError()

static void close_handle(const HANDLE *handle)
{
    if (*handle && *handle != INVALID_HANDLE_VALUE)
        CloseHandle(*handle);
}

void os_lock(void)
{
    EnterCriticalSection(&lock);
}

void os_unlock(void)
{
    LeaveCriticalSection(&lock);
}

/* Takes the variable at load, because a program may clear its environment later. */
__attribute__((constructor(101))) static void start(void)
{
    InitializeCriticalSection(&lock);
    was_launched = GetEnvironmentVariableA(WIRE_RECORDER_VARIABLE, recorder, sizeof recorder) ==
                   WIRE_RECORDER_BYTES;
    if (!was_launched)
        recorder[0] = '\0';
    /* Programs keep our handles and functions, so we are never unloaded. */
    HMODULE self;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       (const wchar_t *)&lock, &self);
}

void *os_pages_create(size_t size_bytes)
{
    UNNOTICED();
    return VirtualAlloc(NULL, size_bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void os_pages_destroy(void *pages, size_t size_bytes)
{
    (void)size_bytes;
    UNNOTICED();
    if (!VirtualFree(pages, 0, MEM_RELEASE))
        UnmapViewOfFile(pages);
}

void os_choose_recorder(const char chosen[WIRE_RECORDER_BYTES])
{
    memcpy(recorder, chosen, WIRE_RECORDER_BYTES);
}

/* The name lasts only while the handle is open. */
const struct wire_doorbell *os_doorbell_create(void)
{
    if (was_launched)
        return NULL;
    UNNOTICED();
    char name[WIRE_OBJECT_NAME_BYTES];
    snprintf(name, sizeof name, WIRE_DOORBELL_FORMAT, GetCurrentProcessId());
    HANDLE section = CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0,
                                        sizeof(struct wire_doorbell), name);
    return section ? MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0) : NULL;
}

void os_doorbell_destroy(const struct wire_doorbell *doorbell)
{
    UNNOTICED();
    UnmapViewOfFile(doorbell);
}

static bool send_mail(HANDLE object, bool is_thread)
{
    char name[WIRE_OBJECT_NAME_BYTES], digits[WIRE_PID_DIGITS + 1] = "";
    snprintf(name, sizeof name, WIRE_MAILSLOT_FORMAT, recorder);
    memcpy(digits, recorder, WIRE_PID_DIGITS);
    /* While the mailslot exists, the id is the recorder's. */
    CLEANUP(close_handle)
    HANDLE mailslot = CreateFileA(name, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                                  OPEN_EXISTING, 0, NULL);
    if (mailslot == INVALID_HANDLE_VALUE)
        return false;
    CLEANUP(close_handle)
    HANDLE process = OpenProcess(PROCESS_DUP_HANDLE, FALSE, strtoul(digits, NULL, 16));
    HANDLE copy = NULL;
    if (!process || !DuplicateHandle(GetCurrentProcess(), object, process, &copy, 0, FALSE,
                                     DUPLICATE_SAME_ACCESS))
        return false;
    struct wire_mail mail = {
        {.version = WIRE_VERSION, .pid = GetCurrentProcessId(), .time_ns = os_now_ns()},
        (uintptr_t)copy,
        is_thread};
    memcpy(mail.greeting.secret, recorder + WIRE_ADDRESS_BYTES, WIRE_SECRET_BYTES);
    return WriteFile(mailslot, &mail, sizeof mail, &(DWORD){0}, NULL);
}

bool os_share_memory(struct wire_memory *out)
{
    if (!recorder[0])
        return false;
    UNNOTICED();
    CLEANUP(close_handle)
    HANDLE section = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0,
                                        WIRE_MAILED_MEMORY_BYTES, NULL);
    void *memory = section ? MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    if (memory && send_mail(section, false)) {
        *out = wire_memory_at(memory, WIRE_MAILED_MEMORY_BYTES);
        return true;
    }
    if (memory)
        UnmapViewOfFile(memory);
    return false;
}

uint64_t os_now_ns(void)
{
    return os_counter_ns();
}

void os_sleep_briefly(void)
{
    Sleep(1);
}

uint32_t os_thread_id(void)
{
    return GetCurrentThreadId();
}

/* On a fiber, the system states that fiber's stack. Then no stack is known to be the thread's own.
 */
void os_thread_stack(uint64_t *low_vaddr_out, uint64_t *high_vaddr_out)
{
    ULONG_PTR low = 0, high = 0;
    if (!IsThreadAFiber())
        GetCurrentThreadStackLimits(&low, &high);
    *low_vaddr_out = low;
    *high_vaddr_out = high;
}

size_t os_read_memory(uint64_t vaddr, void *out, size_t size_bytes)
{
    UNNOTICED();
    size_t done_bytes = 0;
    for (size_t step_bytes; done_bytes < size_bytes; done_bytes += step_bytes) {
        step_bytes =
            MIN(size_bytes - done_bytes, X86_PAGE_BYTES - (vaddr + done_bytes) % X86_PAGE_BYTES);
        if (!ReadProcessMemory(GetCurrentProcess(), (const char *)vaddr + done_bytes,
                               (char *)out + done_bytes, step_bytes, NULL))
            break;
    }
    return done_bytes;
}

size_t os_read_stack(uint64_t vaddr, void *out, size_t size_bytes)
{
    ULONG_PTR low = 0, high = 0;
    GetCurrentThreadStackLimits(&low, &high);
    if (vaddr < low || vaddr >= high)
        return os_read_memory(vaddr, out, size_bytes);
    size_bytes = MIN(size_bytes, high - vaddr);
    memcpy(out, (const void *)vaddr, size_bytes);
    return size_bytes;
}

static void NTAPI on_thread_event(void *module, DWORD reason, void *unused)
{
    (void)module;
    (void)unused;
    if (reason == DLL_THREAD_DETACH && wants_thread_end != TLS_OUT_OF_INDEXES &&
        TlsGetValue(wants_thread_end))
        thread_end_hook();
}

/* Callbacks run in the order of their sections' names, and a later one frees thread-local storage.
 */
__attribute__((section(".CRT$XLB"), used)) static const PIMAGE_TLS_CALLBACK thread_callback =
    on_thread_event;

void os_set_hooks(void (*in_child)(void), void (*at_thread_end)(void))
{
    (void)in_child;
    thread_end_hook = at_thread_end;
    wants_thread_end = TlsAlloc();
}

void os_want_thread_end(void)
{
    UNNOTICED();
    TlsSetValue(wants_thread_end, &wants_thread_end);
    send_mail(GetCurrentThread(), true);
}
