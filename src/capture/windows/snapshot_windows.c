#include "capture/windows/snapshot_windows.h"

#include <string.h>

#include "base/cursor.h"
#include "base/os_clock.h"
#include "capture/windows/remote_windows.h"

enum {
    CODE_SEGMENT_32 = 0x23,
    TEB_32_AFTER_BYTES = 0x2000,
    TIB_WORDS = 5,
    /* The field that names the fiber holds a version in a thread that has never been one. */
    TIB_VERSION = 0x1e00,
    UNKNOWN_STACK_BYTES = 32 * 1024,
};

static bool read_registers_32(HANDLE thread, uint64_t *out)
{
    WOW64_CONTEXT c = {.ContextFlags = WOW64_CONTEXT_CONTROL};
    c.ContextFlags |= WOW64_CONTEXT_INTEGER;
    if (!Wow64GetThreadContext(thread, &c))
        return false;
    const uint64_t values[CAPTURE_REGISTER_COUNT] = {
        c.Eax, c.Edx, c.Ecx,
        c.Ebx, c.Esi, c.Edi,
        c.Ebp, c.Esp, [CAPTURE_INSTRUCTION_POINTER] = c.Eip};
    memcpy(out, values, sizeof values);
    return true;
}

/* SuspendThread() only asks. This call is what waits until the thread has stopped. */
static bool read_registers(HANDLE thread, bool is_32_bit, struct snapshot *out)
{
    CONTEXT c = {.ContextFlags = CONTEXT_CONTROL};
    c.ContextFlags |= CONTEXT_INTEGER;
    if (!GetThreadContext(thread, &c))
        return false;
    out->sample = (struct capture_sample){
        .has_registers = true,
        .is_32_bit = is_32_bit,
        .flags = c.EFlags,
        .registers = {c.Rax, c.Rdx, c.Rcx, c.Rbx, c.Rsi, c.Rdi, c.Rbp, c.Rsp, c.R8, c.R9, c.R10,
                      c.R11, c.R12, c.R13, c.R14, c.R15, c.Rip},
    };
    out->native_pc_vaddr = c.Rip;
    out->is_in_native_code = c.SegCs != CODE_SEGMENT_32;
    return !is_32_bit || read_registers_32(thread, out->sample.registers);
}

static void copy_stack(HANDLE process, uint64_t teb_vaddr, struct snapshot *out)
{
    struct capture_sample *sample = &out->sample;
    size_t word_bytes = sample->is_32_bit ? 4 : 8;
    uint8_t tib[TIB_WORDS * sizeof(uint64_t)] = {0};
    remote_read(process, teb_vaddr + (sample->is_32_bit ? TEB_32_AFTER_BYTES : 0), tib, sizeof tib);
    struct cursor in = cursor_over((struct bytes){tib, sizeof tib});
    cursor_uint(&in, word_bytes); /* The exception handlers. */
    uint64_t top_vaddr = cursor_uint(&in, word_bytes);
    uint64_t bottom_vaddr = cursor_uint(&in, word_bytes);
    cursor_uint(&in, word_bytes); /* The subsystem's. */
    uint64_t fiber = cursor_uint(&in, word_bytes);
    sample->is_on_fiber = fiber && fiber != TIB_VERSION;

    /* The bounds are another stack's during a switch, and under a library that switches by itself.
     */
    uint64_t sp_vaddr = sample->registers[CAPTURE_STACK_POINTER];
    bool is_bounded = sp_vaddr >= bottom_vaddr && sp_vaddr < top_vaddr;
    size_t size_bytes =
        is_bounded ? MIN(top_vaddr - sp_vaddr, sizeof out->stack) : UNKNOWN_STACK_BYTES;
    sample->stack =
        (struct bytes){out->stack, remote_read_some(process, sp_vaddr, out->stack, size_bytes)};
}

bool snapshot_take(struct guard *guard, struct watched_thread *thread, struct images *images,
                   struct snapshot *out)
{
    if (!thread->teb_vaddr) /* Under Wine, a new thread has none. */
        thread->teb_vaddr = remote_teb_vaddr(thread->handle);
    if (!guard_suspend(guard, thread->handle, thread->tid))
        return false;
    bool is_taken = read_registers(thread->handle, images->is_32_bit, out);
    out->time_ns = os_clock_monotonic_ns();
    if (is_taken) {
        copy_stack(images->process, thread->teb_vaddr, out);
        images_refresh_for(images, out->sample.registers[CAPTURE_INSTRUCTION_POINTER],
                           out->time_ns);
    }
    guard_resume(guard, thread->handle);
    return is_taken;
}
