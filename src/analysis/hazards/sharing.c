/* sharing.c: see sharing.h. */
#include "analysis/hazards/sharing.h"

#include <stdlib.h>

#include "base/cleanup.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/units.h"
#include "base/x86.h"

enum {
    HISTORY_COUNT = 1 << 15,
    HASH_COUNT = 1 << 16,
    LOOK_BACK_LIMIT = 512,
};

/* Several time slices, so that threads that take turns on a busy machine meet too. */
#define WINDOW_NS (100 * NS_PER_MS)
/* A thread's bursts within one slice count as one visit, for the same reason. */
#define VISIT_NS (6 * NS_PER_MS)

/* The bytes of a line that some accesses used. */
struct usage {
    uint64_t used_mask, written_mask;
};

/* One line of the current burst. */
struct line_visit {
    const struct touch *first;
    struct usage own;     /* In this burst and earlier ones. */
    size_t between_count; /* How many of the rivals came after the thread's last visit. */
};

static void add_usage(struct usage *usage, const struct touch *touch)
{
    usage->used_mask |= touch->byte_mask;
    usage->written_mask |= touch->access.flags & BURST_WRITES ? touch->byte_mask : 0;
}

static bool conflict(struct usage a, struct usage b)
{
    return (a.used_mask & b.written_mask) || (a.written_mask & b.used_mask);
}

static int compare_touches(const void *left, const void *right)
{
    const struct touch *a = left, *b = right;
    if (a->line != b->line)
        return COMPARE(a->line, b->line);
    if (a->access.instruction != b->access.instruction)
        return COMPARE(a->access.instruction, b->access.instruction);
    return COMPARE(a->access.step, b->access.step);
}

static bool merge(struct touch *into, const struct touch *touch)
{
    if (into->line != touch->line || into->access.instruction != touch->access.instruction)
        return false;
    into->byte_mask |= touch->byte_mask;
    into->count += touch->count;
    return true;
}

/* An access that crosses a line counts for the first. */
static void gather_touches(struct sharing_model *model, const struct burst *burst,
                           struct burst_origin origin)
{
    model->fresh.count = 0;
    VEC_EACH(access, &burst->accesses) {
        if (!burst_access_is_known(access) || access->flags & BURST_IMPLIED)
            continue;
        uint64_t bytes = UINT64_MAX >> (X86_CACHE_LINE_BYTES - access->size_bytes);
        VEC_PUSH(&model->fresh,
                 (struct touch){.origin = origin,
                                .access = *access,
                                .line = access->vaddr / X86_CACHE_LINE_BYTES,
                                .byte_mask = bytes << access->vaddr % X86_CACHE_LINE_BYTES,
                                .count = 1});
    }
    VEC_SORT(&model->fresh, compare_touches);
    size_t count = 0;
    VEC_EACH(touch, &model->fresh) {
        if (count == 0 || !merge(&model->fresh.items[count - 1], touch))
            model->fresh.items[count++] = *touch;
    }
    model->fresh.count = count;
}

static uint64_t *latest_of(const struct sharing_model *model, const struct touch *touch)
{
    return &model->latest[hash_u64(touch->line + hash_u64(touch->origin.process)) % HASH_COUNT];
}

/* Lists the other threads' touches of the line, the latest first. */
static void look_back(struct sharing_model *model, struct line_visit *visit)
{
    const struct touch *now = visit->first;
    bool has_met_own = false;
    model->rivals.count = 0;
    uint64_t number = *latest_of(model, now);
    for (size_t i = 0; i < LOOK_BACK_LIMIT && number && model->touch_count - number < HISTORY_COUNT;
         i++) {
        const struct touch *past = &model->history[number % HISTORY_COUNT];
        number = past->previous;
        if (past->origin.time_ns + WINDOW_NS < now->origin.time_ns)
            return;
        if (past->line != now->line || past->origin.process != now->origin.process)
            continue;
        if (past->origin.thread != now->origin.thread) {
            VEC_PUSH(&model->rivals, past);
            continue;
        }
        add_usage(&visit->own, past);
        if (!model->rivals.count && past->origin.time_ns + VISIT_NS > now->origin.time_ns)
            continue;
        if (!has_met_own)
            visit->between_count = model->rivals.count;
        has_met_own = true;
        if (visit->between_count == 0)
            return;
    }
}

static struct usage usage_by(const struct sharing_model *model, uint32_t thread)
{
    struct usage usage = {0};
    VEC_EACH(rival, &model->rivals) {
        if ((*rival)->origin.thread == thread)
            add_usage(&usage, *rival);
    }
    return usage;
}

/* The latest of the first `count` rivals that conflicts with `usage`, and a writer if any is. */
static const struct touch *find_rival(const struct sharing_model *model, size_t count,
                                      struct usage usage)
{
    const struct touch *reader = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct touch *rival = model->rivals.items[i];
        if (rival->access.flags & BURST_WRITES && rival->byte_mask & usage.used_mask)
            return rival;
        if (!reader && rival->byte_mask & usage.written_mask)
            reader = rival;
    }
    return reader;
}

static void judge(const struct sharing_model *model, const struct line_visit *visit,
                  const struct touch *touch, struct hit_list *out)
{
    bool writes = touch->access.flags & BURST_WRITES;
    struct usage bytes = {0}, line = {UINT64_MAX, writes ? UINT64_MAX : 0};
    add_usage(&bytes, touch);
    const struct touch *rival = find_rival(model, visit->between_count, line);
    if (!rival)
        return;
    const struct touch *true_rival = find_rival(model, model->rivals.count, bytes);
    /* Threads that share some of the line need it anyway, and padding would gain nothing. */
    if (!true_rival && conflict(visit->own, usage_by(model, rival->origin.thread)))
        return;
    VEC_PUSH(out, (struct hit){.kind = true_rival ? HIT_TRUE_SHARING : HIT_FALSE_SHARING,
                               .access = touch->access,
                               .other = (true_rival ? true_rival : rival)->access,
                               .count = touch->count,
                               .is_on_same_cpu = rival->origin.cpu == touch->origin.cpu});
}

static void remember(struct sharing_model *model, const struct touch *touch)
{
    uint64_t *latest = latest_of(model, touch), number = ++model->touch_count;
    model->history[number % HISTORY_COUNT] = *touch;
    model->history[number % HISTORY_COUNT].previous = *latest;
    *latest = number;
}

void sharing_find_hits(struct sharing_model *model, const struct burst *burst,
                       struct burst_origin origin, struct hit_list *out)
{
    if (!model->history) {
        model->history = memory_alloc(HISTORY_COUNT, sizeof *model->history);
        model->latest = memory_alloc(HASH_COUNT, sizeof *model->latest);
    }
    gather_touches(model, burst, origin);
    for (size_t first = 0, end = 0; first < model->fresh.count; first = end) {
        const struct touch *touches = model->fresh.items;
        struct line_visit visit = {.first = &touches[first]};
        for (; end < model->fresh.count && touches[end].line == touches[first].line; end++)
            add_usage(&visit.own, &touches[end]);
        look_back(model, &visit);
        for (size_t i = first; i < end; i++)
            judge(model, &visit, &touches[i], out);
        for (size_t i = first; i < end; i++)
            remember(model, &touches[i]);
    }
}

void sharing_release(struct sharing_model *model)
{
    free(model->history);
    free(model->latest);
    vec_release(&model->fresh);
    vec_release(&model->rivals);
}
