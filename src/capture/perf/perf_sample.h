/* perf_sample.h: the part of perf_decoder.h that reads samples. */
#pragma once

#include "capture/perf/perf_decoder.h"

/* Fills the decoder's sample and readings. The record's body fails if it is too short. */
void perf_sample_read(struct perf_decoder *decoder, const struct perf_layout *layout,
                      struct perf_record *record);
