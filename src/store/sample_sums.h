/* sample_sums.h: the samples of a long result, summed by stack once and for all, so that a question
 * about the whole run takes no longer as the run grows. */
#pragma once

#include "store/writer.h"

/* Adds a number to a basis. That reaches the disk, so it cannot use hash.h. */
static inline uint64_t sample_sums_mix(uint64_t basis, uint64_t number)
{
    return basis * UINT64_C(0x9e3779b97f4a7c15) + number;
}

/* Stands for the samples, and for all else that their sums follow from. Rows of SAMPLE_SUMS with
 * another basis are out of date. */
uint64_t sample_sums_basis(const struct store_reader *reader);
/* What the counts of the sums add up to, if none is missing. */
uint64_t sample_sums_whole_count(const struct store_reader *reader);

/* Commits the sums to the result that is being written at that path, unless it has them, or they
 * would not be far fewer than its samples. Call it once the symbols are committed. */
struct error *sample_sums_add(const char *path, struct store_writer *writer);
