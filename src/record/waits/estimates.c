/* estimates.c: a look is likelier to find a long wait than a short one, but among waits of one
 * length it favours no cause. So a wait that was not seen takes after a nearby one of its thread
 * that was seen and may have been blocked about as long.
 *
 * Switches tell only when a thread ran again, and the look itself or other programs may have kept
 * it from that. Going by that time would leave few examples that fit, each for many waits. */
#include <string.h>

#include "base/hash.h"
#include "base/units.h"
#include "record/waits/state.h"

/* Shorter waits count as this long. Looks sample their time evenly, and can lengthen them. */
#define SHORTEST_NS (64 * NS_PER_US)
#define SHARED_SEARCH_NS (500 * NS_PER_US)
/* From the end of the recorder's work until a thread that waited for its CPU runs. */
#define HANDOVER_NS (50 * NS_PER_US)
/* Ratios of two lengths. */
#define CLOSE_RATIO 1.08
#define LARGEST_RATIO 3.0

enum {
    REACH_COUNT = 64, /* How many examples are tried on each side, and kept for later waits. */
    /* Waits get equal parts of the delay after wake-ups, but one may have had this many parts. */
    DELAY_SPREAD = 4,
};

struct search {
    const example_list *examples;
    size_t position; /* Of the first example that starts after the wait. */
    const struct example *shortest_like;
    uint64_t shortest_until_ns;
};

static struct wait_length length_of(const struct absence *wait)
{
    uint64_t most_ns = wait->end_ns - wait->start_ns;
    uint64_t least_ns = most_ns - MIN(most_ns, DELAY_SPREAD * wait->ready_ns);
    if (wait->seen_ns > wait->start_ns) {
        uint64_t certain_ns = MIN(wait->seen_ns - wait->start_ns, most_ns);
        bool was_held_up = wait->end_ns < wait->busy_until_ns + HANDOVER_NS;
        least_ns = was_held_up ? certain_ns : MAX(least_ns, certain_ns);
    }
    return (struct wait_length){MAX(least_ns, SHORTEST_NS), MAX(most_ns, SHORTEST_NS)};
}

/* At most 1 if they may be equal. */
static double ratio_of(struct wait_length a, struct wait_length b)
{
    return (double)MAX(a.least_ns, b.least_ns) / (double)MIN(a.most_ns, b.most_ns);
}

/* Examples in order of their distance from a moment. */
struct outward_walk {
    const example_list *examples;
    size_t before, after;
    uint64_t from_ns, distance_ns;
};

static const struct example *next_outward(struct outward_walk *walk)
{
    const struct example *all = walk->examples->items;
    uint64_t back_ns = walk->before ? walk->from_ns - all[walk->before - 1].start_ns : UINT64_MAX;
    uint64_t on_ns = walk->after < walk->examples->count ? all[walk->after].start_ns - walk->from_ns
                                                         : UINT64_MAX;
    walk->distance_ns = MIN(back_ns, on_ns);
    if (walk->distance_ns == UINT64_MAX)
        return NULL;
    return back_ns < on_ns ? &all[--walk->before] : &all[walk->after++];
}

/* Waits must come in order of time. With `for_hold`, only examples of that mutex and state count,
 * however long. NULL if there is none.
 *
 * Where the recorder saw nothing for a while, the two examples at the edges would stand for all the
 * waits between. So it draws lots among those that are up to twice as far as the nearest. */
static const struct example *find_like(struct search *search, const struct absence *wait,
                                       const struct hold *for_hold)
{
    const example_list *examples = search->examples;
    while (search->position < examples->count &&
           examples->items[search->position].start_ns <= wait->start_ns)
        search->position++;
    struct outward_walk walk = {examples, search->position, search->position,
                                .from_ns = wait->start_ns};
    const struct wait_length length = length_of(wait);
    const struct example *best = NULL;
    double best_ratio = for_hold ? (double)UINT64_MAX : LARGEST_RATIO;
    uint64_t close_count = 0, reach_ns = UINT64_MAX;
    for (int i = 0; i < 2 * REACH_COUNT; i++) {
        const struct example *example = next_outward(&walk);
        if (!example || walk.distance_ns > reach_ns)
            break;
        if (for_hold && (example->cause.object != wait->cause.object ||
                         (example->hold.flags ^ for_hold->flags) & WAIT_HOLDER_BLOCKED))
            continue;
        double ratio = ratio_of(example->length, length);
        if (ratio <= CLOSE_RATIO) {
            reach_ns = MIN(reach_ns, 2 * walk.distance_ns);
            close_count++;
            if (hash_u64(wait->start_ns + close_count) % close_count == 0)
                best = example;
        } else if (!close_count && ratio < best_ratio) {
            best = example;
            best_ratio = ratio;
        }
    }
    return best;
}

