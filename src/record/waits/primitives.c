#include "record/waits/primitives.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "object/symbol_table.h"

enum {
    FRAME_REACH = 6,
    OBJECT_ALIGNMENT_BYTES = 8,
    /* glibc 2.41 shortened its conditions, and some older releases were given that change. */
    SHORTER_CONDITION_WORD_BYTES = 32,
    SHORTER_CONDITION_COUNT_BYTES = 28,
};

struct known_function {
    const char *start, *part; /* Of the symbol. */
    enum wait_reason reason;
    /* In an object that is aligned to 8 bytes: where the aligned pair with the word is. */
    bool is_aligned;
    uint8_t word_bytes;
    bool has_helpers; /* It jumps into local functions, which lie before it. */
};

#define NAMED(start, part, reason)                    \
    {                                                 \
        start, part, REASON_##reason, false, 0, false \
    }
#define RUST(part, reason) NAMED("_ZN3std", part, reason), NAMED("_R", part, reason)
static const struct known_function known_functions[] = {
    {"pthread_cond_", "wait", REASON_CONDITION, true, 40, false},
    {"pthread_rwlock_", "lock", REASON_RWLOCK, true, 8, false},
    {"pthread_barrier_wait", "", REASON_BARRIER, true, 0, false},
    {"sem_", "wait", REASON_SEMAPHORE, false, 0, true},
    NAMED("__new_sem_wait", "", SEMAPHORE),
    NAMED("pthread_mutex_", "lock", MUTEX),
    NAMED("__lll_lock_wait", "", MUTEX),
    NAMED("__cxa_guard_acquire", "", MUTEX),
    NAMED("_ZNSt28__atomic_futex_unsigned_base", "wait", CONDITION),
    RUST("5Mutex14lock_contended", MUTEX),
    RUST("6RwLock", RWLOCK),
    RUST("7Condvar", CONDITION),
    RUST("4park", CONDITION),
    NAMED("RtlEnterCriticalSection", "", MUTEX),
    NAMED("RtlpWaitForCriticalSection", "", MUTEX),
    NAMED("RtlAcquireSRWLock", "", RWLOCK),
    NAMED("RtlSleepConditionVariable", "", CONDITION),
    NAMED("RtlBarrier", "", BARRIER),
};

struct known_range {
    uint64_t start_vaddr, end_vaddr;
    struct known_function function;
};

struct known_ranges {
    VEC(struct known_range) all;
};

static const struct known_function *find_function(const char *symbol)
{
    for (size_t i = 0; i < COUNT_OF(known_functions); i++) {
        const struct known_function *known = &known_functions[i];
        if (*symbol == *known->start && text_starts_with(symbol, known->start) &&
            strstr(symbol, known->part))
            return known;
    }
    return NULL;
}

static uint64_t end_of_symbol_before(const struct symbol_table *table, uint64_t vaddr)
{
    uint64_t end_vaddr = 0;
    VEC_EACH(symbol, &table->symbols) {
        if (symbol->end_vaddr <= vaddr)
            end_vaddr = MAX(end_vaddr, symbol->end_vaddr);
    }
    return end_vaddr;
}

/* A waiter counts itself with `xadd`, at an offset that tells the two layouts apart. */
static bool uses_shorter_condition(const struct object_file *object, const struct symbol *wait)
{
    struct bytes code = object_file_bytes_at(object, wait->start_vaddr);
    size_t size_bytes = MIN(code.size_bytes, wait->end_vaddr - wait->start_vaddr);
    for (size_t i = 0; i + 4 < size_bytes; i++) {
        const uint8_t *at = code.data + i;
        bool has_short_offset = at[2] >> 6 == 1, has_index = (at[2] & 7) == 4;
        if (at[0] == 0x0f && at[1] == 0xc1 && has_short_offset &&
            at[3 + has_index] == SHORTER_CONDITION_COUNT_BYTES)
            return true;
    }
    return false;
}

/* The symbols of a PE file have no size, but a function that calls has an unwind entry. */
static struct known_range range_of(const struct module *module, const struct symbol *symbol,
                                   const struct known_function *function)
{
    struct known_range range = {symbol->start_vaddr, symbol->end_vaddr, *function};
    if ((symbol->flags & SYMBOL_UNSIZED) &&
        !(module->unwind && unwind_table_range(module->unwind, symbol->start_vaddr,
                                               &range.start_vaddr, &range.end_vaddr)))
        range.end_vaddr = range.start_vaddr;
    return range;
}

static void read_ranges(const struct module *module, struct known_ranges *out)
{
    const struct object_file *object = module->object;
    CLEANUP(symbol_table_release) struct symbol_table table = {0};
    error_destroy(symbol_table_add_section(&table, object, ".symtab"));
    if (!table.symbols.count)
        error_destroy(symbol_table_add_section(&table, object, ".dynsym"));
    bool is_shorter = false;
    VEC_EACH(symbol, &table.symbols) {
        const struct known_function *function = find_function(symbol->name);
        if (function && function->reason == REASON_CONDITION && function->is_aligned)
            is_shorter |= uses_shorter_condition(object, symbol);
        if (function)
            VEC_PUSH(&out->all, range_of(module, symbol, function));
    }
    VEC_EACH(range, &out->all) {
        if (range->function.has_helpers)
            range->start_vaddr = end_of_symbol_before(&table, range->start_vaddr);
        if (is_shorter && range->function.reason == REASON_CONDITION)
            range->function.word_bytes = SHORTER_CONDITION_WORD_BYTES;
    }
}

static const struct known_function *function_at(struct primitives *primitives,
                                                const struct site *site)
{
    if (!site->module->object)
        return NULL;
    struct known_ranges *ranges = roster_find(&primitives->by_module, (uintptr_t)site->module);
    if (!ranges) {
        ranges = MEMORY_NEW(struct known_ranges);
        roster_add(&primitives->by_module, (uintptr_t)site->module, ranges);
        read_ranges(site->module, ranges);
    }
    uint64_t vaddr = site->offset - site->is_return;
    VEC_EACH(range, &ranges->all) {
        if (vaddr >= range->start_vaddr && vaddr < range->end_vaddr)
            return &range->function;
    }
    return NULL;
}

struct primitive primitives_find(struct primitives *primitives, const struct frame_walk *walk,
                                 uint64_t word_vaddr)
{
    for (size_t i = 0; i < MIN(walk->frames.count, (size_t)FRAME_REACH); i++) {
        const struct known_function *function = function_at(primitives, walk->frames.items[i].site);
        if (function && function->is_aligned && word_vaddr)
            word_vaddr -= word_vaddr % OBJECT_ALIGNMENT_BYTES + function->word_bytes;
        if (function)
            return (struct primitive){function->reason, word_vaddr};
    }
    /* libgomp is stripped. Its threads wait for work, and for each other, in barriers. */
    const char *path = walk->frames.count ? walk->frames.items[0].site->module->row.path : "";
    bool is_openmp = text_starts_with(text_base_name(path), "libgomp");
    return (struct primitive){is_openmp ? REASON_BARRIER : REASON_UNKNOWN, word_vaddr};
}

void primitives_release(struct primitives *primitives)
{
    VEC_EACH(entry, &primitives->by_module.entries) {
        vec_release(&((struct known_ranges *)entry->object)->all);
        free(entry->object);
    }
    roster_release(&primitives->by_module);
}
