#include "capture/perf/copy_fit.h"

#include "base/cleanup.h"
#include "base/units.h"

enum {
    FIRST_CALM_SAMPLES = 1000,
    PATIENCE_BITS = 3, /* Each setback makes the calm that is needed 8 times as long. */
    SETBACK_LIMIT = 8,
    COPY_STEP_BYTES = 64,
};
/* Room for a call that no sample has met, such as a first printf(). */
#define LEAST_HEADROOM_BYTES (2 * KIB)
#define MOST_HEADROOM_BYTES (4 * KIB)
/* A program that needs more than this varies by more than the headroom. */
#define DEEPEST_SHALLOW_BYTES (8 * KIB)

void stack_use_add(struct stack_use *sum, struct stack_use more)
{
    if (!more.sample_count)
        return;
    if (!sum->sample_count || more.shortest_copy_bytes < sum->shortest_copy_bytes)
        sum->shortest_copy_bytes = more.shortest_copy_bytes;
    sum->longest_copy_bytes = MAX(sum->longest_copy_bytes, more.longest_copy_bytes);
    sum->deepest_bytes = MAX(sum->deepest_bytes, more.deepest_bytes);
    sum->sample_count += more.sample_count;
}

static void start_again(struct copy_fit *fit)
{
    fit->calm = (struct stack_use){0};
    fit->switch_count = 0;
}

void copy_fit_disturb(struct copy_fit *fit)
{
    fit->setback_count += fit->copy_bytes && fit->setback_count < SETBACK_LIMIT;
    fit->copy_bytes = 0;
    start_again(fit);
}

/* As much headroom as there is before the stack's end. 0 if that would save nothing. */
static uint32_t choose_copy_bytes(const struct stack_use *use)
{
    if (use->deepest_bytes > DEEPEST_SHALLOW_BYTES)
        return 0;
    uint64_t bytes = MAX(use->shortest_copy_bytes, use->deepest_bytes + LEAST_HEADROOM_BYTES);
    bytes = MIN(bytes, use->deepest_bytes + MOST_HEADROOM_BYTES);
    bytes -= bytes % COPY_STEP_BYTES;
    return bytes < use->longest_copy_bytes ? (uint32_t)bytes : 0;
}

void copy_fit_see(struct copy_fit *fit, struct stack_use use)
{
    if (fit->copy_bytes) {
        if (use.deepest_bytes > fit->copy_bytes - LEAST_HEADROOM_BYTES / 4)
            copy_fit_disturb(fit);
        return;
    }
    stack_use_add(&fit->calm, use);
    if (fit->calm.sample_count < (uint64_t)FIRST_CALM_SAMPLES << PATIENCE_BITS * fit->setback_count)
        return;
    /* Threads with events of their own no longer hand one timer on at a switch, which then costs
     * more than a fitted copy saves. */
    if (fit->switch_count < fit->calm.sample_count)
        fit->copy_bytes = choose_copy_bytes(&fit->calm);
    start_again(fit);
}
