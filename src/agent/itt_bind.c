/* itt_bind.c: fills the function table of each copy of Intel's stub in the process. */
#include <string.h>

#include "agent/itt.h"
#include "agent/os.h"
#include "base/cleanup.h"

static const struct itt_function *const served[] = {
    itt_handle_functions,  itt_time_functions,   itt_task_functions, itt_metadata_functions,
    itt_counter_functions, itt_thread_functions, itt_wide_functions,
};

static void *find_in(const struct itt_function *functions, const char *name)
{
    if (strncmp(name, ITT_PREFIX, strlen(ITT_PREFIX)) != 0)
        return NULL;
    while (functions->name && !itt_is_named(functions, name + strlen(ITT_PREFIX)))
        functions++;
    return functions->address;
}

static void *find_function(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(served); i++) {
        void *address = find_in(served[i], name);
        if (address)
            return address;
    }
    return itt_unserved_function(name);
}

void itt_bind_early(struct itt_stub *stub)
{
    itt_adopt_handles(stub);
    for (const struct itt_slot *slot = stub->slots; slot->name; slot++) {
        void *address = find_in(itt_handle_functions, slot->name);
        if (address)
            *slot->pointer = address;
    }
}

/* The stub calls this under its own lock. Its other threads may call a function as soon as it is
 * set. */
AGENT_EXPORT void __itt_api_init(struct itt_stub *stub, int groups)
{
    (void)groups;
    itt_adopt_handles(stub);
    for (const struct itt_slot *slot = stub->slots; slot->name; slot++) {
        void *address = find_function(slot->name);
        __atomic_store_n(slot->pointer, address ? address : slot->without_collector,
                         __ATOMIC_RELEASE);
    }
}
