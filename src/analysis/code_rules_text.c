/* code_rules_text.c: reads the user's rules. */
#include <string.h>

#include "analysis/code_rules.h"
#include "base/units.h"
#include "base/user_text.h"

#define AS_WORD(id, word) word,
#define AS_LISTED_WORD(id, word) " " word
static const char *const kind_words[] = {CODE_RULE_KINDS(AS_WORD)};
static const char blanks[] = USER_TEXT_BLANKS;
static const size_t file_limit_bytes = MIB;

/* The `!` that ends a module's name, and is no part of "operator!". */
static char *find_module_end(char *pattern)
{
    char *mark = strchr(pattern, '!'), *name = strstr(pattern, "operator!");
    return name && name + strlen("operator") == mark ? NULL : mark;
}

/* A path may name a module, or a folder of them. */
static void add_module_rule(struct code_rules *rules, enum code_rule_kind kind, const char *pattern)
{
    VEC_PUSH(&rules->list, (struct code_rule){kind, pattern, NULL});
    if (strpbrk(pattern, "/\\")) {
        const char *rest = *text_base_name(pattern) ? "/*" : "*";
        VEC_PUSH(&rules->list, (struct code_rule){
                                   kind, arena_printf(&rules->arena, "%s%s", pattern, rest), NULL});
    }
}

struct error *code_rules_add(struct code_rules *rules, enum code_rule_kind kind,
                             const char *pattern)
{
    char *copy = arena_copy_string(&rules->arena, pattern);
    if (kind == RULE_USER || kind == RULE_SYSTEM) {
        if (!*copy)
            return error_new(ERROR_USAGE, "name a module or a folder, such as 'libmine*'");
        add_module_rule(rules, kind, copy);
        return NULL;
    }
    struct code_rule rule = {kind, "*", copy};
    char *module_end = find_module_end(copy);
    if (module_end) {
        *module_end = '\0';
        rule = (struct code_rule){kind, copy, module_end + 1};
    }
    if (!*rule.module || !*rule.function)
        return error_new(ERROR_USAGE,
                         "write FUNCTION or MODULE!FUNCTION after '%s'; * stands for "
                         "any text",
                         kind_words[kind]);
    VEC_PUSH(&rules->list, rule);
    return NULL;
}

static struct error *add_line(struct code_rules *rules, char *line)
{
    size_t length = strcspn(line, "#");
    /* Elsewhere a # is part of a name, as in {lambda()#1}. */
    while (line[length] && length > 0 && !strchr(blanks, line[length - 1]))
        length += 1 + strcspn(line + length + 1, "#");
    line[length] = '\0';
    line = user_text_trim(line);
    if (!*line)
        return NULL;

    size_t word_length = strcspn(line, blanks);
    const char *pattern = line + word_length + strspn(line + word_length, blanks);
    line[word_length] = '\0';
    for (enum code_rule_kind kind = 0; kind < RULE_NONE; kind++) {
        if (strcmp(line, kind_words[kind]) == 0)
            return code_rules_add(rules, kind, pattern);
    }
    return error_new(ERROR_USAGE, "'%.60s' is no kind of rule; start the line with one of:%s", line,
                     CODE_RULE_KINDS(AS_LISTED_WORD));
}

struct error *code_rules_read(struct code_rules *rules, const char *path)
{
    CLEANUP(text_release) struct text file = {0};
    TRY(user_text_read(path, file_limit_bytes, &file));
    char *rest = file.data, *line = NULL;
    for (size_t number = 1; (line = user_text_next_line(&rest)); number++)
        TRY_CONTEXT(add_line(rules, line), "%s, line %zu", path, number);
    return NULL;
}

void code_rules_release(struct code_rules *rules)
{
    vec_release(&rules->list);
    arena_release(&rules->arena);
}
