// shapes.h: functions that app.cpp inlines from another file.
#pragma once

#include "../symbols/mark.h"

namespace geometry
{
struct Grid {
    int cells[8];

    __attribute__((always_inline)) int at(int x, const char *) const
    {
        MARK(1);
        return cells[x & 7];
    }
};

INLINE int sum(const Grid &grid, int x)
{
    int first = grid.at(x, ""); // from sum
    MARK(2);
    return first + x;
}
} // namespace geometry
