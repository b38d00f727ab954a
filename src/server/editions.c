#include "server/editions.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/os_file.h"
#include "base/os_thread.h"

struct edition {
    struct profile *profile;
    struct api *api;
    size_t owner_count; /* The loans, and the list while it is the newest. */
};

struct editions {
    struct server_setup setup;
    struct os_monitor *monitor;
    struct edition *newest;
};

static struct edition *edition_create(struct profile *profile, struct server_setup setup)
{
    struct edition *edition = MEMORY_NEW(struct edition);
    *edition = (struct edition){profile, api_create(profile, setup), .owner_count = 1};
    api_warm_up(edition->api);
    return edition;
}

static void disown(struct editions *editions, struct edition *edition)
{
    os_monitor_lock(editions->monitor);
    bool is_unused = --edition->owner_count == 0;
    os_monitor_unlock(editions->monitor);
    if (!is_unused)
        return;
    api_destroy(edition->api);
    profile_close(edition->profile);
    free(edition);
}

struct editions *editions_create(struct profile *profile, struct server_setup setup)
{
    struct editions *editions = MEMORY_NEW(struct editions);
    *editions = (struct editions){setup, os_monitor_create(), edition_create(profile, setup)};
    return editions;
}

void editions_destroy(struct editions *editions)
{
    if (!editions)
        return;
    disown(editions, editions->newest);
    os_monitor_destroy(editions->monitor);
    free(editions);
}

/* Under --last, the next snapshot or the final result replaces a snapshot in the result's file. */
static bool may_change(const struct store_reader *reader)
{
    return store_reader_incomplete_reason(reader) ||
           *store_reader_property(reader, PROPERTY_SNAPSHOT);
}

static bool is_outdated(const struct profile *profile)
{
    size_t count = 0;
    const struct profile_part *parts = profile_parts(profile, &count);
    for (const struct profile_part *part = parts; part < parts + count; part++) {
        struct os_file_info info;
        if (!part->is_stand_in && may_change(part->reader) && os_file_info(part->path, &info) &&
            info.size_bytes != store_reader_layout(part->reader)->file.size_bytes)
            return true;
    }
    return false;
}

struct error *editions_refresh(struct editions *editions)
{
    CLEANUP(edition_loan_release) struct edition_loan old = editions_borrow(editions);
    if (!is_outdated(old.edition->profile))
        return NULL;
    struct profile *profile = NULL;
    TRY(profile_open_again(old.edition->profile, &profile));
    struct edition *fresh = edition_create(profile, editions->setup);
    os_monitor_lock(editions->monitor);
    struct edition *replaced = editions->newest;
    editions->newest = fresh;
    os_monitor_unlock(editions->monitor);
    disown(editions, replaced);
    return NULL;
}

struct edition_loan editions_borrow(struct editions *editions)
{
    os_monitor_lock(editions->monitor);
    struct edition *edition = editions->newest;
    edition->owner_count++;
    os_monitor_unlock(editions->monitor);
    return (struct edition_loan){edition->api, editions, edition};
}

void edition_loan_release(struct edition_loan *loan)
{
    disown(loan->editions, loan->edition);
}
