/* dictionary.c: the strings, task types and tracks of a result. Only those in use are recorded. */
#include "record/annotations/state.h"

uint32_t dictionary_text(struct annotations *annotations, const char *text)
{
    uint32_t known_count = interner_count(&annotations->strings);
    uint32_t id = interner_add_string(&annotations->strings, text);
    if (id > known_count)
        store_batch_add(annotations->batch, TABLE_STRINGS, &(struct string_row){text});
    return id;
}

static uint32_t add_string(struct annotations *annotations, struct bytes shared)
{
    /* The copy cannot change while it is read, and ends at the first NUL. */
    text_set_length(&annotations->text, 0);
    text_append(&annotations->text, shared.data, shared.size_bytes);
    return dictionary_text(annotations, text_string(&annotations->text));
}

uint32_t dictionary_string(const struct call *call, uint32_t wire_name)
{
    uint32_t id = id_map_get(&call->process->strings, wire_name);
    struct bytes text;
    if (id || !wire_name)
        return id;
    if (!annotation_source_name(call->process->source, wire_name, &text)) {
        call->annotations->counts.cut_texts++;
        return 0;
    }
    id = add_string(call->annotations, text);
    id_map_put(&call->process->strings, wire_name, id);
    return id;
}

uint32_t dictionary_name(const struct call *call)
{
    call->annotations->counts.null_handles += !call->record->name;
    return dictionary_string(call, call->record->name);
}

/* For a row struct without padding. */
static uint32_t intern_row(struct annotations *annotations, struct interner *interner,
                           enum table table, const void *row)
{
    uint32_t known_count = interner_count(interner);
    uint32_t id = interner_add(interner, row, schema_tables[table].row_bytes);
    if (id > known_count)
        store_batch_add(annotations->batch, table, row);
    return id;
}

static uint32_t function_address(const struct call *call, uint64_t vaddr)
{
    struct frame_walk *walk = &call->annotations->walk;
    frame_walk_start(walk, call->thread->thread, call->record->time_ns,
                     (uint64_t[REGISTER_COUNT]){[REGISTER_RIP] = vaddr});
    return modules_address_id(walk->modules, walk->frames.items[0].site);
}

uint32_t dictionary_find_task_type(const struct call *call, enum task_kind kind)
{
    const struct wire_record *record = call->record;
    uint64_t function_vaddr = record->name ? 0 : call->arguments->value;
    struct task_type_row row = {
        .name = function_vaddr ? 0 : dictionary_name(call),
        .domain = dictionary_string(call, record->domain),
        .kind = kind,
        .function = function_vaddr ? function_address(call, function_vaddr) : 0,
    };
    uint32_t id =
        intern_row(call->annotations, &call->annotations->task_types, TABLE_TASK_TYPES, &row);
    if (row.name)
        *dictionary_recent_type(call) =
            (struct recent_type){record->name, record->domain, kind, id};
    return id;
}

uint32_t dictionary_track(const struct call *call)
{
    struct track_row row = {dictionary_name(call), dictionary_string(call, call->record->domain)};
    return intern_row(call->annotations, &call->annotations->tracks, TABLE_TRACKS, &row);
}
