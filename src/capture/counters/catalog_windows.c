#include "capture/counters/catalog.h"

static struct error *refuse(void)
{
    return error_new(ERROR_UNSUPPORTED,
                     "only Linux offers hardware events without a driver; on Windows, 'hotspur "
                     "record --analysis memory-access' finds memory hazards without them");
}

struct error *catalog_list(void (*visit)(void *context, const struct catalog_entry *entry),
                           void *context)
{
    (void)visit;
    (void)context;
    return refuse();
}

struct error *catalog_plan(const struct collector_options *options, bool probes,
                           struct counter_plan *out)
{
    (void)options;
    (void)probes;
    (void)out;
    return refuse();
}
