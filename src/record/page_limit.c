#include "record/page_limit.h"

#include "base/os_mapped_pages.h"
#include "base/units.h"

#define LIMIT_BYTES (80 * MIB)
#define APPLY_EVERY_NS (2 * NS_PER_MS)

void page_limit_apply(void)
{
    os_mapped_pages_trim(LIMIT_BYTES);
}

static void run(void *context)
{
    const struct page_limit *limit = context;
    os_thread_prefer_promptness();
    for (; !limit->must_stop; os_thread_sleep(APPLY_EVERY_NS))
        page_limit_apply();
}

void page_limit_start(struct page_limit *limit)
{
    /* Without the thread, the work only takes more memory. */
    if (os_mapped_pages_most_bytes() > LIMIT_BYTES)
        error_destroy(os_thread_start(run, limit, &limit->thread));
}

void page_limit_stop(struct page_limit *limit)
{
    limit->must_stop = true;
    os_thread_join(TAKE(limit->thread));
}
