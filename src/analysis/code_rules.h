/* code_rules.h: the table that says which code waits, which schedules, and which is the user's.
 * docs/time-classes.md describes the rules and their text form.
 * A zeroed set holds the built-in rules. Threads: any number may read a set. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

enum time_class {
    TIME_EFFECTIVE,
    TIME_SPIN,
    TIME_OVERHEAD,
    TIME_CLASS_COUNT
};

static inline const char *time_class_name(enum time_class time_class)
{
    static const char *const names[] = {
        [TIME_EFFECTIVE] = "effective", [TIME_SPIN] = "spin", [TIME_OVERHEAD] = "overhead"};
    return names[time_class];
}

/* X(ID, the word that starts its line) */
#define CODE_RULE_KINDS(X)    \
    X(EFFECTIVE, "effective") \
    X(SPIN, "spin")           \
    X(OVERHEAD, "overhead")   \
    X(RUNTIME, "runtime")     \
    X(SWITCH, "switch")       \
    X(MPI, "mpi")             \
    X(HELPER, "helper")       \
    X(USER, "user")           \
    X(SYSTEM, "system")

#define AS_RULE_KIND(id, word) RULE_##id,
enum code_rule_kind {
    CODE_RULE_KINDS(AS_RULE_KIND) RULE_NONE
};

/* In a pattern, `*` stands for any text. */
struct code_rule {
    enum code_rule_kind kind;
    const char *module;   /* With a slash it tests the whole path, and else the file's name. */
    const char *function; /* NULL for RULE_USER and RULE_SYSTEM. */
};

/* The user's own rules. A later one beats an earlier one, and all beat the built-in ones. */
struct code_rules {
    VEC(struct code_rule) list;
    struct arena arena;
};

/* Copies `pattern`: [MODULE!]FUNCTION or, for RULE_USER and RULE_SYSTEM, a module or a folder. */
struct error *code_rules_add(struct code_rules *rules, enum code_rule_kind kind,
                             const char *pattern);
/* Adds the rules of a text file. Fails with ERROR_USAGE and the number of a wrong line. */
struct error *code_rules_read(struct code_rules *rules, const char *path);
void code_rules_release(struct code_rules *rules);

bool code_rules_is_user(const struct code_rules *rules, const char *module_path);

/* What the rules say of one function. */
struct code_role {
    uint8_t kind;    /* enum code_rule_kind: the first that matches. */
    bool calls_back; /* It belongs to a runtime, whatever its own kind. */
    bool is_mpi;     /* Likewise. */
};

/* The rules that can match in one module. They live in the arena. */
struct module_rules {
    const struct code_rule **items;
    size_t count;
};

struct module_rules code_rules_for_module(const struct code_rules *rules, const char *module_path,
                                          struct arena *arena);
struct code_role module_rules_role(struct module_rules rules, const char *function);

/* The class of a stack so far, from its root. A zeroed one is that of the empty stack. */
struct code_state {
    uint8_t time_class; /* enum time_class */
    bool calls_back;    /* Code without a rule is effective again. */
    bool is_switching;  /* Nothing is spin. */
    bool is_declared;   /* A rule gave the class, so a `pause` loop does not change it. */
    bool is_in_mpi;     /* The class is that of the call into MPI. */
};

struct code_state code_state_enter(struct code_state caller, struct code_role callee);
/* The innermost function so far is in a loop that waits. */
struct code_state code_state_wait(struct code_state state);
