#include "query/waits/wait_names.h"

#include <inttypes.h>

#include "profile/frame.h"

const char *wait_reason_name(uint32_t reason)
{
#define AS_REASON_NAME(id, number, name) [number] = (name),
    static const char *const names[] = {WAIT_REASONS(AS_REASON_NAME)};
    return names[reason < COUNT_OF(names) ? reason : REASON_OTHER];
}

const char *wait_object_name(const struct profile *profile, uint32_t object, struct arena *arena)
{
    const struct wait_object_row *objects = profile_rows(profile, TABLE_WAIT_OBJECTS);
    const struct object_symbol_row *symbols = profile_rows(profile, TABLE_OBJECT_SYMBOLS);
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    if (!object || object > profile_count(profile, TABLE_WAIT_OBJECTS))
        return "";
    const struct wait_object_row *row = &objects[object];
    if (*row->name)
        return row->name;
    if (*symbols[object].name)
        return symbols[object].name;
    if (row->module)
        return arena_printf(arena, "%s+0x%" PRIx64, text_base_name(modules[row->module].path),
                            row->offset);
    return arena_printf(arena, "0x%" PRIx64, row->vaddr);
}

const char *wait_holder_state(const struct wait_row *row)
{
    if (row->reason != REASON_MUTEX || (!row->holder && !row->holder_stack))
        return "";
    return row->flags & WAIT_HOLDER_BLOCKED ? "blocked"
           : row->flags & WAIT_HOLDER_READY ? "ready"
                                            : "running";
}

const char *wait_holder_evidence(const struct wait_row *row)
{
    if (!row->holder_stack)
        return "unknown";
    return row->flags & WAIT_HOLDER_GUESSED     ? "guessed"
           : row->flags & WAIT_HOLDER_ESTIMATED ? "estimated"
                                                : "seen";
}

const char *wait_stack_name(const struct profile *profile, const struct query *query,
                            uint32_t stack, size_t limit, const char *separator,
                            struct arena *arena)
{
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    CLEANUP(vec_release) VEC(const char *) names = {0};
    for (; stack && names.count < limit; stack = stacks[stack].parent) {
        struct site site = {.address = stacks[stack].address};
        struct frame frame = frame_at(profile, site, !query->folds_inlines);
        do
            VEC_PUSH(&names, frame_function_name(profile, &frame, arena));
        while (names.count < limit && frame_step_out(profile, &frame));
    }
    CLEANUP(text_release) struct text joined = {0};
    for (size_t i = names.count; i-- > 0;)
        text_printf(&joined, "%s%s", names.items[i], i ? separator : "");
    return arena_copy_string(arena, text_string(&joined));
}
