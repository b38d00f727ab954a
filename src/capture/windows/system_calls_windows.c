#include "capture/windows/system_calls_windows.h"

#include <string.h>

enum {
    STUB_BYTES = 32,
    SECOND_ARGUMENT = 1, /* rdx */
};

static const struct {
    const char *name;
    enum blocking blocking;
    enum capture_wait_kind kind;
} stubs[] = {
    {"NtYieldExecution", BLOCKS_NEVER, CAPTURE_WAIT_OTHER},
    {"NtWaitForSingleObject", BLOCKS_ALWAYS, CAPTURE_WAIT_OTHER},
    {"NtWaitForMultipleObjects", BLOCKS_ALWAYS, CAPTURE_WAIT_OTHER},
    {"NtWaitForMultipleObjects32", BLOCKS_ALWAYS, CAPTURE_WAIT_OTHER},
    {"NtSignalAndWaitForSingleObject", BLOCKS_ALWAYS, CAPTURE_WAIT_OTHER},
    {"NtWaitForDebugEvent", BLOCKS_ALWAYS, CAPTURE_WAIT_OTHER},
    {"NtWaitForAlertByThreadId", BLOCKS_ALWAYS, CAPTURE_WAIT_ADDRESS},
    {"NtWaitForKeyedEvent", BLOCKS_ALWAYS, CAPTURE_WAIT_ADDRESS},
    {"NtWaitForWorkViaWorkerFactory", BLOCKS_ALWAYS, CAPTURE_WAIT_POLL},
    {"NtRemoveIoCompletion", BLOCKS_ALWAYS, CAPTURE_WAIT_POLL},
    {"NtRemoveIoCompletionEx", BLOCKS_ALWAYS, CAPTURE_WAIT_POLL},
    {"NtDelayExecution", BLOCKS_OFTEN, CAPTURE_WAIT_SLEEP}, /* Sleep(0) is a yield. */
    {"NtReadFile", BLOCKS_OFTEN, CAPTURE_WAIT_IO},
    {"NtWriteFile", BLOCKS_OFTEN, CAPTURE_WAIT_IO},
    {"NtFlushBuffersFile", BLOCKS_OFTEN, CAPTURE_WAIT_IO},
    {"NtDeviceIoControlFile", BLOCKS_OFTEN, CAPTURE_WAIT_IO},
    {"NtFsControlFile", BLOCKS_OFTEN, CAPTURE_WAIT_IO},
    {"NtAlpcSendWaitReceivePort", BLOCKS_OFTEN, CAPTURE_WAIT_IO},
    {"NtLockFile", BLOCKS_OFTEN, CAPTURE_WAIT_FILE_LOCK},
};

/* ntdll.dll is at the same place in every process. */
struct system_calls system_calls_list(void)
{
    struct system_calls calls = {.ntdll_vaddr = (uintptr_t)GetModuleHandleW(L"ntdll.dll")};
    for (size_t i = 0; i < COUNT_OF(stubs); i++) {
        uint64_t vaddr = (uintptr_t)os_system_function(L"ntdll.dll", stubs[i].name);
        if (vaddr)
            VEC_PUSH(&calls.listed, (struct system_call){vaddr, stubs[i].blocking, stubs[i].kind});
    }
    return calls;
}

/* NtDelayExecution's second argument points at the interval. Wine keeps that register, and only
 * there does it matter: a cycle count tells a sleep from a yield by itself. */
static bool has_interval(const struct capture_sample *sample)
{
    uint64_t offset_bytes =
        sample->registers[SECOND_ARGUMENT] - sample->registers[CAPTURE_STACK_POINTER];
    uint64_t interval = 0;
    if (offset_bytes < sample->stack.size_bytes &&
        sample->stack.size_bytes - offset_bytes >= sizeof interval)
        memcpy(&interval, sample->stack.data + offset_bytes, sizeof interval);
    return interval != 0;
}

static struct system_call with_arguments(struct system_call call,
                                         const struct capture_sample *sample)
{
    if (call.kind == CAPTURE_WAIT_SLEEP && !sample->is_32_bit && has_interval(sample))
        call.blocking = BLOCKS_ALWAYS;
    return call;
}

struct system_call system_calls_find(const struct system_calls *calls, const struct images *images,
                                     const struct snapshot *snapshot)
{
    uint64_t pc_vaddr = snapshot->native_pc_vaddr;
    VEC_EACH(call, &calls->listed) {
        if (pc_vaddr - call->vaddr < STUB_BYTES)
            return with_arguments(*call, &snapshot->sample);
    }
    /* WOW64 makes the commonest calls from its own code, which is not among the images. */
    if (images->is_32_bit)
        return (struct system_call){.blocking =
                                        snapshot->is_in_native_code ? BLOCKS_OFTEN : BLOCKS_NEVER};
    const struct image *image = images_find(images, pc_vaddr);
    if (image && image->path && _stricmp(text_base_name(image->path), "win32u.dll") == 0)
        return (struct system_call){.blocking = BLOCKS_OFTEN, .kind = CAPTURE_WAIT_POLL};
    bool is_in_ntdll = image && image->start_vaddr == calls->ntdll_vaddr;
    return (struct system_call){.blocking = is_in_ntdll ? BLOCKS_SELDOM : BLOCKS_NEVER};
}
