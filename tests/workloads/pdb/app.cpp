// app.cpp: a program for clang's Microsoft target that needs no headers and no C library.
#include "shapes.h"
#include "clang/mockintrin.h"

extern "C" {
__declspec(dllimport) __declspec(noreturn) void __stdcall ExitProcess(unsigned code);
unsigned __stdcall GetTickCount(); // Without dllimport, calls go through a thunk.
int _fltused;
}

geometry::Grid grid;
volatile int sink;

OUTLINE int host(int x)
{
    sink = x;
    int result = geometry::sum(grid, x); // from host
    MARK(3);
    return _mm_mock(result); // uses the intrinsic
}

OUTLINE int host(double x, int (*)(char &&))
{
    MARK(5);
    return static_cast<int>(x);
}

namespace
{
template <typename A, typename B> OUTLINE int hidden(A a, B b)
{
    MARK(6);
    return a + static_cast<int>(b);
}
} // namespace

extern "C" __declspec(dllexport) OUTLINE int __stdcall exported(int x)
{
    MARK(7);
    return x * 3;
}

OUTLINE int twin_one(int x)
{
    return x * 77 + sink;
}

OUTLINE int twin_two(int x)
{
    return x * 77 + sink;
}

OUTLINE unsigned churn(unsigned state)
{
    for (int i = 0; i < 1000000; i++)
        state = state * 1664525 + (state >> 7); // the hot line
    return state;
}

extern "C" void start()
{
    sink = host(sink) + host(sink, nullptr) + hidden(sink, 2.0F) + exported(sink);
    sink = twin_one(sink) + twin_two(sink) + static_cast<int>(GetTickCount());
    for (int i = 0; i < 200; i++)
        sink = static_cast<int>(churn(static_cast<unsigned>(sink)));
    ExitProcess(0);
}
