/* store_buffer.h: the hazards within one thread: loads that must wait for an earlier store, and
 * accesses that cross a cache line. It models what x86 CPUs have in common, and no single one. */
#pragma once

#include "analysis/hazards/hit.h"

/* Appends a hit for each access at which a pattern held. The list is a VEC. */
void store_buffer_find_hits(const struct burst *burst, struct hit_list *out);
