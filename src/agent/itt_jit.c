/* itt_jit.c: the two entry points of ITT's JIT interface, by which a compiler announces its code.
 */
#include <string.h>

#include "agent/emit.h"
#include "base/cleanup.h"

enum event {
    EVENT_SHUTDOWN = 2,
    EVENT_LOAD = 13,
    EVENT_UNLOAD = 14,
    EVENT_UPDATE = 15,
    EVENT_INLINE_LOAD = 16,
    EVENT_UPDATE_V2 = 17,
    EVENT_LOAD_V2 = 21,
    EVENT_LOAD_V3 = 22,
};

enum {
    SAMPLING_ON = 1,
    ARCHITECTURE_32_BIT = 1,
    LINE_BYTES = 8,
    CODE_PIECE_BYTES = 4096,
};

/* The layouts are fixed by programs that were built with Intel's header. */
struct region {
    const char *name;
    uint64_t vaddr;
    uint32_t size_bytes, line_count;
    const void *lines;
};

struct load {
    uint32_t method;
    struct region region;
    uint32_t class_id;
    const char *class_name, *file;
};

struct load_v3 {
    uint32_t method;
    struct region region;
    const char *class_name, *file, *module;
    uint32_t architecture; /* V2 ends before this. */
};

struct inline_load {
    uint32_t method, parent;
    struct region region;
    const char *class_name, *file;
};

/* What is sent of any of them. */
struct method {
    uint32_t id, parent;
    struct region region;
    const char *file, *module;
    bool is_32_bit, is_unloaded;
};

AGENT_EXPORT unsigned Initialize(void);
AGENT_EXPORT unsigned NotifyEvent(unsigned event, const void *data);

static void send_part(uint64_t serial, enum wire_jit_part part, uint64_t offset, const void *data,
                      size_t size_bytes)
{
    for (size_t sent = 0; sent < size_bytes; sent += WIRE_DATA_LIMIT_BYTES)
        emit(&(struct emission){.record = {.kind = WIRE_JIT_PART, .detail = part},
                                .arguments = {.value = serial, .id.parts[0] = offset + sent},
                                .data = (const char *)data + sent,
                                .data_bytes =
                                    MIN(size_bytes - sent, (size_t)WIRE_DATA_LIMIT_BYTES)});
}

static void send_text(uint64_t serial, enum wire_jit_part part, const char *text)
{
    send_part(serial, part, 0, text, text ? strnlen(text, WIRE_DATA_LIMIT_BYTES) : 0);
}

/* The code need not be readable. */
static void send_code(uint64_t serial, const struct region *region)
{
    char piece[CODE_PIECE_BYTES];
    size_t size_bytes = region->size_bytes <= WIRE_JIT_PART_LIMIT_BYTES ? region->size_bytes : 0;
    for (size_t sent = 0, count = 1; count && sent < size_bytes; sent += count) {
        count = os_read_memory(region->vaddr + sent, piece, MIN(size_bytes - sent, sizeof piece));
        send_part(serial, WIRE_JIT_CODE, sent, piece, count);
    }
}

static unsigned send_method(struct method method)
{
    static _Atomic uint64_t count;
    const struct region *region = &method.region;
    if (!emit_is_wanted() || (!method.is_unloaded && (!region->vaddr || !region->size_bytes)))
        return false;
    uint64_t serial = ++count;
    size_t line_bytes = region->lines ? (size_t)region->line_count * LINE_BYTES : 0;
    send_text(serial, WIRE_JIT_NAME, region->name);
    send_text(serial, WIRE_JIT_FILE, method.file);
    send_text(serial, WIRE_JIT_MODULE, method.module);
    send_part(serial, WIRE_JIT_LINES, 0, region->lines,
              MIN(line_bytes, (size_t)WIRE_JIT_PART_LIMIT_BYTES));
    if (!method.parent)
        send_code(serial, region);
    emit(&(struct emission){
        .record = {.kind = WIRE_JIT_METHOD, .detail = method.is_unloaded, .type = method.is_32_bit},
        .arguments = {.value = serial,
                      .id = {{region->vaddr, region->size_bytes}},
                      .other = {{method.id, method.parent}}}});
    return true;
}

unsigned Initialize(void)
{
    return SAMPLING_ON;
}

/* An update and an unload need fill in only a few fields, so no others are read. */
unsigned NotifyEvent(unsigned event, const void *data)
{
    const struct load *load = data;
    const struct load_v3 *v3 = data;
    const struct inline_load *inlined = data;
    if (!data)
        return event == EVENT_SHUTDOWN;
    switch (event) {
    case EVENT_LOAD:
        return send_method(
            (struct method){.id = load->method, .region = load->region, .file = load->file});
    case EVENT_LOAD_V2:
    case EVENT_LOAD_V3:
        return send_method((struct method){.id = v3->method,
                                           .region = v3->region,
                                           .file = v3->file,
                                           .module = v3->module,
                                           .is_32_bit = event == EVENT_LOAD_V3 &&
                                                        v3->architecture == ARCHITECTURE_32_BIT});
    case EVENT_INLINE_LOAD:
        return send_method((struct method){.id = inlined->method,
                                           .parent = inlined->parent,
                                           .region = inlined->region,
                                           .file = inlined->file});
    case EVENT_UPDATE:
        return send_method((struct method){
            .id = load->method,
            .region = {.vaddr = load->region.vaddr, .size_bytes = load->region.size_bytes}});
    case EVENT_UNLOAD:
        return send_method((struct method){.id = load->method, .is_unloaded = true});
    default: /* The second kind of update only marks data inside a method, and changes no name. */
        return event == EVENT_SHUTDOWN || event == EVENT_UPDATE_V2;
    }
}
