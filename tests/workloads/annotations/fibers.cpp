// Two fibers, each with a task that stays open while the other runs.
#include <hotspur/annotate.h>

#include <boost/context/fiber.hpp>
#include <boost/fiber/all.hpp>
#include <thread>
#include <ucontext.h>
#include <vector>

#include "../workload.h"

static long step_count = 200000, turn_count = 300;

KEEP static void red_work()
{
    SPIN(3 * step_count);
}

KEEP static void blue_work()
{
    SPIN(step_count);
}

template <typename Yield> static void red(Yield yield)
{
    HOTSPUR_ZONE("red");
    for (long i = 0; i < turn_count; i++) {
        HOTSPUR_ZONE("red turn");
        red_work();
        yield();
    }
}

template <typename Yield> static void blue(Yield yield)
{
    HOTSPUR_ZONE("blue");
    for (long i = 0; i < turn_count; i++) {
        HOTSPUR_ZONE("blue turn");
        blue_work();
        yield();
    }
}

enum {
    STACK_BYTES = 32768
};
static ucontext_t scheduler, contexts[2];

static void prepare_contexts(char *stacks)
{
    void (*const entries[])() = {
        [] { red([] { swapcontext(&contexts[0], &scheduler); }); },
        [] { blue([] { swapcontext(&contexts[1], &scheduler); }); },
    };
    for (int i = 0; i < 2; i++) {
        getcontext(&contexts[i]);
        contexts[i].uc_stack.ss_sp = stacks + i * STACK_BYTES;
        contexts[i].uc_stack.ss_size = STACK_BYTES;
        contexts[i].uc_link = &scheduler;
        makecontext(&contexts[i], entries[i], 0);
    }
}

KEEP static void schedule(long count, bool names_fibers = false)
{
    HOTSPUR_ZONE("schedule");
    for (long i = 0; i < 2 * count; i++) {
        if (names_fibers)
            HOTSPUR_FIBER_ENTER(i % 2 ? "blue fiber" : "red fiber");
        swapcontext(&scheduler, &contexts[i % 2]);
        if (names_fibers)
            HOTSPUR_FIBER_LEAVE();
    }
}

alignas(16) static char adjacent_stacks[2 * STACK_BYTES];

static void ucontext()
{
    prepare_contexts(adjacent_stacks);
    schedule(turn_count + 1);
}

static void named()
{
    prepare_contexts(adjacent_stacks);
    schedule(turn_count + 1, true);
}

static void on_thread_stack()
{
    char stacks[2 * STACK_BYTES];
    prepare_contexts(stacks);
    schedule(turn_count + 1);
}

static void across_threads()
{
    prepare_contexts(adjacent_stacks);
    schedule(1);
    for (int i = 0; i < 3; i++)
        std::thread([] { schedule(turn_count / 3); }).join();
}

// A switch of the program's own, whose fibers start from no entry that an unwinder knows.
extern "C" void switch_stacks(void **from, void *to);
__asm__(".text; switch_stacks: push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
        "mov %rsp, (%rdi); mov %rsi, %rsp;"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");

static void hand_made()
{
    static void *caller, *saved[2];
    void (*const entries[])() = {
        [] { red([] { switch_stacks(&saved[0], caller); }), switch_stacks(&saved[0], caller); },
        [] { blue([] { switch_stacks(&saved[1], caller); }), switch_stacks(&saved[1], caller); },
    };
    memset(adjacent_stacks, 0x5a, sizeof adjacent_stacks);
    for (long i = 0; i < 2; i++) {
        void **top = (void **)(adjacent_stacks + (i + 1) * STACK_BYTES);
        top[-2] = (void *)entries[i];
        saved[i] = top - 8;
    }
    for (long i = 0; i < 2 * (turn_count + 1); i++)
        switch_stacks(&caller, saved[i % 2]);
}

// Many fibers that are all suspended at once, each too brief to be sampled.
static void crowd()
{
    std::vector<boost::fibers::fiber> fibers(2000);
    for (auto &fiber : fibers)
        fiber = boost::fibers::fiber([] { blue(boost::this_fiber::yield); });
    for (auto &fiber : fibers)
        fiber.join();
}

static void boost_context()
{
    using boost::context::fiber;
    fiber first([](fiber &&caller) {
        red([&] { caller = std::move(caller).resume(); });
        return std::move(caller);
    });
    fiber second([](fiber &&caller) {
        blue([&] { caller = std::move(caller).resume(); });
        return std::move(caller);
    });
    while (first) {
        first = std::move(first).resume();
        second = std::move(second).resume();
    }
}

static void boost_fiber()
{
    boost::fibers::fiber first([] { red(boost::this_fiber::yield); });
    boost::fibers::fiber second([] { blue(boost::this_fiber::yield); });
    first.join();
    second.join();
}

// Usage: fibers SCENARIO [STEP_COUNT TURN_COUNT]
int main(int argc, char **argv)
{
    if (argc > 3) {
        step_count = atol(argv[2]);
        turn_count = atol(argv[3]);
    }
    SCENARIO(ucontext);
    SCENARIO(named);
    SCENARIO(on_thread_stack);
    SCENARIO(across_threads);
    SCENARIO(hand_made);
    SCENARIO(crowd);
    SCENARIO(boost_context);
    SCENARIO(boost_fiber);
    return 0;
}
