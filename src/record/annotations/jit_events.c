/* jit_events.c: puts together the JIT methods that an agent sends in parts. */
#include "record/annotations/state.h"

void jit_events_release(struct jit_parts *parts)
{
    for (size_t i = 0; i < WIRE_JIT_PART_COUNT; i++)
        text_release(&parts->texts[i]);
}

/* What is left of a method whose end was dropped must not pass to the next. */
static struct text *parts_of(const struct call *call)
{
    struct jit_parts *parts = &call->thread->jit_parts;
    for (size_t i = 0; i < WIRE_JIT_PART_COUNT && parts->serial != call->arguments->value; i++)
        text_set_length(&parts->texts[i], 0);
    parts->serial = call->arguments->value;
    return parts->texts;
}

void jit_events_add_part(const struct call *call)
{
    uint8_t part = call->record->detail;
    struct text *text = part < WIRE_JIT_PART_COUNT ? &parts_of(call)[part] : NULL;
    if (text && text->length == call->arguments->id.parts[0] &&
        text->length + call->data->size_bytes <= WIRE_JIT_PART_LIMIT_BYTES)
        text_append(text, call->data->data, call->data->size_bytes);
    else
        call->annotations->counts.lost++;
}

static const char *text_or_null(const struct text *text)
{
    return *text_string(text) ? text->data : NULL;
}

void jit_events_apply(const struct call *call)
{
    const struct text *parts = parts_of(call), *bytes = &parts[WIRE_JIT_CODE];
    const struct wire_arguments *arguments = call->arguments;
    struct jit_code code = {
        .time_ns = call->record->time_ns,
        .start_vaddr = arguments->id.parts[0],
        .size_bytes = arguments->id.parts[1],
        .name = text_or_null(&parts[WIRE_JIT_NAME]),
        .module = text_or_null(&parts[WIRE_JIT_MODULE]),
        .file = text_or_null(&parts[WIRE_JIT_FILE]),
        .bytes = bytes->length == arguments->id.parts[1] ? (const uint8_t *)bytes->data : NULL,
        .method = (uint32_t)arguments->other.parts[0],
        .inlined_into = (uint32_t)arguments->other.parts[1],
        .is_32_bit = call->record->type,
    };
    struct bytes lines = {(const uint8_t *)parts[WIRE_JIT_LINES].data,
                          parts[WIRE_JIT_LINES].length};
    struct jit_space *space = processes_jit_space(call->process->process);
    if (call->record->detail)
        jit_methods_unload(&space->methods, &space->index, code.method, code.time_ns);
    else
        jit_methods_load(&space->methods, &space->index, code, lines);
}
