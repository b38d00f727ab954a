/* ranks.h: what those who record a parallel job and those who read it agree on. */
#pragma once

enum {
    RANKS_LIMIT = 1 << 24 /* Every rank is below it. */
};
