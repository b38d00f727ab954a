// threads.cpp: cache lines that two threads use, and twins in which no line goes back and forth.
// A comment "@NAME" marks a line for the tests.
#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "repeat.h"

namespace shared
{
struct alignas(64) Pair {
    volatile long left, right;
} pair;
alignas(64) std::atomic<long> total;
} // namespace shared

struct alignas(64) Padded {
    volatile long value;
};
struct alignas(64) Settings {
    volatile long read_often, written_often;
};

constexpr int TURNS = 20000;
static Padded padded[2];
static Settings constants;
static thread_local volatile long own;
static double seconds;

KEEP static void count_left()
{
    for (int i = 0; i < TURNS; i++)
        shared::pair.left = i; // @left
}

KEEP static void count_right()
{
    for (int i = 0; i < TURNS; i++)
        shared::pair.right = i; // @right
}

KEEP static void count_together()
{
    for (int i = 0; i < TURNS; i++)
        shared::total.fetch_add(1, std::memory_order_relaxed); // @together
}

// Whether the counter is touched depends on floats.
KEEP static void count_darts(std::vector<long> &hits, int thread)
{
    uint32_t state = 1 + thread;
    for (int i = 0; i < TURNS; i++) {
        state = state * 1664525 + 1013904223;
        double x = state / 4294967296.0;
        if (x * x < 0.6)
            __atomic_fetch_add(&hits[thread], 1, __ATOMIC_RELAXED); // @darts
    }
}

KEEP static void read_setting(const Settings &settings)
{
    for (int i = 0; i < TURNS; i++)
        __asm__ volatile("" : : "r"(settings.read_often)); // @reader
}

KEEP static void write_setting(Settings &settings)
{
    for (int i = 0; i < TURNS; i++)
        settings.written_often = i; // @writer
}

KEEP static void padded_twin(int thread)
{
    for (int i = 0; i < TURNS; i++) {
        padded[thread].value = padded[thread].value + constants.read_often;
        own = own + 1;
    }
}

KEEP static void handover_twin(int thread)
{
    for (int i = 0; i < TURNS; i++)
        (&shared::pair.left)[thread] = i;
}

template <typename Work> static void repeat(Work work, int thread)
{
    REPEAT(seconds)
    work(thread);
}

// Each goes on until both have had their time, so that they overlap on any machine.
template <typename Work> static void in_two_threads(Work work)
{
    alignas(64) std::atomic<int> done_count{0};
    auto run = [&](int thread) {
        repeat(work, thread);
        for (done_count++; done_count < 2;)
            work(thread);
    };
    std::thread first(run, 0), second(run, 1);
    first.join();
    second.join();
}

int main(int argc, char **argv)
{
    seconds = argc > 1 ? atof(argv[1]) : 0.1;
    Settings settings{};
    std::vector<long> hits(2);
    in_two_threads([](int thread) { thread ? count_right() : count_left(); });
    in_two_threads([](int) { count_together(); });
    in_two_threads([&](int thread) { count_darts(hits, thread); });
    in_two_threads([&](int thread) { thread ? write_setting(settings) : read_setting(settings); });
    in_two_threads(padded_twin);
    for (int thread = 0; thread < 2; thread++)
        std::thread([=] { repeat(handover_twin, thread); }).join();
}
