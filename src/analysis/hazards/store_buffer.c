/* store_buffer.c: see store_buffer.h. */
#include "analysis/hazards/store_buffer.h"

#include "base/cleanup.h"
#include "base/x86.h"

enum {
    /* A store is taken to be under way until either is passed. Skylake's buffer has 56 entries. */
    STORE_LIMIT = 56,
    STEP_LIMIT = 128,
    /* Aliasing delays a load only briefly, so only the latest stores matter. With a longer reach,
     * a loop over wide vectors would alias at any distance between its buffers. */
    ALIAS_STORE_LIMIT = 32,
    ALIAS_LIMIT_BYTES = 256,
};

struct store_buffer {
    const struct burst_access *stores[STORE_LIMIT]; /* A ring. */
    size_t count;
};

/* `mask` says which bits of the addresses are compared. */
static bool overlap(const struct burst_access *a, const struct burst_access *b, uint64_t mask)
{
    return ((a->vaddr - b->vaddr) & mask) < b->size_bytes ||
           ((b->vaddr - a->vaddr) & mask) < a->size_bytes;
}

static bool contains(const struct burst_access *outer, const struct burst_access *inner)
{
    return inner->vaddr >= outer->vaddr &&
           inner->vaddr - outer->vaddr + inner->size_bytes <= outer->size_bytes;
}

/* The system moves the stack in every run, so whether a local variable aliases some other memory
 * is chance, and nothing that a program could change. */
static bool is_chance(const struct burst_access *load, const struct burst_access *store)
{
    return (load->flags ^ store->flags) & BURST_FRAME_SLOT;
}

/* Of the stores that hold any of the load's bytes, the youngest must hold them all. A younger one
 * still that only seems to, by the low 12 bits of its address, delays the load too. */
static void check_load(const struct store_buffer *buffer, const struct burst_access *load,
                       struct hit_list *out)
{
    size_t younger_bytes = 0, alias_age_limit = ALIAS_STORE_LIMIT;
    for (size_t age = 0; age < MIN(buffer->count, STORE_LIMIT); age++) {
        const struct burst_access *store = buffer->stores[(buffer->count - 1 - age) % STORE_LIMIT];
        if (load->step - store->step > STEP_LIMIT)
            return;
        bool may_alias = age < alias_age_limit && younger_bytes <= ALIAS_LIMIT_BYTES;
        younger_bytes += store->size_bytes;
        if (!overlap(load, store, X86_PAGE_BYTES - 1) || !burst_accesses_compare(load, store))
            continue;
        struct hit hit = {.kind = HIT_STORE_FORWARD, .access = *load, .other = *store, .count = 1};
        if (overlap(load, store, UINT64_MAX)) {
            if (!contains(store, load))
                VEC_PUSH(out, hit);
            return;
        }
        if (may_alias && !is_chance(load, store)) {
            VEC_PUSH(out, hit)->kind = HIT_4K_ALIAS;
            alias_age_limit = 0;
        }
    }
}

static bool crosses_line(const struct burst_access *access)
{
    return burst_access_is_known(access) &&
           access->vaddr % X86_CACHE_LINE_BYTES + access->size_bytes > X86_CACHE_LINE_BYTES;
}

void store_buffer_find_hits(const struct burst *burst, struct hit_list *out)
{
    struct store_buffer buffer = {0};
    VEC_EACH(access, &burst->accesses) {
        if (access->flags & BURST_AFTER_FENCE)
            buffer.count = 0;
        bool is_operand = !(access->flags & BURST_IMPLIED);
        if (is_operand && access->flags & BURST_READS)
            check_load(&buffer, access, out);
        if (is_operand && crosses_line(access))
            VEC_PUSH(out, (struct hit){.kind = HIT_LINE_SPLIT, .access = *access, .count = 1});
        if (access->flags & BURST_WRITES)
            buffer.stores[buffer.count++ % STORE_LIMIT] = access;
    }
}
