#include "record/page_limit.h"

#include "base/os_mapped_pages.h"

#define APPLY_EVERY_NS (2 * NS_PER_MS)

static void run(void *context)
{
    const struct page_limit *limit = context;
    os_thread_prefer_promptness();
    for (; !limit->must_stop; os_thread_sleep(APPLY_EVERY_NS))
        os_mapped_pages_trim(limit->limit_bytes);
}

void page_limit_start(struct page_limit *limit)
{
    /* Without the thread, the work only takes more memory. */
    if (os_mapped_pages_most_bytes() > limit->limit_bytes)
        error_destroy(os_thread_start(run, limit, &limit->thread));
}

void page_limit_stop(struct page_limit *limit)
{
    limit->must_stop = true;
    os_thread_join(TAKE(limit->thread));
}
