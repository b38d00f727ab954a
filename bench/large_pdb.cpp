// large_pdb.cpp: one unit of a large Windows program, with much inlined code. It needs no headers,
// and all but its entry is private, so that any number of copies of its object can be linked.
#ifndef COUNT
#define COUNT 200
#endif

// NOLINTBEGIN(misc-non-private-member-variables-in-classes)
namespace
{
volatile unsigned sink;

template <int seed> struct Random {
    unsigned state;

    unsigned next()
    {
        state = state * 1664525 + seed;
        return state ^ sink;
    }

    unsigned below(unsigned limit)
    {
        unsigned value = next();
        return value % limit;
    }
};

template <int seed> struct Table {
    unsigned cells[64];

    void swap(unsigned a, unsigned b)
    {
        unsigned kept = cells[a];
        cells[a] = cells[b];
        cells[b] = kept;
    }

    void shuffle(Random<seed> &random)
    {
        for (unsigned i = 1; i < 64; i++)
            swap(i, random.below(i));
    }

    void sort()
    {
        for (unsigned i = 1; i < 64; i++) {
            for (unsigned j = i; j > 0 && cells[j] < cells[j - 1]; j--)
                swap(j, j - 1);
        }
    }
};

template <int seed> __attribute__((noinline)) unsigned work(unsigned start)
{
    Random<seed> random = {start};
    Table<seed> table;
    for (unsigned &cell : table.cells)
        cell = random.next();
    table.sort();
    table.shuffle(random);
    unsigned result = table.cells[random.below(64)];
    if constexpr (seed > 0)
        result += work<seed - 1>(result);
    return result;
}

__attribute__((used)) unsigned all(unsigned start)
{
    return work<COUNT>(start);
}
} // namespace
// NOLINTEND(misc-non-private-member-variables-in-classes)

extern "C" __attribute__((used)) inline void start()
{
    sink = all(sink);
}
