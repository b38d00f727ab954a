#include "record/exit_shares.h"

#include "base/cleanup.h"
#include "base/units.h"

#define WEIGHT_LIMIT_NS (50 * NS_PER_MS)

enum {
    COUNT_LIMIT = 1 << 16
};

static void halve(struct exit_shares *shares)
{
    struct exit_share *list = shares->list.items;
    shares->list.count /= 2;
    for (size_t i = 0; i < shares->list.count; i++) {
        const struct exit_share *pair = &list[2 * i];
        struct exit_share heavier = pair[pair[1].weight > pair[0].weight];
        heavier.weight = pair[0].weight + pair[1].weight;
        list[i] = heavier;
    }
}

void exit_shares_add(struct exit_shares *shares, uint32_t thread, uint64_t time_ns, uint64_t cpu_ns)
{
    if (shares->list.count == COUNT_LIMIT)
        halve(shares);
    uint64_t weight = MIN(cpu_ns, WEIGHT_LIMIT_NS) + 1;
    VEC_PUSH(&shares->list, (struct exit_share){time_ns, weight, thread});
    shares->weight += weight;
}

struct cpu_gap exit_shares_take(struct exit_shares *shares, const struct exit_share *share,
                                struct cpu_gap *rest)
{
    double part = (double)share->weight / (double)shares->weight;
    struct cpu_gap taken = {(uint64_t)(part * (double)rest->kernel_ns),
                            (uint64_t)(part * (double)rest->unsampled_ns)};
    shares->weight -= share->weight;
    rest->kernel_ns -= taken.kernel_ns;
    rest->unsampled_ns -= taken.unsampled_ns;
    return taken;
}

void exit_shares_release(struct exit_shares *shares)
{
    vec_release(&shares->list);
}
