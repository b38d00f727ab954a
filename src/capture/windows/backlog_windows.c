#include "capture/windows/backlog_windows.h"

#include <string.h>

static const char **text_of(struct capture_event *event)
{
    if (event->kind == CAPTURE_MAP)
        return &event->map.path;
    return event->kind == CAPTURE_EXEC || event->kind == CAPTURE_RENAME ? &event->name : NULL;
}

void backlog_add(struct backlog *backlog, const struct capture_event *event)
{
    struct backlog_entry *entry =
        VEC_PUSH(&backlog->entries,
                 (struct backlog_entry){.event = *event, .data_at = backlog->data.length});
    entry->event.time_ns = backlog->latest_ns = MAX(backlog->latest_ns, event->time_ns);
    if (event->kind == CAPTURE_WAIT)
        entry->wait = *event->wait;
    if (event->kind == CAPTURE_WAIT || event->kind == CAPTURE_SAMPLE)
        entry->sample = event->kind == CAPTURE_WAIT ? *event->wait->sample : *event->sample;
    const char **text = text_of(&entry->event);
    if (text)
        text_append(&backlog->data, *text, strlen(*text) + 1);
    else if (entry->sample.stack.size_bytes)
        text_append(&backlog->data, entry->sample.stack.data, entry->sample.stack.size_bytes);
}

void backlog_insert(struct backlog *backlog, const struct capture_event *event)
{
    backlog_add(backlog, event);
    struct backlog_entry *first = backlog->entries.items,
                         *place = first + backlog->entries.count - 1;
    struct backlog_entry entry = *place;
    entry.event.time_ns = event->time_ns;
    for (; place > first && place[-1].event.time_ns > event->time_ns; place--)
        place[0] = place[-1];
    *place = entry;
}

static const struct capture_event *event_of(const struct backlog *backlog,
                                            struct backlog_entry *entry)
{
    const char *data = text_string(&backlog->data) + entry->data_at,
               **text = text_of(&entry->event);
    entry->sample.stack.data = (const uint8_t *)data;
    entry->wait.sample = &entry->sample;
    if (text)
        *text = data;
    else if (entry->event.kind == CAPTURE_SAMPLE)
        entry->event.sample = &entry->sample;
    else if (entry->event.kind == CAPTURE_WAIT)
        entry->event.wait = &entry->wait;
    return &entry->event;
}

/* Few events are later, as a rule, so those are the ones that are copied. */
void backlog_take(struct backlog *backlog, uint64_t until_ns, struct backlog *out)
{
    struct backlog empty = *out;
    *out = *backlog;
    *backlog = empty;
    size_t count = out->entries.count;
    while (count && out->entries.items[count - 1].event.time_ns > until_ns)
        count--;
    backlog->latest_ns = until_ns;
    for (size_t i = count; i < out->entries.count; i++)
        backlog_add(backlog, event_of(out, &out->entries.items[i]));
    out->entries.count = count;
}

void backlog_deliver(struct backlog *backlog, const struct capture_sink *sink)
{
    VEC_EACH(entry, &backlog->entries)
        capture_emit(sink, event_of(backlog, entry));
    backlog->entries.count = 0;
    text_set_length(&backlog->data, 0);
}

void backlog_release(struct backlog *backlog)
{
    vec_release(&backlog->entries);
    text_release(&backlog->data);
}
