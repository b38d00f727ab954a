/* itt_tasks.c: tasks, and the other things that have a time and may have an id: groups, regions,
 * events, frames, markers and relations. */
#include "agent/emit.h"
#include "agent/itt.h"

static void send(enum wire_kind kind, struct itt_domain *domain, struct itt_string *name,
                 struct wire_arguments arguments)
{
    emit(&(struct emission){
        .record = {.kind = kind, .name = itt_string_id(name), .domain = itt_domain_id(domain)},
        .arguments = arguments,
    });
}

#define SEND(kind, domain, name, ...) send(kind, domain, name, (struct wire_arguments){__VA_ARGS__})

/* Apart, so that the usual case needs no stack frame. */
__attribute__((noinline)) static void task_begin_in_full(struct itt_domain *domain,
                                                         struct wire_id id, struct wire_id parent,
                                                         struct itt_string *name)
{
    SEND(WIRE_TASK_BEGIN, domain, name, .id = id, .other = parent);
}

static void task_begin(struct itt_domain *domain, struct wire_id id, struct wire_id parent,
                       struct itt_string *name)
{
    if (wire_id_is_set(&id) || wire_id_is_set(&parent))
        task_begin_in_full(domain, id, parent, name);
    else
        emit_task_begin(itt_domain_id(domain), itt_string_id(name));
}

static void task_end(struct itt_domain *domain)
{
    emit_task_end(itt_domain_id(domain));
}

static void task_begin_ex(struct itt_domain *domain, const struct itt_clock *clock, uint64_t time,
                          struct wire_id id, struct wire_id parent, struct itt_string *name)
{
    SEND(WIRE_TASK_BEGIN, domain, name, .stated_ns = itt_stated_ns(clock, time), .id = id,
         .other = parent);
}

static void task_begin_fn(struct itt_domain *domain, struct wire_id id, struct wire_id parent,
                          void *function)
{
    SEND(WIRE_TASK_BEGIN, domain, NULL, .value = (uintptr_t)function, .id = id, .other = parent);
}

static void task_begin_fn_ex(struct itt_domain *domain, const struct itt_clock *clock,
                             uint64_t time, struct wire_id id, struct wire_id parent,
                             void *function)
{
    SEND(WIRE_TASK_BEGIN, domain, NULL, .value = (uintptr_t)function,
         .stated_ns = itt_stated_ns(clock, time), .id = id, .other = parent);
}

static void task_end_ex(struct itt_domain *domain, const struct itt_clock *clock, uint64_t time)
{
    SEND(WIRE_TASK_END, domain, NULL, .stated_ns = itt_stated_ns(clock, time));
}

static void task_begin_overlapped(struct itt_domain *domain, struct wire_id id,
                                  struct wire_id parent, struct itt_string *name)
{
    SEND(WIRE_OVERLAPPED_BEGIN, domain, name, .id = id, .other = parent);
}

static void task_begin_overlapped_ex(struct itt_domain *domain, const struct itt_clock *clock,
                                     uint64_t time, struct wire_id id, struct wire_id parent,
                                     struct itt_string *name)
{
    SEND(WIRE_OVERLAPPED_BEGIN, domain, name, .stated_ns = itt_stated_ns(clock, time), .id = id,
         .other = parent);
}

static void task_end_overlapped(struct itt_domain *domain, struct wire_id id)
{
    SEND(WIRE_OVERLAPPED_END, domain, NULL, .id = id);
}

static void task_end_overlapped_ex(struct itt_domain *domain, const struct itt_clock *clock,
                                   uint64_t time, struct wire_id id)
{
    SEND(WIRE_OVERLAPPED_END, domain, NULL, .stated_ns = itt_stated_ns(clock, time), .id = id);
}

static void task_group(struct itt_domain *domain, struct wire_id id, struct wire_id parent,
                       struct itt_string *name)
{
    SEND(WIRE_GROUP, domain, name, .id = id, .other = parent);
}

static void region_begin(struct itt_domain *domain, struct wire_id id, struct wire_id parent,
                         struct itt_string *name)
{
    SEND(WIRE_REGION_BEGIN, domain, name, .id = id, .other = parent);
}

static void region_end(struct itt_domain *domain, struct wire_id id)
{
    SEND(WIRE_REGION_END, domain, NULL, .id = id);
}

/* An event's handle is the id of its name. */
int itt_event_create(const char *text, int size_bytes)
{
    const struct name *name = names_find(text, size_bytes > 0 ? (size_t)size_bytes : SIZE_MAX);
    return name ? (int)name->id : 0;
}

static int event_start(int event)
{
    emit_named(WIRE_EVENT_BEGIN, (uint32_t)event);
    return 0;
}

static int event_end(int event)
{
    emit_named(WIRE_EVENT_END, (uint32_t)event);
    return 0;
}

static void frame_begin_v3(struct itt_domain *domain, const struct wire_id *id)
{
    SEND(WIRE_FRAME_BEGIN, domain, NULL, .id = id ? *id : WIRE_NO_ID);
}

