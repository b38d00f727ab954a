/* top_down.h: how the slots of a core's pipeline were spent, from whichever events were recorded.
 * The formulas are the vendors' for the first level. */
#pragma once

#include <stdint.h>

#include "analysis/event_name.h"

enum slot_share {
    SLOTS_RETIRING,
    SLOTS_FRONT_END,
    SLOTS_BAD_SPECULATION,
    SLOTS_BACK_END,
    SLOTS_OTHER_THREAD,
    SLOT_SHARE_COUNT
};

enum {
    /* After the shares, which some CPUs count directly. */
    TERM_ISSUED = SLOT_SHARE_COUNT,
    TERM_RECOVERY,
    TERM_ALL_SLOTS,
    TERM_CYCLES,
    TOP_DOWN_TERM_COUNT,
    TOP_DOWN_CORE_LIMIT = 4
};

struct top_down {
    /* For each kind of core. A term that was not recorded has no slots. */
    struct top_down_term {
        size_t event;
        uint32_t slot_count; /* For each of its counts. */
    } cores[TOP_DOWN_CORE_LIMIT][TOP_DOWN_TERM_COUNT];
    size_t core_count;
};

/* `slot_counts` holds, for each event, how many slots the recorder says that a count is, or 0. */
struct top_down top_down_find(const struct event_name *names, const uint32_t *slot_counts,
                              size_t count);
/* Whether the event serves only as a term of these formulas. */
bool top_down_is_term(const struct event_name *name);
/* Whether the recorded events give that share. */
bool top_down_has(const struct top_down *top_down, enum slot_share share);

/* Each is from 0 to 1, or NAN where the counts cannot tell. */
void top_down_shares(const struct top_down *top_down, const uint64_t *counts,
                     double shares_out[SLOT_SHARE_COUNT]);
