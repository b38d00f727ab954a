/* annotate.c: serves hotspur/annotate.h. */
#define HOTSPUR_DISABLE
#include <hotspur/annotate.h>

#include <string.h>

#include "agent/emit.h"
#include "agent/names.h"

struct site_ids {
    uint32_t name, domain;
};

__attribute__((noinline, cold)) static uint64_t identify(struct hotspur_site *site)
{
    uint64_t ids = (uint64_t)names_id(site->domain) << 32 | names_id(site->name);
    __atomic_store_n(&site->ids, ids, __ATOMIC_RELEASE);
    return ids;
}

static inline struct site_ids ids_of(struct hotspur_site *site)
{
    uint64_t ids = __atomic_load_n(&site->ids, __ATOMIC_ACQUIRE);
    if (!ids)
        ids = identify(site);
    return (struct site_ids){(uint32_t)ids, (uint32_t)(ids >> 32)};
}

static struct emission about(enum wire_kind kind, struct hotspur_site *site)
{
    struct site_ids ids = ids_of(site);
    return (struct emission){
        .record = {
            .kind = kind, .detail = WIRE_SCOPE_TASK, .name = ids.name, .domain = ids.domain}};
}

static void begin(struct hotspur_site *site)
{
    struct site_ids ids = ids_of(site);
    emit_task_begin(ids.domain, ids.name);
}

static void begin_text(struct hotspur_site *site, const char *text)
{
    emit_task_begin(ids_of(site).domain, names_id(text));
}

static void end(struct hotspur_site *site)
{
    emit_task_end(ids_of(site).domain);
}

static void send_number(struct hotspur_site *site, int use, enum wire_type type, uint64_t bits)
{
    struct emission emission = about(use == HOTSPUR_AS_VALUE_     ? WIRE_METADATA
                                     : use == HOTSPUR_AS_COUNTER_ ? WIRE_COUNTER_SET
                                                                  : WIRE_COUNTER_ADD,
                                     site);
    emission.record.type = type;
    emission.arguments.value = bits;
    emit(&emission);
}

static void signed_number(struct hotspur_site *site, int use, long long number)
{
    send_number(site, use, WIRE_TYPE_SIGNED, (uint64_t)number);
}

static void unsigned_number(struct hotspur_site *site, int use, unsigned long long number)
{
    send_number(site, use, WIRE_TYPE_UNSIGNED, number);
}

static void real_number(struct hotspur_site *site, int use, double number, int is_float)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    send_number(site, use, is_float ? WIRE_TYPE_FLOAT : WIRE_TYPE_DOUBLE, bits);
}

static void value_text(struct hotspur_site *site, const char *text)
{
    struct emission emission = about(WIRE_METADATA, site);
    emission.record.type = WIRE_TYPE_TEXT;
    emission.data = text;
    emission.data_bytes = text ? strlen(text) : 0;
    emit(&emission);
}

/* A series of frames is a domain. */
static void frame(struct hotspur_site *site, int step)
{
    enum wire_kind kind = step == HOTSPUR_FRAME_NEXT_    ? WIRE_FRAME_NEXT
                          : step == HOTSPUR_FRAME_BEGIN_ ? WIRE_FRAME_BEGIN
                                                         : WIRE_FRAME_END;
    emit(&(struct emission){.record = {.kind = kind, .domain = ids_of(site).name}});
}

static void marker(struct hotspur_site *site)
{
    struct emission emission = about(WIRE_MARKER, site);
    emission.record.detail = WIRE_SCOPE_THREAD;
    emit(&emission);
}

static void fiber(const char *text)
{
    emit_named(WIRE_FIBER, names_id(text));
}

static void thread_name(const char *text)
{
    emit_named(WIRE_THREAD_NAME, names_id(text));
}

static void set_paused(int is_paused)
{
    emit_named(is_paused ? WIRE_PAUSE : WIRE_RESUME, 0);
}

AGENT_EXPORT const struct hotspur_agent hotspur_agent_1 = {
    .begin = begin,
    .begin_text = begin_text,
    .end = end,
    .signed_number = signed_number,
    .unsigned_number = unsigned_number,
    .real_number = real_number,
    .value_text = value_text,
    .frame = frame,
    .marker = marker,
    .fiber = fiber,
    .thread_name = thread_name,
    .set_paused = set_paused,
};
