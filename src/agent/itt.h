/* itt.h: the types of Intel's ITT interface as its stub lays them out on x86-64, and the lists by
 * which the agent's files offer their functions to it. A test compares them with Intel's header. */
#pragma once

#include "agent/names.h"
#include "wire/record.h"

/* The stub's macros skip every call on a domain whose `flags` are 0. Here and in a string, `id` is
 * in a field that ITT reserves for the collector, and is 0 in a handle that the stub made. */
struct itt_domain {
    volatile int flags;
    const char *name;
    void *wide_name;
    _Atomic uint32_t id;
    void *reserved;
    struct itt_domain *next;
};

struct itt_string {
    const char *text;
    void *wide_text;
    _Atomic uint32_t id;
    void *reserved;
    struct itt_string *next;
};

enum itt_type {
    ITT_TYPE_UNKNOWN,
    ITT_TYPE_U64,
    ITT_TYPE_S64,
    ITT_TYPE_U32,
    ITT_TYPE_S32,
    ITT_TYPE_U16,
    ITT_TYPE_S16,
    ITT_TYPE_FLOAT,
    ITT_TYPE_DOUBLE,
};

struct itt_counter {
    const char *name;
    void *wide_name;
    const char *domain;
    void *wide_domain;
    enum itt_type type;
    long index;
    uint32_t id;
    uint64_t domain_id;
    struct itt_counter *next;
};

struct itt_clock_info {
    uint64_t frequency_hz, base_ticks;
};

struct itt_clock {
    struct itt_clock_info info;
    void (*describe)(struct itt_clock_info *out, void *context);
    void *context;
    int reserved;
    uint64_t base_ns; /* When the clock stood at `base_ticks`. */
    struct itt_clock *next;
};

/* One function of a stub. Its macros call through `*pointer`. */
struct itt_slot {
    const char *name;
    void **pointer;
    void *first_call, *without_collector;
    int group;
};

#define ITT_PREFIX "__itt_"

/* The part of a stub's global block that has stayed the same in all versions. */
struct itt_stub {
    char magic[8];
    unsigned long version[3];
    long is_initialized, lock_state[2];
    uint64_t unused[8];
    struct itt_slot *slots; /* Ends with a null name. */
    void *next, *threads;
    struct itt_domain *domains;
    struct itt_string *strings;
};

/* A function that the agent serves. A list of these ends with a null name. */
struct itt_function {
    const char *name; /* Without ITT_PREFIX. */
    void *address;
};

/* clang-format off */
#define ITT_FUNCTION(name) {#name, name}
#define ITT_SHARED_FUNCTION(name) {#name, itt_##name}
/* clang-format on */

extern const struct itt_function itt_handle_functions[], itt_time_functions[], itt_task_functions[],
    itt_metadata_functions[], itt_counter_functions[], itt_thread_functions[], itt_wide_functions[];

/* Whether a stub means this function by `name`, which is without ITT_PREFIX. */
bool itt_is_named(const struct itt_function *function, const char *name);
/* A wide text as UTF-8, which lasts for ever. NULL for NULL, and where ITT has no wide text. */
const char *itt_narrowed(const void *wide_text);

/* The functions that have a wide twin. */
struct itt_domain *itt_domain_create(const char *text);
struct itt_string *itt_string_handle_create(const char *text);
struct itt_counter *itt_counter_create_typed(const char *text, const char *domain_text,
                                             enum itt_type type);
int itt_event_create(const char *text, int size_bytes);
int itt_thr_name_set(const char *text, int size_bytes);
void itt_metadata_str_add(struct itt_domain *domain, struct wire_id id, struct itt_string *key,
                          const char *text, size_t size_bytes);
void itt_metadata_str_add_with_scope(struct itt_domain *domain, int scope, struct itt_string *key,
                                     const char *text, size_t size_bytes);
int itt_notify_sync_name(const void *object, const char *type, int type_bytes, const char *name,
                         int name_bytes);

/* Serves only the making of handles, and leaves the stub to load the agent as it always does. */
void itt_bind_early(struct itt_stub *stub);
/* A function that counts its calls under that name, and returns 0 or a blank handle. NULL if there
 * are too many. */
void *itt_unserved_function(const char *name);

/* Takes over the handles that the stub has made, so that it never frees them. */
void itt_adopt_handles(struct itt_stub *stub);
uint32_t itt_identify(const char *text, _Atomic uint32_t *id);

/* A handle that the stub made has its text in one width only. */
static inline const char *itt_either(const char *text, const void *wide_text)
{
    return text ? text : itt_narrowed(wide_text);
}

static inline const char *itt_domain_text(const struct itt_domain *domain)
{
    return domain ? itt_either(domain->name, domain->wide_name) : NULL;
}

static inline const char *itt_string_text(const struct itt_string *string)
{
    return string ? itt_either(string->text, string->wide_text) : NULL;
}

/* These give 0 for a null handle. */
static inline uint32_t itt_domain_id(struct itt_domain *domain)
{
    if (!domain)
        return 0;
    uint32_t id = atomic_load_explicit(&domain->id, memory_order_relaxed);
    return id ? id : itt_identify(itt_domain_text(domain), &domain->id);
}

static inline uint32_t itt_string_id(struct itt_string *string)
{
    if (!string)
        return 0;
    uint32_t id = atomic_load_explicit(&string->id, memory_order_relaxed);
    return id ? id : itt_identify(itt_string_text(string), &string->id);
}

/* The monotonic time of a timestamp, or 0 for "now". Without a clock, it is on the agent's own. */
uint64_t itt_stated_ns(const struct itt_clock *clock, uint64_t timestamp);

/* Reads one number of that type. An unknown type is taken for ITT_TYPE_U64. */
enum wire_type itt_read_number(enum itt_type type, const void *numbers, size_t index,
                               uint64_t *bits_out);
