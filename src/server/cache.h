/* cache.h: keeps the latest few things of one kind that were made from a request's parameters.
 * Each is made once, however many ask at once, and making one holds up no other.
 * Threads: any number may share a cache. What it gives out must only be read. */
#pragma once

#include "server/parameters.h"

struct cache_kind {
    size_t capacity;
    /* Both arguments outlive `*out`, and parameters may be taken. */
    struct error *(*make)(const struct profile *profile, struct parameters *parameters, void **out);
    void (*destroy)(void *value);
    bool has_no_time_limit;
};

struct cache;

struct cache *cache_create(const struct cache_kind *kind, const struct profile *profile);
/* There must be no loan. */
void cache_destroy(struct cache *cache);

/* `value` stays valid until the loan is released. A zeroed loan is empty. */
struct cache_loan {
    const void *value;
    struct cache *cache;
    struct cache_entry *entry;
};

/* Fails with ERROR_TIMEOUT if making it takes too long. A failure is not kept. Release `out` also
 * after one. */
struct error *cache_borrow(struct cache *cache, const struct parameters *parameters,
                           struct cache_loan *out);
void cache_loan_release(struct cache_loan *loan);