static void frame_end_v3(struct itt_domain *domain, const struct wire_id *id)
{
    SEND(WIRE_FRAME_END, domain, NULL, .id = id ? *id : WIRE_NO_ID);
}

static void frame_submit_v3(struct itt_domain *domain, const struct wire_id *id, uint64_t begin,
                            uint64_t end)
{
    SEND(WIRE_FRAME_SUBMIT, domain, NULL, .value = itt_stated_ns(NULL, begin),
         .stated_ns = itt_stated_ns(NULL, end), .id = id ? *id : WIRE_NO_ID);
}

static void frame_begin(struct itt_domain *domain)
{
    frame_begin_v3(domain, NULL);
}

static void frame_end(struct itt_domain *domain)
{
    frame_end_v3(domain, NULL);
}

static void id_create(struct itt_domain *domain, struct wire_id id)
{
    SEND(WIRE_ID_CREATE, domain, NULL, .id = id);
}

static void id_destroy(struct itt_domain *domain, struct wire_id id)
{
    SEND(WIRE_ID_DESTROY, domain, NULL, .id = id);
}

/* When an id came to be matters to nothing that is shown. */
static void id_create_ex(struct itt_domain *domain, const struct itt_clock *clock, uint64_t time,
                         struct wire_id id)
{
    (void)clock, (void)time;
    id_create(domain, id);
}

static void id_destroy_ex(struct itt_domain *domain, const struct itt_clock *clock, uint64_t time,
                          struct wire_id id)
{
    (void)clock, (void)time;
    id_destroy(domain, id);
}

static void marker_ex(struct itt_domain *domain, const struct itt_clock *clock, uint64_t time,
                      struct wire_id id, struct itt_string *name, int scope)
{
    emit(&(struct emission){
        .record = {.kind = WIRE_MARKER,
                   .detail = (uint8_t)scope,
                   .name = itt_string_id(name),
                   .domain = itt_domain_id(domain)},
        .arguments = {.stated_ns = itt_stated_ns(clock, time), .id = id},
    });
}

static void marker(struct itt_domain *domain, struct wire_id id, struct itt_string *name, int scope)
{
    marker_ex(domain, NULL, 0, id, name, scope);
}

static void relation_add_ex(struct itt_domain *domain, const struct itt_clock *clock, uint64_t time,
                            struct wire_id head, int relation, struct wire_id tail)
{
    emit(&(struct emission){
        .record = {.kind = WIRE_RELATION,
                   .detail = (uint8_t)relation,
                   .domain = itt_domain_id(domain)},
        .arguments = {.stated_ns = itt_stated_ns(clock, time), .id = head, .other = tail},
    });
}

static void relation_add(struct itt_domain *domain, struct wire_id head, int relation,
                         struct wire_id tail)
{
    relation_add_ex(domain, NULL, 0, head, relation, tail);
}

static void relation_add_to_current_ex(struct itt_domain *domain, const struct itt_clock *clock,
                                       uint64_t time, int relation, struct wire_id tail)
{
    relation_add_ex(domain, clock, time, WIRE_NO_ID, relation, tail);
}

static void relation_add_to_current(struct itt_domain *domain, int relation, struct wire_id tail)
{
    relation_add_ex(domain, NULL, 0, WIRE_NO_ID, relation, tail);
}

const struct itt_function itt_task_functions[] = {
    ITT_FUNCTION(task_begin),
    ITT_FUNCTION(task_end),
    ITT_FUNCTION(task_begin_ex),
    ITT_FUNCTION(task_begin_fn),
    ITT_FUNCTION(task_begin_fn_ex),
    ITT_FUNCTION(task_end_ex),
    ITT_FUNCTION(task_begin_overlapped),
    ITT_FUNCTION(task_begin_overlapped_ex),
    ITT_FUNCTION(task_end_overlapped),
    ITT_FUNCTION(task_end_overlapped_ex),
    ITT_FUNCTION(task_group),
    ITT_FUNCTION(region_begin),
    ITT_FUNCTION(region_end),
    ITT_SHARED_FUNCTION(event_create),
    ITT_FUNCTION(event_start),
    ITT_FUNCTION(event_end),
    ITT_FUNCTION(frame_begin_v3),
    ITT_FUNCTION(frame_end_v3),
    ITT_FUNCTION(frame_submit_v3),
    ITT_FUNCTION(frame_begin),
    ITT_FUNCTION(frame_end),
    ITT_FUNCTION(id_create),
    ITT_FUNCTION(id_destroy),
    ITT_FUNCTION(id_create_ex),
    ITT_FUNCTION(id_destroy_ex),
    ITT_FUNCTION(marker),
    ITT_FUNCTION(marker_ex),
    ITT_FUNCTION(relation_add),
    ITT_FUNCTION(relation_add_ex),
    ITT_FUNCTION(relation_add_to_current),
    ITT_FUNCTION(relation_add_to_current_ex),
    {0},
};
