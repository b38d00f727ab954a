/* itt_counters.c: counters. The recorder keeps their values, because it sees the changes of all
 * threads in order. */
#include <string.h>

#include "agent/emit.h"
#include "agent/heap.h"
#include "agent/itt.h"
#include "base/cleanup.h"

/* A counter that the stub made has index 0, and junk in its reserved fields. */
enum {
    OUR_INDEX = -1
};

struct itt_context_item {
    unsigned kind;
    const void *value;
};

/* By kind. Those that are left out are unknown. */
static const struct {
    const char *key;
    bool is_text, is_wide;
} context_kinds[] = {
    [1] = {"name", true},
    [2] = {"name", true, true},
    [3] = {"device", true},
    [4] = {"device", true, true},
    [5] = {"units", true},
    [6] = {"units", true, true},
    [7] = {"pci_addr", true},
    [8] = {"pci_addr", true, true},
    [9] = {"tid", false},
    [10] = {"max_val", false},
    [11] = {"bandwidth_flag", false},
    [12] = {"latency_flag", false},
    [13] = {"occupancy_flag", false},
    [14] = {"on_thread_flag", false},
    [15] = {"is_abs_val_flag", false},
    [16] = {"cpu_instructions_flag", false},
    [17] = {"cpu_cycles_flag", false},
};

struct itt_counter *itt_counter_create_typed(const char *text, const char *domain_text,
                                             enum itt_type type)
{
    struct name *name = names_find(text, SIZE_MAX);
    if (!name)
        return NULL;
    const struct name *domain = names_find(domain_text, SIZE_MAX);
    uint32_t domain_id = domain ? domain->id : 0;
    os_lock();
    struct itt_counter *counter = name->handles[NAME_AS_COUNTER];
    while (counter && (counter->domain_id != domain_id || counter->type != type))
        counter = counter->next;
    if (!counter && (counter = heap_alloc(sizeof *counter))) {
        *counter = (struct itt_counter){
            .name = name->text,
            .domain = domain ? domain->text : NULL,
            .type = type,
            .index = OUR_INDEX,
            .id = name->id,
            .domain_id = domain_id,
            .next = name->handles[NAME_AS_COUNTER],
        };
        name->handles[NAME_AS_COUNTER] = counter;
    }
    os_unlock();
    return counter;
}

static struct itt_counter *counter_create(const char *name, const char *domain)
{
    return itt_counter_create_typed(name, domain, ITT_TYPE_U64);
}

static struct itt_counter *counter_create_v3(const struct itt_domain *domain, const char *name,
                                             enum itt_type type)
{
    return itt_counter_create_typed(name, itt_domain_text(domain), type);
}

static struct emission about(enum wire_kind kind, const struct itt_counter *counter)
{
    struct emission emission = {.record.kind = kind};
    if (counter) {
        bool is_ours = counter->index == OUR_INDEX;
        emission.record.name =
            is_ours ? counter->id : names_id(itt_either(counter->name, counter->wide_name));
        emission.record.domain = is_ours
                                     ? (uint32_t)counter->domain_id
                                     : names_id(itt_either(counter->domain, counter->wide_domain));
    }
    return emission;
}

static void counter_inc_delta(const struct itt_counter *counter, uint64_t delta)
{
    struct emission emission = about(WIRE_COUNTER_ADD, counter);
    emission.record.type = WIRE_TYPE_SIGNED;
    emission.arguments.value = delta;
    emit(&emission);
}

static void counter_dec_delta(const struct itt_counter *counter, uint64_t delta)
{
    counter_inc_delta(counter, 0 - delta);
}

static void counter_inc(const struct itt_counter *counter)
{
    counter_inc_delta(counter, 1);
}

static void counter_dec(const struct itt_counter *counter)
{
    counter_dec_delta(counter, 1);
}

static void counter_set_value_ex(const struct itt_counter *counter, const struct itt_clock *clock,
                                 uint64_t time, const void *value)
{
    struct emission emission = about(WIRE_COUNTER_SET, value ? counter : NULL);
    if (counter && value)
        emission.record.type = itt_read_number(counter->type, value, 0, &emission.arguments.value);
    emission.arguments.stated_ns = itt_stated_ns(clock, time);
    emit(&emission);
}

static void counter_set_value(const struct itt_counter *counter, const void *value)
{
    counter_set_value_ex(counter, NULL, 0, value);
}

static void counter_inc_delta_v3(struct itt_domain *domain, struct itt_string *name, uint64_t delta)
{
    emit(&(struct emission){
        .record = {.kind = WIRE_COUNTER_ADD,
                   .type = WIRE_TYPE_SIGNED,
                   .name = itt_string_id(name),
                   .domain = itt_domain_id(domain)},
        .arguments.value = delta,
    });
}

static void counter_dec_delta_v3(struct itt_domain *domain, struct itt_string *name, uint64_t delta)
{
    counter_inc_delta_v3(domain, name, 0 - delta);
}

static void counter_inc_v3(struct itt_domain *domain, struct itt_string *name)
{
    counter_inc_delta_v3(domain, name, 1);
}

static void counter_dec_v3(struct itt_domain *domain, struct itt_string *name)
{
    counter_dec_delta_v3(domain, name, 1);
}

/* Others may hold the same handle, and the values so far stay in the result. */
static void counter_destroy(const struct itt_counter *counter)
{
    (void)counter;
}

static void bind_context_metadata_to_counter(const struct itt_counter *counter, size_t count,
                                             const struct itt_context_item *items)
{
    for (const struct itt_context_item *item = items; items && item < items + count; item++) {
        if (item->kind >= COUNT_OF(context_kinds) || !context_kinds[item->kind].key || !item->value)
            continue;
        struct emission emission = about(WIRE_COUNTER_METADATA, counter);
        emission.arguments.other.parts[0] = names_id(context_kinds[item->kind].key);
        if (context_kinds[item->kind].is_text) {
            emission.record.type = WIRE_TYPE_TEXT;
            emission.data =
                context_kinds[item->kind].is_wide ? itt_narrowed(item->value) : item->value;
            emission.data_bytes = emission.data ? strlen(emission.data) : 0;
        } else {
            memcpy(&emission.arguments.value, item->value, sizeof emission.arguments.value);
        }
        emit(&emission);
    }
}

const struct itt_function itt_counter_functions[] = {
    ITT_FUNCTION(counter_create),
    ITT_SHARED_FUNCTION(counter_create_typed),
    ITT_FUNCTION(counter_create_v3),
    ITT_FUNCTION(counter_destroy),
    ITT_FUNCTION(counter_inc),
    ITT_FUNCTION(counter_inc_delta),
    ITT_FUNCTION(counter_dec),
    ITT_FUNCTION(counter_dec_delta),
    ITT_FUNCTION(counter_set_value),
    {"counter_set_value_v3", counter_set_value},
    ITT_FUNCTION(counter_set_value_ex),
    ITT_FUNCTION(counter_inc_v3),
    ITT_FUNCTION(counter_inc_delta_v3),
    ITT_FUNCTION(counter_dec_v3),
    ITT_FUNCTION(counter_dec_delta_v3),
    ITT_FUNCTION(bind_context_metadata_to_counter),
    {0},
};
