// calls.cpp: three calls on consecutive lines of a template, and two overloads.
#include "../workload.h"

static double spent[3];

template <int Slot> KEEP void work(double seconds)
{
    double start = thread_seconds();
    BURN(seconds);
    spent[Slot] += thread_seconds() - start;
}

template <typename T> KEEP void three(T scale)
{
    work<0>(0.10 * scale); // first
    work<1>(0.06 * scale); // second
    work<2>(0.04 * scale); // third
    printf("first %f\nsecond %f\nthird %f\n", spent[0], spent[1], spent[2]);
}

KEEP void twin(int)
{
    BURN(0.03); // of int
}

KEEP void twin(double)
{
    BURN(0.03); // of double
}

int main(int argc, char **)
{
    three(argc > 0 ? 1 : 2);
    twin(1);
    twin(1.0);
}
