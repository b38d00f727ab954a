/* cpu_use.h: when and where the samples that a query keeps used the CPU, at up to 16 bytes each.
 * Threads: immutable once made, so any number may share it. */
#pragma once

#include "query/query.h"
#include "query/timeline/tracks.h"

struct cpu_use;

struct error *cpu_use_create(const struct profile *profile, const struct query *query,
                             struct cpu_use **out);
void cpu_use_destroy(struct cpu_use *use);
DEFINE_CLEANUP(cpu_use, cpu_use_destroy)

/* Holds the warnings. */
const struct report *cpu_use_report(const struct cpu_use *use);
/* By track id. The caller frees it. */
uint64_t *cpu_use_totals_ns(const struct cpu_use *use, const struct tracks *tracks);

static inline bool cpu_use_is_on(const struct track *track)
{
    enum track_kind kind = track->owner.kind;
    return kind == TRACK_ALL || kind == TRACK_PROCESS || kind == TRACK_THREAD ||
           kind == TRACK_FIBER;
}

/* `rows` is by track id, and NULL for the tracks that are not wanted. Each of the others is zeroed,
 * and gets the CPU time in each pixel: all pixels for one enum time_class, and then for the next.
 */
void cpu_use_draw(const struct cpu_use *use, const struct tracks *tracks,
                  const struct viewport *viewport, double *const *rows_ns);