/* In a flood, neighbours among the shortest waits share one search. */
static const struct example *find_like_quickly(struct search *search, const struct absence *wait)
{
    if (wait->end_ns - wait->start_ns > SHORTEST_NS)
        return find_like(search, wait, NULL);
    if (wait->start_ns >= search->shortest_until_ns) {
        search->shortest_like = find_like(search, wait, NULL);
        search->shortest_until_ns = wait->start_ns + SHARED_SEARCH_NS;
    }
    return search->shortest_like;
}

static void keep_latest(example_list *examples)
{
    if (examples->count <= REACH_COUNT)
        return;
    memmove(examples->items, examples->items + examples->count - REACH_COUNT,
            REACH_COUNT * sizeof *examples->items);
    examples->count = REACH_COUNT;
}

/* The hold at a moment of the wait that is chosen by lot. */
static struct hold some_hold(const struct waiting_thread *thread, const struct absence *wait)
{
    if (!wait->hold_count)
        return (struct hold){0};
    const struct hold *hold = &thread->holds.items[wait->first_hold];
    uint64_t time_ns =
        wait->start_ns + hash_u64(wait->start_ns) % (wait->end_ns - wait->start_ns + 1);
    for (uint32_t left = wait->hold_count; left > 1 && hold->end_ns < time_ns; left--)
        hold++;
    return *hold;
}

static void add_example(example_list *examples, const struct absence *wait, struct hold hold)
{
    VEC_PUSH(examples, (struct example){wait->start_ns, length_of(wait), wait->cause, hold});
}

static void give_hold(struct waiting_thread *thread, struct absence *wait, struct hold hold)
{
    wait->first_hold = (uint32_t)thread->holds.count;
    wait->hold_count = 1;
    VEC_PUSH(&thread->holds, hold);
}

static bool is_seen_mutex(const struct absence *wait)
{
    return wait->seen_ns && wait->cause.reason == REASON_MUTEX;
}

static void fill_hold(const struct waits *waits, struct search *search, const struct absence *wait,
                      struct hold *hold)
{
    if (hold->stack)
        return;
    const struct example *like = find_like(search, wait, hold);
    if (like)
        hold->stack = like->hold.stack;
    else if (!(hold->flags & WAIT_HOLDER_BLOCKED))
        hold->stack = id_map_get(&waits->holder_stacks, wait->cause.object);
    if (hold->stack)
        hold->flags |= WAIT_HOLDER_ESTIMATED | (like ? like->hold.flags & WAIT_HOLDER_GUESSED : 0);
}

/* A short hold seldom gets a sample of its own. */
static void fill_holds(struct waits *waits, struct waiting_thread *thread)
{
    VEC_EACH(wait, &thread->closed) {
        struct hold hold = is_seen_mutex(wait) ? some_hold(thread, wait) : (struct hold){0};
        if (hold.stack)
            add_example(&thread->hold_examples, wait, hold);
    }
    struct search search = {.examples = &thread->hold_examples};
    VEC_EACH(wait, &thread->closed) {
        if (!is_seen_mutex(wait))
            continue;
        if (!wait->hold_count)
            give_hold(thread, wait, (struct hold){0});
        for (uint32_t i = 0; i < wait->hold_count; i++)
            fill_hold(waits, &search, wait, &thread->holds.items[wait->first_hold + i]);
    }
    keep_latest(&thread->hold_examples);
}

void estimates_fill(struct waits *waits, struct waiting_thread *thread)
{
    fill_holds(waits, thread);
    VEC_EACH(wait, &thread->closed) {
        if (wait->seen_ns && !wait->is_continued)
            add_example(&thread->examples, wait, some_hold(thread, wait));
    }
    struct search search = {.examples = &thread->examples};
    VEC_EACH(wait, &thread->closed) {
        bool is_wanted = wait->is_blocked && !wait->seen_ns;
        const struct example *like = is_wanted ? find_like_quickly(&search, wait) : NULL;
        if (like) {
            wait->cause = like->cause;
            wait->is_estimated = true;
        }
        if (like && like->hold.stack) /* Who held it this time is not known. */
            give_hold(thread, wait,
                      (struct hold){.stack = like->hold.stack,
                                    .flags = like->hold.flags | WAIT_HOLDER_ESTIMATED});
        if (!wait->cause.stack)
            wait->cause.stack = stack_walker_pseudo_stack(waits->walker, ADDRESS_UNSEEN_WAIT);
    }
    keep_latest(&thread->examples);
}
