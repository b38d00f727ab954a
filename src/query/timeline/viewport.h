/* viewport.h: the stretch of time that is on the screen. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A result may state any time. The timeline cuts them here, at 73 years, so that sums cannot wrap.
 */
#define TIMELINE_END_NS (UINT64_C(1) << 61)

struct viewport {
    uint64_t from_ns, to_ns; /* Since the target started. Never equal, nor past TIMELINE_END_NS. */
    size_t width;            /* In pixels. */
};

static inline double viewport_pixel_ns(const struct viewport *viewport)
{
    return (double)(viewport->to_ns - viewport->from_ns) / (double)viewport->width;
}
