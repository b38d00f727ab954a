#include "server/cache.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_thread.h"
#include "base/units.h"

enum {
    TIME_LIMIT_S = 60
};

struct cache_entry {
    struct parameters asked; /* What it is found by. */
    struct parameters given; /* What make() may change, and the value may borrow. */
    void *value;             /* NULL while it is being made. */
    size_t owner_count;      /* The loans, and the cache's list. */
};

struct cache {
    const struct cache_kind *kind;
    const struct profile *profile;
    struct os_monitor *monitor;
    VEC(struct cache_entry *) entries; /* The one used last comes last. */
};

struct cache *cache_create(const struct cache_kind *kind, const struct profile *profile)
{
    struct cache *cache = MEMORY_NEW(struct cache);
    *cache = (struct cache){kind, profile, .monitor = os_monitor_create()};
    return cache;
}

/* This and the next three need the lock. */
static void disown(const struct cache *cache, struct cache_entry *entry)
{
    if (--entry->owner_count > 0)
        return;
    if (entry->value)
        cache->kind->destroy(entry->value);
    parameters_release(&entry->asked);
    parameters_release(&entry->given);
    free(entry);
}

/* False if it was not in the list. */
static bool unlist(struct cache *cache, const struct cache_entry *unwanted)
{
    size_t old_count = cache->entries.count, kept_count = 0;
    VEC_EACH(entry, &cache->entries) {
        if (*entry != unwanted)
            cache->entries.items[kept_count++] = *entry;
    }
    cache->entries.count = kept_count;
    return kept_count < old_count;
}

static struct cache_entry *find(const struct cache *cache, const struct parameters *parameters)
{
    VEC_EACH(entry, &cache->entries) {
        const struct parameters asked = (*entry)->asked;
        if (parameters_are_equal(&asked, parameters))
            return *entry;
    }
    return NULL;
}

static struct cache_entry *add(struct cache *cache, const struct parameters *parameters)
{
    if (cache->entries.count == cache->kind->capacity) {
        struct cache_entry *oldest = cache->entries.items[0];
        unlist(cache, oldest);
        disown(cache, oldest);
    }
    struct cache_entry *entry = MEMORY_NEW(struct cache_entry);
    parameters_copy(parameters, &entry->asked);
    parameters_copy(parameters, &entry->given);
    entry->owner_count = 1;
    return entry;
}

void cache_destroy(struct cache *cache)
{
    VEC_EACH(entry, &cache->entries)
        disown(cache, *entry);
    vec_release(&cache->entries);
    os_monitor_destroy(cache->monitor);
    free(cache);
}

static struct error *make(const struct cache *cache, struct parameters *parameters, void **out)
{
    const struct profile *profile = cache->profile;
    if (!cache->kind->has_no_time_limit)
        profile = profile_with_deadline(profile, os_clock_monotonic_ns() + TIME_LIMIT_S * NS_PER_S,
                                        &parameters->arena);
    TRY(cache->kind->make(profile, parameters, out));
    if (cache->kind->has_no_time_limit || !profile_is_overdue(profile))
        return NULL;
    cache->kind->destroy(TAKE(*out));
    return error_new(ERROR_TIMEOUT,
                     "the query was stopped after %d s; choose a shorter time range, or use "
                     "'hotspur report', which has no limit",
                     TIME_LIMIT_S);
}

/* Lets go of the lock meanwhile. */
static struct error *fill(struct cache *cache, struct cache_entry *entry)
{
    void *value = NULL;
    os_monitor_unlock(cache->monitor);
    struct error *error = make(cache, &entry->given, &value);
    os_monitor_lock(cache->monitor);
    entry->value = value;
    if (error && unlist(cache, entry))
        entry->owner_count--; /* The caller's loan remains. */
    os_monitor_wake_all(cache->monitor);
    return error;
}

struct error *cache_borrow(struct cache *cache, const struct parameters *parameters,
                           struct cache_loan *out)
{
    os_monitor_lock(cache->monitor);
    struct cache_entry *entry = NULL;
    while ((entry = find(cache, parameters)) && !entry->value)
        os_monitor_wait(cache->monitor);
    if (entry)
        unlist(cache, entry);
    else
        entry = add(cache, parameters);
    VEC_PUSH(&cache->entries, entry);
    entry->owner_count++;
    struct error *error = entry->value ? NULL : fill(cache, entry);
    *out = (struct cache_loan){entry->value, cache, entry};
    os_monitor_unlock(cache->monitor);
    return error;
}

void cache_loan_release(struct cache_loan *loan)
{
    if (!loan->entry)
        return;
    os_monitor_lock(loan->cache->monitor);
    disown(loan->cache, loan->entry);
    os_monitor_unlock(loan->cache->monitor);
}
