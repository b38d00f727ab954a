/* facts.c: what a program states in one call: markers, metadata and the values of counters. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/cursor.h"
#include "base/memory.h"
#include "record/annotations/state.h"

_Static_assert((int)WIRE_TYPE_UNSIGNED == VALUE_UNSIGNED && (int)WIRE_TYPE_SIGNED == VALUE_SIGNED &&
                   (int)WIRE_TYPE_DOUBLE == VALUE_DOUBLE && (int)WIRE_TYPE_FLOAT == VALUE_FLOAT &&
                   (int)WIRE_TYPE_TEXT == VALUE_TEXT,
               "a type goes from the wire to the result unchanged");

struct counter {
    uint32_t id;
    enum value_type type;
    uint64_t bits;
};

void facts_add_marker(const struct call *call)
{
    uint64_t id = references_new_id(call);
    if (call->annotations->pauses->is_paused)
        return;
    struct place place = places_of_call(call);
    const struct open_task *task = tasks_current(place.timeline);
    struct marker_row row = {
        .time_ns = call_time_ns(call),
        .id = id,
        .task = task ? task->row.id : 0,
        .name = dictionary_name(call),
        .domain = dictionary_string(call, call->record->domain),
        .scope = call->record->detail <= SCOPE_MARKER ? call->record->detail : SCOPE_UNKNOWN,
        .thread = call->thread->thread->row.id,
        .track = place.track,
    };
    store_batch_add(call->annotations->batch, TABLE_MARKERS, &row);
}

void annotations_add_mark(struct annotations *annotations, const char *name, uint64_t time_ns)
{
    struct marker_row row = {
        .time_ns = time_ns, .id = ++annotations->instance_count, .scope = SCOPE_GLOBAL};
    row.name = dictionary_text(annotations, name);
    row.domain = dictionary_text(annotations, "control");
    store_batch_add(annotations->batch, TABLE_MARKERS, &row);
}

static bool is_real(enum value_type type)
{
    return type == VALUE_DOUBLE || type == VALUE_FLOAT;
}

static double as_real(enum value_type type, uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return is_real(type) ? real : type == VALUE_SIGNED ? (double)(int64_t)bits : (double)bits;
}

/* With the fewest digits that give the number back. */
static void append_real(struct text *text, enum value_type type, double real)
{
    char digits[32];
    for (int count = type == VALUE_FLOAT ? 6 : 15; count <= 17; count++) {
        snprintf(digits, sizeof digits, "%.*g", count, real);
        if (type == VALUE_FLOAT ? strtof(digits, NULL) == real : strtod(digits, NULL) == real)
            break;
    }
    text_append_string(text, digits);
}

static void append_array(struct text *text, enum value_type type, struct bytes numbers)
{
    for (struct cursor in = cursor_over(numbers); cursor_left(&in) >= sizeof(uint64_t);) {
        if (in.pos_bytes)
            text_append_char(text, ',');
        uint64_t bits = cursor_u64(&in);
        if (is_real(type))
            append_real(text, type, as_real(type, bits));
        else if (type == VALUE_SIGNED)
            text_printf(text, "%" PRId64, (int64_t)bits);
        else
            text_printf(text, "%" PRIu64, bits);
    }
}

/* `row` gives the scope, the owner and the key. */
static void add_metadata(const struct call *call, struct metadata_row row)
{
    row.time_ns = call->record->time_ns;
    row.thread = call->thread->thread->row.id;
    row.domain = dictionary_string(call, call->record->domain);
    row.type = call->record->type;

    struct text *text = &call->annotations->text;
    text_set_length(text, 0);
    if (row.type == VALUE_TEXT)
        text_append(text, call->data->data, call->data->size_bytes);
    else if (call->data->size_bytes)
        append_array(text, row.type, *call->data);
    else
        row.number = call->arguments->value;
    if (text->length)
        row.type = VALUE_TEXT;
    row.text = text_string(text);
    store_batch_add(call->annotations->batch, TABLE_METADATA, &row);
}

