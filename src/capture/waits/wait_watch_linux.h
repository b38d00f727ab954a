/* wait_watch_linux.h: follows a collector's CAPTURE_STATE events, looks at the threads that they
 * show to be blocked, and adds CAPTURE_WAIT, CAPTURE_HOLDER and CAPTURE_SCHEDULE to the stream. It
 * stops nothing, and keeps to a small share of a CPU however many threads there are.
 * Threads: one. */
#pragma once

#include "capture/event.h"

struct wait_watch;

struct wait_watch *wait_watch_create(void);
/* This and the calls below accept NULL, which watches nothing. */
void wait_watch_destroy(struct wait_watch *watch);

/* A sink for all of the collector's events, which passes them on to `next` and borrows that. */
struct capture_sink wait_watch_sink(struct wait_watch *watch, const struct capture_sink *next);
/* Call once the events up to `now_ns` have been through. What it finds comes out among the later
 * ones, in order of time. */
void wait_watch_look(struct wait_watch *watch, uint64_t now_ns, const struct capture_sink *next);
/* How long until the next look, or `longest_ns` if that is less. */
uint64_t wait_watch_pace_ns(const struct wait_watch *watch, uint64_t longest_ns);
