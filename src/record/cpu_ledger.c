#include "record/cpu_ledger.h"

#include "base/cleanup.h"
#include "base/units.h"

/* The system's account of a running thread lags by up to its longest tick. */
#define ACCOUNT_LAG_NS (10 * NS_PER_MS)
/* System time is itself sampled, on ticks, so a gap waits this long for it to catch up. */
#define KERNEL_PATIENCE_NS (100 * NS_PER_MS)
/* A thread that paid a surplus with all of its time would be missing from reports by thread. */
#define KEPT_PART 64

static uint64_t minus(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

/* A surplus is paid from the unsampled time of short threads that end later. If samples keep
 * outweighing those threads, there is none. */
static bool has_lasting_surplus(const struct cpu_ledger *ledger)
{
    const uint64_t chance_periods = 16, chance_part = 100;
    return ledger->surplus_ns >
           MAX(chance_periods * ledger->period_ns, ledger->recorded_ns / chance_part);
}

uint64_t cpu_ledger_weigh(struct cpu_ledger *ledger, struct cpu_account *account,
                          uint64_t weight_ns)
{
    if (!account->is_settled && has_lasting_surplus(ledger))
        weight_ns /= 2;
    uint64_t instalment_ns = weight_ns / 4;
    if (account->debt_ns >= instalment_ns) {
        account->debt_ns -= instalment_ns;
        weight_ns -= instalment_ns;
    }
    account->unrecorded_ns -= (int64_t)weight_ns;
    ledger->recorded_ns += weight_ns;
    return weight_ns;
}

static struct cpu_gap enter(struct cpu_ledger *ledger, struct cpu_gap gap)
{
    ledger->recorded_ns += gap.kernel_ns + gap.unsampled_ns;
    ledger->recorded_kernel_ns += gap.kernel_ns;
    return gap;
}

struct cpu_gap cpu_ledger_settle(struct cpu_ledger *ledger, struct cpu_account *account,
                                 const struct capture_cpu_time *time)
{
    bool had_losses = account->seen_lost_count != ledger->lost_count;
    account->seen_lost_count = ledger->lost_count;
    account->is_settled = true;
    account->unrecorded_ns += (int64_t)time->cpu_ns;
    /* A final event only bounds the system time. Missing samples show it, unless some were lost. */
    if (!ledger->samples_kernel && !(time->is_final && had_losses))
        account->kernel_room_ns += time->system_ns;

    uint64_t excess_ns = (uint64_t)MAX(-account->unrecorded_ns, 0);
    account->debt_ns = minus(excess_ns, ACCOUNT_LAG_NS + ledger->period_ns);

    /* A whole period without a sample ended in the kernel; part of one says nothing. */
    uint64_t gap_ns = (uint64_t)MAX(account->unrecorded_ns, 0);
    struct cpu_gap gap = {MIN(gap_ns - gap_ns % ledger->period_ns, account->kernel_room_ns), 0};
    gap_ns -= gap.kernel_ns;
    bool can_wait = !ledger->samples_kernel && !had_losses;
    uint64_t held_ns = can_wait ? KERNEL_PATIENCE_NS : ACCOUNT_LAG_NS;
    gap.unsampled_ns = time->is_final ? gap_ns : minus(gap_ns, held_ns + ledger->period_ns);

    if (time->is_final) {
        ledger->surplus_ns += excess_ns;
        uint64_t paid_ns = MIN(ledger->surplus_ns, gap.unsampled_ns - gap.unsampled_ns / KEPT_PART);
        ledger->surplus_ns -= paid_ns;
        gap.unsampled_ns -= paid_ns;
    }

    account->kernel_room_ns -= gap.kernel_ns;
    account->unrecorded_ns -= (int64_t)(gap.kernel_ns + gap.unsampled_ns);
    return enter(ledger, gap);
}

void cpu_account_date_gap(struct cpu_account *account, uint64_t now_ns)
{
    uint64_t gap_ns = (uint64_t)MAX(account->unrecorded_ns, 0);
    /* The lag makes a gap waver, which must not count as new time again and again. */
    account->held_ns = MIN(account->held_ns, gap_ns + ACCOUNT_LAG_NS);
    if (gap_ns <= account->held_ns)
        return;
    double old_part = (double)account->held_ns / (double)gap_ns;
    account->held_at_ns =
        now_ns - (uint64_t)(old_part * (double)minus(now_ns, account->held_at_ns));
    account->held_ns = gap_ns;
}

struct cpu_gap cpu_ledger_close(struct cpu_ledger *ledger, uint64_t user_ns, uint64_t system_ns)
{
    uint64_t gap_ns = minus(user_ns + system_ns, ledger->recorded_ns);
    uint64_t room_ns = ledger->samples_kernel ? 0 : minus(system_ns, ledger->recorded_kernel_ns);
    uint64_t kernel_ns = MIN(gap_ns, room_ns);
    return enter(ledger, (struct cpu_gap){kernel_ns, gap_ns - kernel_ns});
}