/* Without an open task, what was meant for one goes to the thread or track. */
void facts_add_metadata(const struct call *call)
{
    struct metadata_row row = {.scope = call->record->detail, .key = dictionary_name(call)};
    struct place place = places_of_call(call);
    const struct open_task *task = tasks_current(place.timeline);
    const struct pauses *pauses = call->annotations->pauses;
    if (wire_id_is_set(&call->arguments->id)) {
        const struct instance *owner =
            instances_at(&call->process->instances, references_find(call, &call->arguments->id));
        if (pauses->is_paused && !owner->is_group)
            return;
        row.scope = SCOPE_TASK;
        row.owner = owner->id;
    } else if (row.scope == SCOPE_PROCESS) {
        row.owner = call->process->process->row.id;
    } else if (row.scope != SCOPE_GLOBAL && row.scope != SCOPE_THREAD && task) {
        if (pauses_cover(pauses, task->begun_ns))
            return;
        row.scope = SCOPE_TASK;
        row.owner = task->row.id;
    } else if (row.scope != SCOPE_GLOBAL) {
        row.scope = place.track ? SCOPE_TRACK : SCOPE_THREAD;
        row.owner = place.track ? place.track : call->thread->thread->row.id;
    }
    add_metadata(call, row);
}

void facts_name_object(const struct call *call)
{
    struct annotations *annotations = call->annotations;
    struct metadata_row row = {
        .scope = SCOPE_SYNC_OBJECT, .owner = call->arguments->value, .key = dictionary_name(call)};
    add_metadata(call, row);
    if (strcmp(interner_key(&annotations->strings, row.key), "name") == 0)
        id_map_put(
            &call->process->object_names, row.owner,
            interner_add_string(&annotations->object_names, text_string(&annotations->text)));
}

void facts_forget_object(const struct call *call)
{
    id_map_remove(&call->process->object_names, call->arguments->value);
}

const char *annotations_object_name(const struct annotations *annotations,
                                    const struct process *process, uint64_t vaddr)
{
    uint32_t id = process->annotated ? id_map_get(&process->annotated->object_names, vaddr) : 0;
    return interner_key(&annotations->object_names, id);
}

/* NULL for a null handle. */
static struct counter *find_counter(const struct call *call)
{
    struct counter_row row = {dictionary_name(call), dictionary_string(call, call->record->domain),
                              call->process->process->row.id};
    uint64_t key = id_map_pair(row.name, row.domain);
    struct counter *counter = roster_find(&call->process->counters, key);
    if (row.name && !counter) {
        counter = MEMORY_NEW(struct counter);
        *counter = (struct counter){++call->annotations->counter_count, VALUE_SIGNED, 0};
        roster_add(&call->process->counters, key, counter);
        store_batch_add(call->annotations->batch, TABLE_COUNTERS, &row);
    }
    return counter;
}

static void add_to_counter(struct counter *counter, enum value_type type, uint64_t bits)
{
    if (!is_real(counter->type) && !is_real(type)) {
        counter->bits += bits;
        return;
    }
    double sum = as_real(counter->type, counter->bits) + as_real(type, bits);
    memcpy(&counter->bits, &sum, sizeof sum);
    counter->type = VALUE_DOUBLE;
}

void facts_change_counter(const struct call *call)
{
    enum value_type type = call->record->type;
    struct counter *counter = type == VALUE_TEXT ? NULL : find_counter(call);
    if (!counter)
        return;
    if (call->record->kind == WIRE_COUNTER_ADD)
        add_to_counter(counter, type, call->arguments->value);
    else
        *counter = (struct counter){counter->id, type, call->arguments->value};
    if (!call->annotations->pauses->is_paused)
        store_batch_add(call->annotations->batch, TABLE_COUNTER_VALUES,
                        &(struct counter_value_row){.time_ns = call_time_ns(call),
                                                    .number = counter->bits,
                                                    .type = counter->type,
                                                    .counter = counter->id,
                                                    .thread = call->thread->thread->row.id});
}

void facts_describe_counter(const struct call *call)
{
    const struct counter *counter = find_counter(call);
    uint32_t key = dictionary_string(call, (uint32_t)call->arguments->other.parts[0]);
    if (counter)
        add_metadata(
            call, (struct metadata_row){.scope = SCOPE_COUNTER, .owner = counter->id, .key = key});
}
