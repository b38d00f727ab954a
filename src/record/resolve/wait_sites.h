/* wait_sites.h: a step of the second pass. It flags the addresses whose code shows that they wait,
 * so that a report can class their time without the binary. */
#pragma once

#include "record/resolve/resolution.h"

void wait_sites_write(struct resolution *resolution, uint32_t module);
