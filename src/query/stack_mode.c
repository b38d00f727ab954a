#include "query/stack_mode.h"

#include "base/memory.h"
#include "profile/frame.h"

enum origin {
    ORIGIN_NONE, /* Such as [kernel] and [broken stack], which always stay. */
    ORIGIN_USER,
    ORIGIN_SYSTEM,
};

/* By address. The caller frees it. */
static uint8_t *find_origins(const struct profile *profile, const struct query *query)
{
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    size_t module_count = profile_count(profile, TABLE_MODULES);
    CLEANUP(memory_cleanup) uint8_t *by_module = memory_alloc(module_count + 1, 1);
    for (size_t id = 1; id <= module_count; id++) {
        bool is_shown = query->stack_mode == STACK_MODE_JIT
                            ? modules[id].kind == MODULE_ANONYMOUS
                            : code_rules_is_user(&query->rules, modules[id].path);
        by_module[id] = is_shown ? ORIGIN_USER : ORIGIN_SYSTEM;
    }

    const struct address_row *addresses = profile_rows(profile, TABLE_ADDRESSES);
    size_t count = profile_count(profile, TABLE_ADDRESSES);
    uint8_t *origins = memory_alloc(count + 1, 1);
    for (size_t id = 1; id <= count; id++)
        origins[id] = by_module[addresses[id].module];
    return origins;
}

/* A stack that ends in a hidden frame becomes a copy of its nearest caller that is shown. One with
 * no such code ends in address 0. */
static struct stack_row *hide_frames(const struct profile *profile, const uint8_t *origins,
                                     enum stack_mode mode, struct arena *arena)
{
    const struct stack_row *whole = profile_rows(profile, TABLE_STACKS);
    struct stack_row *shown = profile_copy_rows(profile, TABLE_STACKS, arena);
    size_t count = profile_count(profile, TABLE_STACKS);
    CLEANUP(memory_cleanup) uint32_t *nearest = memory_alloc(count + 1, sizeof *nearest);
    for (uint32_t id = 1; id <= count; id++) {
        uint32_t caller = nearest[whole[id].parent];
        bool is_called_by_user = origins[whole[whole[id].parent].address] == ORIGIN_USER;
        bool stays = origins[whole[id].address] != ORIGIN_SYSTEM ||
                     (mode == STACK_MODE_USER_PLUS_ONE && is_called_by_user);
        nearest[id] = stays ? id : caller;
        if (stays)
            shown[id].parent = caller;
        else if (origins[whole[caller].address] != ORIGIN_NONE)
            shown[id] = shown[caller];
        else
            shown[id] = (struct stack_row){.parent = caller};
    }
    return shown;
}

/* The one system frame is the function that was called, and not what was inlined into it. */
static struct symbol_row *hide_inlines(const struct profile *profile, const uint8_t *origins,
                                       struct arena *arena)
{
    struct symbol_row *symbols = profile_copy_rows(profile, TABLE_SYMBOLS, arena);
    for (size_t id = profile_count(profile, TABLE_ADDRESSES); id > 0; id--) {
        if (origins[id] != ORIGIN_SYSTEM)
            continue;
        symbols[id].skid = 0;
        symbols[id].location = frame_outermost_location(profile, symbols[id].location);
    }
    return symbols;
}

const struct profile *stack_mode_apply(const struct profile *profile, const struct query *query,
                                       struct arena *arena)
{
    profile = profile_as_recorded(profile);
    if (query->stack_mode == STACK_MODE_ALL)
        return profile;
    CLEANUP(memory_cleanup) uint8_t *origins = find_origins(profile, query);
    struct address_row *addresses = profile_copy_rows(profile, TABLE_ADDRESSES, arena);
    addresses[0].kind = ADDRESS_SYSTEM_CODE;
    const void *tables[TABLE_COUNT] = {
        [TABLE_ADDRESSES] = addresses,
        [TABLE_STACKS] = hide_frames(profile, origins, query->stack_mode, arena),
        [TABLE_SYMBOLS] = hide_inlines(profile, origins, arena),
    };
    return profile_with_rows(profile, tables, arena);
}
