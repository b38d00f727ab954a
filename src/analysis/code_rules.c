/* code_rules.c: matches rules against code, and carries a class down a stack. */
#include "analysis/code_rules.h"

#include <ctype.h>
#include <string.h>

#include "analysis/built_in_rules.h"
#include "base/text.h"

static int as_is(int character)
{
    return character;
}

/* A result from Windows may be read anywhere, and there neither case nor kind of slash counts. */
static int as_in_windows(int character)
{
    return character == '\\' ? '/' : tolower(character);
}

static bool matches(const char *pattern, const char *text, int (*fold)(int))
{
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (fold((unsigned char)*pattern) == fold((unsigned char)*text)) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

static bool matches_module(const struct code_rule *rule, const char *path)
{
    return matches(rule->module, strpbrk(rule->module, "/\\") ? path : text_base_name(path),
                   path[0] && path[1] == ':' ? as_in_windows : as_is);
}

/* The rules in the order in which they are tried, and then one of RULE_NONE. */
static const struct code_rule *rule_at(const struct code_rules *rules, size_t index)
{
    size_t count = rules->list.count;
    return index < count ? &rules->list.items[count - 1 - index] : &built_in_rules[index - count];
}

bool code_rules_is_user(const struct code_rules *rules, const char *module_path)
{
    const struct code_rule *rule = NULL;
    for (size_t i = 0; (rule = rule_at(rules, i))->kind != RULE_NONE; i++) {
        if (!rule->function && matches_module(rule, module_path))
            return rule->kind == RULE_USER;
    }
    return true;
}

struct module_rules code_rules_for_module(const struct code_rules *rules, const char *module_path,
                                          struct arena *arena)
{
    CLEANUP(vec_release) VEC(const struct code_rule *) found = {0};
    const struct code_rule *rule = NULL;
    for (size_t i = 0; (rule = rule_at(rules, i))->kind != RULE_NONE; i++) {
        if (rule->function && matches_module(rule, module_path))
            VEC_PUSH(&found, rule);
    }
    return (struct module_rules){arena_copy(arena, found.items, found.count * sizeof *found.items),
                                 found.count};
}

struct code_role module_rules_role(struct module_rules rules, const char *function)
{
    struct code_role role = {.kind = RULE_NONE};
    for (size_t i = 0; i < rules.count; i++) {
        const struct code_rule *rule = rules.items[i];
        /* Nearly every pair differs at once, and this runs for each function of a result. */
        if ((*rule->function != *function && *rule->function != '*') ||
            !matches(rule->function, function, as_is))
            continue;
        if (role.kind == RULE_NONE)
            role.kind = rule->kind;
        role.calls_back |= rule->kind == RULE_RUNTIME || rule->kind == RULE_SWITCH;
        role.is_mpi |= rule->kind == RULE_MPI;
    }
    return role;
}

static enum time_class spin_in(struct code_state state)
{
    return state.is_switching ? TIME_OVERHEAD : TIME_SPIN;
}

struct code_state code_state_enter(struct code_state caller, struct code_role callee)
{
    if (caller.is_in_mpi && callee.kind != RULE_EFFECTIVE)
        return caller;
    if (callee.is_mpi && callee.kind != RULE_EFFECTIVE)
        return (struct code_state){.time_class =
                                       callee.kind == RULE_OVERHEAD ? TIME_OVERHEAD : TIME_SPIN,
                                   .is_declared = true,
                                   .is_in_mpi = true};
    if (callee.kind == RULE_HELPER || (callee.kind == RULE_NONE && !caller.calls_back))
        return caller;
    if (callee.kind == RULE_NONE || callee.kind == RULE_EFFECTIVE)
        return (struct code_state){.is_declared = callee.kind == RULE_EFFECTIVE};
    struct code_state state = {
        .time_class = TIME_OVERHEAD,
        .calls_back = callee.calls_back,
        .is_switching = caller.is_switching || callee.kind == RULE_SWITCH,
        .is_declared = callee.kind != RULE_RUNTIME,
    };
    if (callee.kind == RULE_SPIN || (callee.kind == RULE_RUNTIME && caller.time_class == TIME_SPIN))
        state.time_class = spin_in(state);
    return state;
}

struct code_state code_state_wait(struct code_state state)
{
    if (!state.is_declared) {
        state.time_class = TIME_SPIN;
        state.calls_back = true;
    }
    return state;
}
