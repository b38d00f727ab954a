/* map_name.h: how Linux names the file behind a mapping. */
#pragma once

#include "capture/event.h"

/* Sets the kind and path of a mapping from the system's name for it, which it may shorten. */
void map_name_classify(char *name, struct capture_map *map);

static inline uint64_t map_name_device(uint32_t major, uint32_t minor)
{
    return (uint64_t)major << 32 | minor;
}
