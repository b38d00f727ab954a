#include "capture/ptrace/awake_ledger.h"

#include "base/cleanup.h"
#include "base/units.h"

/* A larger difference has another cause, and says nothing of the waits to come. */
#define LARGEST_DIFFERENCE_NS ((int64_t)(50 * NS_PER_MS))

void awake_ledger_block(struct awake_ledger *ledger, uint64_t now_ns,
                        const struct thread_times *times)
{
    uint64_t total_ns = times->cpu_ns + times->ready_ns;
    uint64_t seen_ns = ledger->woken_ns ? now_ns - ledger->woken_ns : 0;
    if (ledger->total_ns) {
        int64_t unseen_ns = ledger->unseen_ns + (int64_t)(total_ns - ledger->total_ns - seen_ns);
        unseen_ns = MAX(unseen_ns, -LARGEST_DIFFERENCE_NS);
        ledger->unseen_ns = MIN(unseen_ns, LARGEST_DIFFERENCE_NS);
    }
    ledger->total_ns = total_ns;
    ledger->woken_ns = 0;
}

void awake_ledger_wake(struct awake_ledger *ledger, uint64_t now_ns)
{
    ledger->woken_ns = now_ns;
}

uint64_t awake_ledger_take(struct awake_ledger *ledger, uint64_t room_ns)
{
    uint64_t taken_ns = ledger->unseen_ns > 0 ? MIN((uint64_t)ledger->unseen_ns, room_ns) : 0;
    ledger->unseen_ns -= (int64_t)taken_ns;
    return taken_ns;
}
