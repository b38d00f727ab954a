#include "query/time_classes.h"

#include <stdlib.h>

#include "base/memory.h"
#include "profile/frame.h"

enum {
    AHEAD_COUNT = 16
};

/* An address is nearly always reached in the state in which it was last reached. */
struct address_memo {
    struct code_state before, after;
    bool is_known;
};

struct function_memo {
    struct code_role role;
    bool is_known;
};

struct classifier {
    const struct profile *profile;
    struct module_rules *modules;
    struct function_memo *functions;
    struct address_memo *addresses;
    VEC(struct code_role) roles;
    struct arena arena;
};

static void classifier_release(struct classifier *classifier)
{
    vec_release(&classifier->roles);
    arena_release(&classifier->arena);
}

static struct code_role role_of(struct classifier *classifier, const struct frame *frame)
{
    const struct function_row *functions = profile_rows(classifier->profile, TABLE_FUNCTIONS);
    struct function_memo *memo = &classifier->functions[frame->function];
    if (!memo->is_known)
        memo->role =
            module_rules_role(classifier->modules[frame->module], functions[frame->function].name);
    memo->is_known = frame->function != 0;
    return memo->role;
}

static struct code_state enter(struct classifier *classifier, struct code_state state,
                               uint32_t address)
{
    struct address_memo *memo = &classifier->addresses[address];
    if (memo->is_known && memcmp(&memo->before, &state, sizeof state) == 0)
        return memo->after;
    *memo = (struct address_memo){.before = state, .is_known = true};

    struct frame frame = frame_at(classifier->profile, (struct site){.address = address}, true);
    do
        VEC_PUSH(&classifier->roles, role_of(classifier, &frame));
    while (frame_step_out(classifier->profile, &frame));
    while (classifier->roles.count > 0)
        state = code_state_enter(state, classifier->roles.items[--classifier->roles.count]);

    const struct wait_site_row *sites = profile_rows(classifier->profile, TABLE_WAIT_SITES);
    uint32_t flags = sites[address].flags;
    /* A runtime has no work of its own, so all of its pausing loop is waiting. */
    if (flags & WAIT_SITE_TIGHT_LOOP || (flags & WAIT_SITE_WIDE_LOOP && state.calls_back))
        state = code_state_wait(state);
    return memo->after = state;
}

static void classifier_start(const struct profile *profile, const struct code_rules *rules,
                             struct classifier *out)
{
    *out = (struct classifier){.profile = profile};
    size_t module_count = profile_count(profile, TABLE_MODULES);
    out->modules = ARENA_ARRAY(&out->arena, struct module_rules, module_count + 1);
    out->functions = ARENA_ARRAY(&out->arena, struct function_memo,
                                 (size_t)profile_count(profile, TABLE_FUNCTIONS) + 1);
    out->addresses = ARENA_ARRAY(&out->arena, struct address_memo,
                                 (size_t)profile_count(profile, TABLE_ADDRESSES) + 1);
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    for (size_t id = 1; id <= module_count; id++)
        out->modules[id] = code_rules_for_module(rules, modules[id].path, &out->arena);
}

/* Whether every stack is effective, as no address takes it out of the state that it starts in. */
static bool is_all_plain(struct classifier *classifier)
{
    const struct code_state plain = {0};
    for (uint32_t id = profile_count(classifier->profile, TABLE_ADDRESSES); id > 0; id--) {
        struct code_state state = enter(classifier, plain, id);
        if (memcmp(&state, &plain, sizeof state) != 0)
            return false;
    }
    return true;
}

struct stack_classes {
    bool has_wasteful_calls;
    uint8_t by_stack[];
};

static struct stack_classes *classify_stacks(const struct profile *profile,
                                             const struct code_rules *rules)
{
    size_t count = profile_count(profile, TABLE_STACKS);
    struct stack_classes *classes = memory_alloc(sizeof *classes + count + 1, 1);
    CLEANUP(classifier_release) struct classifier classifier = {0};
    classifier_start(profile, rules, &classifier);
    if (is_all_plain(&classifier))
        return classes;

    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    const struct wait_site_row *sites = profile_rows(profile, TABLE_WAIT_SITES);
    CLEANUP(memory_cleanup)
    struct code_state *states = memory_alloc_touched(count + 1, sizeof *states);
    for (size_t id = 1; id <= count; id++) {
        __builtin_prefetch(&states[stacks[MIN(id + AHEAD_COUNT, count)].parent]);
        states[id] = enter(&classifier, states[stacks[id].parent], stacks[id].address);
        bool ends_call = sites[stacks[id].address].flags & WAIT_SITE_SYSTEM_CALL;
        classes->by_stack[id] =
            (uint8_t)(states[id].time_class | (ends_call ? TIME_CLASSES_ENDS_CALL : 0) |
                      (states[id].is_in_mpi ? TIME_CLASSES_IN_MPI : 0));
        classes->has_wasteful_calls |= ends_call && states[id].time_class != TIME_EFFECTIVE;
    }
    return classes;
}

static void *classify_by_built_in_rules(const struct profile *profile)
{
    return classify_stacks(profile, &(struct code_rules){0});
}

void time_classes_start(const struct profile *profile, const struct code_rules *rules,
                        struct time_classes *out)
{
    *out = (struct time_classes){.profile = profile_as_recorded(profile)};
    out->own = rules->list.count ? classify_stacks(out->profile, rules) : NULL;
    const struct stack_classes *classes =
        out->own ? out->own : profile_derived(profile, classify_by_built_in_rules, free);
    out->stacks = classes->by_stack;
    if (classes->has_wasteful_calls)
        out->latest_calls = memory_alloc((size_t)profile_count(profile, TABLE_THREADS) + 1,
                                         sizeof *out->latest_calls);
}

void time_classes_release(struct time_classes *classes)
{
    free(classes->own);
    free(classes->latest_calls);
}

enum time_class time_classes_follow(struct time_classes *classes, const struct sample_row *row)
{
    struct system_call *call = &classes->latest_calls[row->thread];
    if (classes->stacks[row->stack] & TIME_CLASSES_ENDS_CALL)
        *call = (struct system_call){row->time_ns, row->stack};
    if (!(row->flags & SAMPLE_TIME_ONLY))
        return TIME_EFFECTIVE;
    return time_classes_of_stack(
        classes, sample_system_call(call, row, profile_rows(classes->profile, TABLE_STACKS),
                                    profile_rows(classes->profile, TABLE_ADDRESSES)));
}
