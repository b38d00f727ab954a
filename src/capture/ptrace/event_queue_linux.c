#include "capture/ptrace/event_queue_linux.h"

#include <errno.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "base/cleanup.h"
#include "base/x86.h"

enum {
    /* Samples leave this part of the queue to the events that give them their meaning. */
    RESERVED_PART = 8,
    FILLING_PART = 4,
};

struct record {
    size_t size_bytes; /* 0 sends the reader to the start of the ring. */
    struct capture_event event;
    alignas(uint64_t) uint8_t payload[];
};

struct loss {
    uint64_t since_ns, count;
};

struct event_queue {
    size_t size_bytes;
    struct loss lost_samples, lost_records;
    struct record *open_record;
    _Atomic uint64_t written_bytes;
    alignas(X86_CACHE_LINE_BYTES) _Atomic uint64_t read_bytes;
    alignas(X86_CACHE_LINE_BYTES) uint8_t ring[];
};

struct error *event_queue_create(size_t size_bytes, struct event_queue **out)
{
    struct event_queue *queue = mmap(NULL, sizeof *queue + size_bytes, PROT_READ | PROT_WRITE,
                                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (queue == MAP_FAILED)
        return error_from_errno(errno, "cannot get memory for samples");
    queue->size_bytes = size_bytes;
    *out = queue;
    return NULL;
}

void event_queue_destroy(struct event_queue *queue)
{
    if (queue)
        munmap(queue, sizeof *queue + queue->size_bytes);
}

static struct record *record_at(struct event_queue *queue, uint64_t position_bytes)
{
    return (struct record *)(queue->ring + position_bytes % queue->size_bytes);
}

static size_t record_bytes(size_t payload_bytes)
{
    return (sizeof(struct record) + payload_bytes + X86_CACHE_LINE_BYTES - 1) &
           -(size_t)X86_CACHE_LINE_BYTES;
}

static struct record *reserve(struct event_queue *queue, size_t payload_bytes, size_t spare_bytes)
{
    size_t size_bytes = record_bytes(payload_bytes);
    size_t tail_bytes = queue->size_bytes - queue->written_bytes % queue->size_bytes;
    size_t skipped_bytes = size_bytes > tail_bytes ? tail_bytes : 0;
    uint64_t used_bytes = queue->written_bytes - queue->read_bytes;
    if (used_bytes + skipped_bytes + size_bytes + spare_bytes > queue->size_bytes)
        return NULL;
    if (skipped_bytes) {
        record_at(queue, queue->written_bytes)->size_bytes = 0;
        queue->written_bytes += skipped_bytes;
    }
    return record_at(queue, queue->written_bytes);
}

static void publish(struct event_queue *queue, struct record *record, size_t payload_bytes)
{
    record->size_bytes = record_bytes(payload_bytes);
    queue->written_bytes += record->size_bytes;
}

static void count_loss(struct loss *loss, uint64_t now_ns)
{
    if (loss->count++ == 0)
        loss->since_ns = now_ns;
}

static void tell_loss(struct event_queue *queue, struct loss *loss, enum capture_kind kind,
                      uint64_t now_ns)
{
    struct record *record = loss->count ? reserve(queue, 0, 0) : NULL;
    if (!record)
        return;
    record->event = (struct capture_event){
        .kind = kind, .time_ns = now_ns, .lost = {loss->since_ns, loss->count}};
    publish(queue, record, 0);
    loss->count = 0;
}

void event_queue_tell_losses(struct event_queue *queue, uint64_t now_ns)
{
    tell_loss(queue, &queue->lost_records, CAPTURE_LOST_RECORDS, now_ns);
    tell_loss(queue, &queue->lost_samples, CAPTURE_LOST_SAMPLES, now_ns);
}

static void tell_losses_that_are_over(struct event_queue *queue, uint64_t now_ns)
{
    if (queue->written_bytes - queue->read_bytes < queue->size_bytes / 2)
        event_queue_tell_losses(queue, now_ns);
}

static const char **text_of(struct capture_event *event)
{
    if (event->kind == CAPTURE_MAP)
        return &event->map.path;
    bool has_name =
        event->kind == CAPTURE_EXEC || event->kind == CAPTURE_RENAME || event->kind == CAPTURE_NOTE;
    return has_name ? &event->name : NULL;
}

static void write_event(void *context, const struct capture_event *given)
{
    struct event_queue *queue = context;
    struct capture_event event = *given;
    const char **text = text_of(&event);
    size_t text_bytes = text ? strlen(*text) + 1 : 0;
    bool is_hint = event.kind == CAPTURE_MISSED_TICK;
    tell_losses_that_are_over(queue, event.time_ns);
    struct record *record =
        reserve(queue, text_bytes, is_hint ? queue->size_bytes / RESERVED_PART : 0);
    if (!record) {
        count_loss(is_hint ? &queue->lost_samples : &queue->lost_records, event.time_ns);
        return;
    }
    if (text)
        *text = memcpy(record->payload, *text, text_bytes);
    record->event = event;
    publish(queue, record, text_bytes);
}

struct capture_sink event_queue_sink(struct event_queue *queue)
{
    return (struct capture_sink){write_event, queue};
}

struct capture_sample *event_queue_begin_sample(struct event_queue *queue, size_t stack_bytes,
                                                uint64_t now_ns)
{
    tell_losses_that_are_over(queue, now_ns);
    queue->open_record = reserve(queue, sizeof(struct capture_sample) + stack_bytes,
                                 queue->size_bytes / RESERVED_PART);
    if (!queue->open_record) {
        count_loss(&queue->lost_samples, now_ns);
        return NULL;
    }
    struct capture_sample *sample = (struct capture_sample *)queue->open_record->payload;
    *sample = (struct capture_sample){.stack = {(const uint8_t *)(sample + 1), stack_bytes}};
    return sample;
}

void event_queue_end_sample(struct event_queue *queue, const struct capture_event *like)
{
    struct record *record = queue->open_record;
    record->event = *like;
    record->event.kind = CAPTURE_SAMPLE;
    record->event.sample = (const struct capture_sample *)record->payload;
    publish(queue, record, sizeof(struct capture_sample) + record->event.sample->stack.size_bytes);
}

bool event_queue_is_filling(const struct event_queue *queue)
{
    return queue->written_bytes - queue->read_bytes > queue->size_bytes / FILLING_PART;
}

void event_queue_drain(struct event_queue *queue, uint64_t since_ns, uint64_t until_ns,
                       const struct capture_sink *sink)
{
    for (uint64_t end_bytes = queue->written_bytes; queue->read_bytes < end_bytes;) {
        struct record *record = record_at(queue, queue->read_bytes);
        if (!record->size_bytes) {
            queue->read_bytes += queue->size_bytes - queue->read_bytes % queue->size_bytes;
            continue;
        }
        if (record->event.time_ns > until_ns)
            return;
        since_ns = record->event.time_ns = MAX(record->event.time_ns, since_ns);
        capture_emit(sink, &record->event);
        queue->read_bytes += record->size_bytes;
    }
}
