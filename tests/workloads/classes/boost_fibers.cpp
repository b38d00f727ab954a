// boost_fibers.cpp: two fibers of Boost's that work a little between switches.
#include <cstring>

#include <boost/context/fiber.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/operations.hpp>

#include "../workload.h"

KEEP static void work()
{
    SPIN(30);
}

template <class Switch> static void take_turns(Switch switch_away)
{
    while (thread_seconds() < 0.4) {
        for (int i = 0; i < 10000; i++) {
            work();
            switch_away();
        }
    }
}

KEEP static void context()
{
    auto run = [](boost::context::fiber &&other) {
        take_turns([&] { other = other ? std::move(other).resume() : std::move(other); });
        return std::move(other);
    };
    run(boost::context::fiber(run));
}

KEEP static void fiber()
{
    auto run = [] { take_turns(boost::this_fiber::yield); };
    boost::fibers::fiber first(run), second(run);
    first.join();
    second.join();
}

int main(int argc, char **argv)
{
    SCENARIO(context);
    SCENARIO(fiber);
}
