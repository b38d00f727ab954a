/* perf_data.h: reads what `perf record` wrote, as a stream of events. It runs on any system, trusts
 * nothing in the file, and holds only the records that wait for their turn. Threads: one. */
#pragma once

#include "capture/perf_data/facts.h"
#include "capture/perf_data/tally.h"

struct perf_data;

/* Whether the path is a regular file that starts as a perf.data does, or a folder of perf's. */
bool perf_data_recognise(const char *path);

/* "-" is standard input. Events go to `sink`. */
struct error *perf_data_open(const char *path, struct capture_sink sink, struct perf_data **out);
void perf_data_close(struct perf_data *data);
DEFINE_CLEANUP(perf_data, perf_data_close)

/* Reads one record, and gives out the events that are due. Sets *has_more_out to false after the
 * last. A cut or damaged file ends early, and is no failure. */
struct error *perf_data_step(struct perf_data *data, bool *has_more_out);

const struct perf_facts *perf_data_facts(const struct perf_data *data);
const struct perf_attributes *perf_data_attributes(const struct perf_data *data);
const struct perf_tally *perf_data_tally(const struct perf_data *data);
/* After the last step: why the file may lack data, with a remedy, or "". */
const char *perf_data_incomplete_reason(const struct perf_data *data);
