/* event_queue_linux.h: carries events from the tracer's process to the recorder's, in memory that a
 * fork leaves at the same address in both. The writer never waits: it counts what does not fit.
 * Threads: one that writes, and one that reads. */
#pragma once

#include "base/error.h"
#include "capture/event.h"

struct event_queue;

struct error *event_queue_create(size_t size_bytes, struct event_queue **out);
/* Each process destroys its own view. Accepts NULL. */
void event_queue_destroy(struct event_queue *queue);

/* Takes any event but a sample, with its text. */
struct capture_sink event_queue_sink(struct event_queue *queue);

/* A zeroed sample to fill in, whose `stack` is room of that size; shorten it to what was used.
 * NULL if the queue is full. Write nothing else before event_queue_end_sample(). */
struct capture_sample *event_queue_begin_sample(struct event_queue *queue, size_t stack_bytes,
                                                uint64_t now_ns);
/* `like` gives the thread and the time. */
void event_queue_end_sample(struct event_queue *queue, const struct capture_event *like);
/* Writes the losses so far. That also happens by itself, once there is room again. */
void event_queue_tell_losses(struct event_queue *queue, uint64_t now_ns);
/* Whether the reader had better not wait for its next round. */
bool event_queue_is_filling(const struct event_queue *queue);

/* Delivers the events up to `until_ns`. One that is older than `since_ns` is given that time. */
void event_queue_drain(struct event_queue *queue, uint64_t since_ns, uint64_t until_ns,
                       const struct capture_sink *sink);
