// templates.cpp: C++ functions, inlined and not, with and without linkage names.
#include "mark.h"

namespace geometry
{
template <typename T> struct Grid {
    __attribute__((always_inline)) T at(int) const
    {
        MARK(1);
        return T();
    }
};

template <typename T> OUTLINE T sum(const Grid<T> &grid, int count)
{
    return grid.at(count);
}
} // namespace geometry

namespace
{
struct Hidden {
    __attribute__((always_inline)) void step()
    {
        MARK(2);
    }
};

__attribute__((always_inline)) inline void both_ways(long)
{
    MARK(4);
}
} // namespace

struct Member {
    __attribute__((always_inline)) Member()
    {
        MARK(5);
    }
};

struct Implicit {
    Member member;
};

void (*volatile escaped)(long) = both_ways;

int main(int argc, char **)
{
    Hidden().step();
    auto lambda = [](int) __attribute__((always_inline))
    {
        MARK(3);
    };
    lambda(argc);
    both_ways(argc);
    Implicit implicit;
    return geometry::sum(geometry::Grid<int>(), argc);
}
