/* cpu_peaks.h: the most CPU that each track used in one pixel. Slices are placed only roughly, so
 * those of one thread may overlap. A peak counts each thread as one core at most, and is never
 * above the number of CPUs. */
#pragma once

#include "query/timeline/cpu_use.h"

/* Before cpu_use_draw(): adds the rows of the threads that the peaks need. */
void cpu_peaks_prepare(const struct tracks *tracks, const struct viewport *viewport,
                       double **rows_ns, struct arena *arena);
/* After it: gives the peaks by track id. */
const double *cpu_peaks_ns(const struct tracks *tracks, const struct viewport *viewport,
                           double *const *rows_ns, struct arena *arena);
