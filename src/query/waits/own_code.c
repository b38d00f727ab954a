#include "query/waits/own_code.h"

#include "base/memory.h"

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !text_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static bool is_library(const struct profile *profile, const struct location_row *location)
{
    static const char *const folders[] = {"/usr/include/", "/usr/lib/", "/rustc/", "/rust/deps/",
                                          NULL};
    static const char *const namespaces[] = {
        "std::",       "<std::",     "core::",      "<core::",      "alloc::", "<alloc::",
        "__gnu_cxx::", "__gthread_", "hashbrown::", "<hashbrown::", NULL};
    /* A static C library has no debug info to tell it by. */
    static const char *const c_names[] = {
        "_",     "pthread_",        "sem_", "futex_", "do_futex_", "syscall", "nanosleep", "usleep",
        "sleep", "clock_nanosleep", "read", "write",  "poll",      "select",  "epoll_",    "wait",
        NULL};
    const struct function_row *function =
        (const struct function_row *)profile_rows(profile, TABLE_FUNCTIONS) + location->function;
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    if (starts_with_any(function->name, namespaces) ||
        starts_with_any(files[location->file].path, folders))
        return true;
    for (const char *const *name = c_names; !location->file && *name; name++) {
        if (text_ends_with(*name, "_") ? text_starts_with(function->name, *name)
                                       : strcmp(function->name, *name) == 0)
            return true;
    }
    return false;
}

/* Moves each symbol out of the library code that was inlined there. Says by address whether that
 * leaves the user's code. The caller frees it. */
static bool *find_own_addresses(const struct profile *profile, const struct query *query,
                                struct symbol_row *symbols)
{
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    size_t module_count = profile_count(profile, TABLE_MODULES);
    CLEANUP(memory_cleanup) bool *is_user = memory_alloc(module_count + 1, sizeof(bool));
    for (size_t id = 1; id <= module_count; id++)
        is_user[id] = code_rules_is_user(&query->rules, modules[id].path);

    const struct address_row *addresses = profile_rows(profile, TABLE_ADDRESSES);
    const struct location_row *locations = profile_rows(profile, TABLE_LOCATIONS);
    size_t count = profile_count(profile, TABLE_ADDRESSES);
    bool *is_own = memory_alloc(count + 1, sizeof(bool));
    for (size_t id = 1; id <= count; id++) {
        uint32_t *location = &symbols[id].location;
        bool may_be_own = is_user[addresses[id].module];
        while (locations[*location].caller &&
               (!may_be_own || is_library(profile, &locations[*location])))
            *location = locations[*location].caller;
        is_own[id] = may_be_own && !is_library(profile, &locations[*location]);
    }
    return is_own;
}

/* By module: the libraries through which everyone waits. The caller frees it. */
static bool *find_runtimes(const struct profile *profile)
{
    static const char *const names[] = {"libc.", "libc-", "libpthread", "libstdc++", "libc++",
                                        "ld-",   "ntdll", "kernel",     "KERNEL",    NULL};
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    size_t count = profile_count(profile, TABLE_MODULES);
    bool *is_runtime = memory_alloc(count + 1, sizeof(bool));
    for (size_t id = 1; id <= count; id++)
        is_runtime[id] = starts_with_any(text_base_name(modules[id].path), names);
    return is_runtime;
}

const struct profile *own_code_apply(const struct profile *profile, const struct query *query,
                                     struct arena *arena)
{
    if (query->stack_mode != STACK_MODE_ALL)
        return profile;
    struct symbol_row *symbols = profile_copy_rows(profile, TABLE_SYMBOLS, arena);
    CLEANUP(memory_cleanup) bool *is_own = find_own_addresses(profile, query, symbols);

    const struct address_row *addresses = profile_rows(profile, TABLE_ADDRESSES);
    const struct stack_row *whole = profile_rows(profile, TABLE_STACKS);
    struct stack_row *shown = profile_copy_rows(profile, TABLE_STACKS, arena);
    size_t count = profile_count(profile, TABLE_STACKS);
    CLEANUP(memory_cleanup) bool *is_runtime = find_runtimes(profile);
    struct nearest {
        uint32_t own, outside_runtime;
    };
    CLEANUP(memory_cleanup) struct nearest *nearest = memory_alloc(count + 1, sizeof *nearest);
    for (uint32_t id = 1; id <= count; id++) {
        uint32_t address = whole[id].address, module = addresses[address].module;
        struct nearest caller = nearest[whole[id].parent];
        nearest[id] = (struct nearest){is_own[address] ? id : caller.own,
                                       module && !is_runtime[module] ? id : caller.outside_runtime};
        uint32_t end = nearest[id].own ? nearest[id].own : nearest[id].outside_runtime;
        shown[id].address = whole[end ? end : id].address;
        shown[id].parent = nearest[whole[end ? end : id].parent].own;
    }
    const void *tables[TABLE_COUNT] = {[TABLE_STACKS] = shown, [TABLE_SYMBOLS] = symbols};
    return profile_with_rows(profile, tables, arena);
}
