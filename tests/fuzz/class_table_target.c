/* class_table_target.c: reads a table of time classes, and applies it to a few functions. */
#include "analysis/code_rules.h"
#include "fuzz.h"

static void run(struct bytes input)
{
    static const char *const modules[] = {"/usr/lib/libgomp.so.1", "C:\\game\\app.exe", ""};
    static const char *const functions[] = {"main", "my_wait", "lock::operator!", "",
                                            "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"};
    CLEANUP(code_rules_release) struct code_rules rules = {0};
    if (!fuzz_accepts(code_rules_read(&rules, fuzz_file(input))))
        return;
    CLEANUP(arena_release) struct arena arena = {0};
    struct code_state state = {0};
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        code_rules_is_user(&rules, modules[i]);
        struct module_rules own = code_rules_for_module(&rules, modules[i], &arena);
        for (size_t j = 0; j < COUNT_OF(functions); j++)
            state = code_state_enter(state, module_rules_role(own, functions[j]));
    }
}

const struct fuzz_target class_table_target = {"class_table", run, NULL};
