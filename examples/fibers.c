/* Two fibers take turns, each inside a zone that stays open while the other runs. Both zones last
 * the whole run, but "decode" uses three quarters of the CPU time.
 *
 *     hotspur record -- build/examples/fibers
 *     hotspur report tasks
 *     hotspur report hotspots --group-by fiber,task
 */
#include <hotspur/annotate.h>

#include <ucontext.h>

enum {
    TURN_COUNT = 2000,
    STACK_BYTES = 1 << 16,
};

static ucontext_t scheduler, fibers[2];
static char stacks[2][STACK_BYTES];

__attribute__((noinline)) static void take_turns(ucontext_t *self, unsigned long step_count)
{
    for (int turn = 0; turn < TURN_COUNT; turn++) {
        for (unsigned long value = 1, left = step_count; left > 0; left--)
            __asm__ volatile("imul %0, %0" : "+r"(value));
        swapcontext(self, &scheduler);
    }
}

static void decode(void)
{
    HOTSPUR_FUNCTION();
    take_turns(&fibers[0], 300000);
}

static void mix(void)
{
    HOTSPUR_FUNCTION();
    take_turns(&fibers[1], 100000);
}

static void prepare(int number, void (*entry)(void))
{
    getcontext(&fibers[number]);
    fibers[number].uc_stack = (stack_t){.ss_sp = stacks[number], .ss_size = STACK_BYTES};
    fibers[number].uc_link = &scheduler;
    makecontext(&fibers[number], entry, 0);
}

int main(void)
{
    prepare(0, decode);
    prepare(1, mix);
    for (int turn = 0; turn <= TURN_COUNT; turn++) {
        swapcontext(&scheduler, &fibers[0]);
        swapcontext(&scheduler, &fibers[1]);
    }
    return 0;
}
