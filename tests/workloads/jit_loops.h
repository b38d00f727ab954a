/* jit_loops.h: two loops for a page of JIT code, and callers that measure them. Both loops lie at
 * the same offset, and neither keeps a frame pointer. */
#pragma once

#include <string.h>
#include <sys/mman.h>

#include "workload.h"

enum {
    LOOP_OFFSET = 9,
    LOOP_END_OFFSET = 18,
    CODE_BYTES = 32
};

struct loop {
    const char *name;
    unsigned char code[CODE_BYTES];
    double seconds;
};

/* 6 nop; mov rcx, rdi; 1: imul rax, rax; dec rcx; jnz 1b; ret */
static struct loop loop_a = {
    "loop_a", "\x90\x90\x90\x90\x90\x90\x48\x89\xf9\x48\x0f\xaf\xc0\x48\xff\xc9\x75\xf7\xc3", 0};
/* push rbx; push rbp; sub rsp, 24; mov rbp, rdi; 1: imul rax, rax; dec rbp; jnz 1b; add rsp, 24;
 * pop rbp; pop rbx; ret */
static struct loop loop_b = {"loop_b",
                             "\x53\x55\x48\x83\xec\x18\x48\x89\xfd\x48\x0f\xaf\xc0\x48\xff\xcd"
                             "\x75\xf7\x48\x83\xc4\x18\x5d\x5b\xc3",
                             0};

static unsigned char *page_at(void *address)
{
    return mmap(address, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                0);
}

#define new_page() page_at(NULL)

#define DEFINE_RUN(name, loop)                        \
    KEEP static void name(void *code, double seconds) \
    {                                                 \
        double start = thread_seconds();              \
        while (thread_seconds() < start + seconds)    \
            ((void (*)(unsigned long))code)(200000);  \
        (loop).seconds += thread_seconds() - start;   \
    }
DEFINE_RUN(run_a, loop_a)
DEFINE_RUN(run_b, loop_b)

static void print_truth(void)
{
    printf("loop_a %f\nloop_b %f\n", loop_a.seconds, loop_b.seconds);
    fflush(stdout);
}
