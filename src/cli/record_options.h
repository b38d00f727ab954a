/* record_options.h: the options of `hotspur record`. */
#pragma once

#include "cli/command.h"
#include "record/recorder.h"

enum {
    HIGHEST_FREQUENCY_HZ = 50000,
};

/* After the first, in the order of enum analysis. */
#define RECORD_ANALYSES "hotspots|threading|memory-access|uarch"

extern const struct option_spec record_option_specs[];

/* `out` is zeroed, and borrows from the arguments. Release it also after a failure. */
struct error *record_options_read(const struct arguments *arguments, struct record_options *out);
void record_options_release(struct record_options *options);
