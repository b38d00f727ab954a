/* query_options.c: the options of a query, and what each sets. */
#include <stdlib.h>

#include "query/query.h"

/* X(setter's name, name, name of the value, help) */
#define ROW_OPTIONS(X)                                                                           \
    X(group_by, "group-by", "KEY[,KEY]", "Make one row for each value of these keys")            \
    X(sort, "sort", "COLUMN", "Order by this column; add :asc or :desc to choose the direction") \
    X(limit, "limit", "N|all", "Show the first N rows, or every row")                            \
    X(min_percent, "min-percent", "P",                                                           \
      "Leave out rows under P% of the time (default: up to 0.5 in text, 0 in CSV and JSON)")     \
    X(syntax, "syntax", "intel|att", "How the asm view writes instructions (default: intel)")

#define SELECTION_OPTIONS(X)                                                                      \
    X(filter, "filter", "KEY=VALUE",                                                              \
      "Keep the samples that match; also !=, ~REGEX, !~REGEX, <, >, <= and >=. Repeat it to ask " \
      "for more at once")                                                                         \
    X(under, "under", "FUNCTION", "Keep the samples with that function anywhere in the stack")    \
    X(from, "from", "S", "Leave out the first S seconds of the run")                              \
    X(to, "to", "S", "Leave out all after the first S seconds")                                   \
    X(function, "function", "NAME",                                                               \
      "The function to show: all overloads of NAME, or one as 'NAME(int)'")                       \
    X(event, "event", "NAME", "Rank rows by the count of this event, and not by CPU time")        \
    X(time, "time", "cpu|wait|wall",                                                              \
      "Show CPU time (default), blocked time, or all of each thread's time. The last two need "   \
      "'record --analysis threading'")                                                            \
    X(inline, "inline", "on|off",                                                                 \
      "Show inlined functions as frames (default), or fold them into their hosts")                \
    X(stack_mode, "stack-mode", "all|user|user+1|jit",                                            \
      "Show every frame (default), user code, that and the system functions it calls, or "        \
      "only JIT code, such as JavaScript's and Python's functions")                               \
    X(user_code, "user-code", "MODULE",                                                           \
      "Count this module or folder as user code; * stands for any text")                          \
    X(system_code, "system-code", "MODULE", "Count it as system code")                            \
    X(classes, "classes", "FILE",                                                                 \
      "Read more rules for spin and overhead time, in lines such as 'spin my_wait*'")             \
    X(attribution, "attribution", "corrected|raw",                                                \
      "Charge a sample to the instruction that had just run (default), or to the one that the "   \
      "timer interrupted")

#define QUERY_OPTIONS(X) ROW_OPTIONS(X) SELECTION_OPTIONS(X)

static struct error *set_group_by(struct query *query, const char *value)
{
    query->group_by = value;
    return NULL;
}

static struct error *set_filter(struct query *query, const char *value)
{
    VEC_PUSH(&query->filters, value);
    return NULL;
}

static struct error *set_under(struct query *query, const char *value)
{
    VEC_PUSH(&query->under, value);
    return NULL;
}

static struct error *set_from(struct query *query, const char *value)
{
    return option_parse_seconds("from", value, &query->from_ns);
}

static struct error *set_to(struct query *query, const char *value)
{
    query->has_to = true;
    return option_parse_seconds("to", value, &query->to_ns);
}

static struct error *set_function(struct query *query, const char *value)
{
    query->function = value;
    return NULL;
}

static struct error *set_sort(struct query *query, const char *value)
{
    query->sort = value;
    return NULL;
}

static struct error *set_event(struct query *query, const char *value)
{
    query->event = value;
    return NULL;
}

static struct error *set_limit(struct query *query, const char *value)
{
    query->has_limit = true;
    query->limit = UINT64_MAX;
    if (strcmp(value, "all") == 0)
        return NULL;
    return option_parse_count("limit", value, 0, UINT32_MAX, &query->limit);
}

static struct error *set_min_percent(struct query *query, const char *value)
{
    char *end = NULL;
    query->min_percent = strtod(value, &end);
    query->has_min_percent = true;
    if (end == value || *end || !(query->min_percent >= 0 && query->min_percent <= 100))
        return error_new(ERROR_USAGE, "--min-percent takes a number from 0 to 100, not '%s'",
                         value);
    return NULL;
}

static struct error *set_time(struct query *query, const char *value)
{
    unsigned choice = 0;
    TRY(option_parse_choice("time", value, "cpu|wait|wall", &choice));
    query->time = choice;
    return NULL;
}

static struct error *set_inline(struct query *query, const char *value)
{
    unsigned choice = 0;
    TRY(option_parse_choice("inline", value, "on|off", &choice));
    query->folds_inlines = choice == 1;
    return NULL;
}

static struct error *set_attribution(struct query *query, const char *value)
{
    unsigned choice = 0;
    TRY(option_parse_choice("attribution", value, "corrected|raw", &choice));
    query->is_raw = choice == 1;
    return NULL;
}

static struct error *set_stack_mode(struct query *query, const char *value)
{
    unsigned choice = 0;
    TRY(option_parse_choice("stack-mode", value, "all|user|user+1|jit", &choice));
    query->stack_mode = choice;
    return NULL;
}

static struct error *set_user_code(struct query *query, const char *value)
{
    TRY_CONTEXT(code_rules_add(&query->rules, RULE_USER, value), "--user-code");
    return NULL;
}

static struct error *set_system_code(struct query *query, const char *value)
{
    TRY_CONTEXT(code_rules_add(&query->rules, RULE_SYSTEM, value), "--system-code");
    return NULL;
}

static struct error *set_classes(struct query *query, const char *value)
{
    TRY_CONTEXT(code_rules_read(&query->rules, value), "--classes");
    return NULL;
}

static struct error *set_syntax(struct query *query, const char *value)
{
    unsigned choice = 0;
    TRY(option_parse_choice("syntax", value, "intel|att", &choice));
    query->is_att_syntax = choice == 1;
    return NULL;
}

#define AS_SPEC(setter, name, value_name, help) {name, 0, value_name, help},
const struct option_spec query_options[] = {QUERY_OPTIONS(AS_SPEC){0}};
const struct option_spec query_selection_options[] = {SELECTION_OPTIONS(AS_SPEC){0}};

#define AS_SETTER(setter, name, value_name, help) set_##setter,
static struct error *(*const setters[])(struct query *, const char *) = {QUERY_OPTIONS(AS_SETTER)};

struct error *query_set_option(struct query *query, const char *name, const char *value)
{
    for (size_t i = 0; i < COUNT_OF(setters); i++) {
        if (strcmp(query_options[i].name, name) == 0)
            return setters[i](query, value);
    }
    return error_new(ERROR_USAGE, "unknown option '%s'; 'hotspur report --help' lists them", name);
}

void query_release(struct query *query)
{
    vec_release(&query->filters);
    vec_release(&query->under);
    code_rules_release(&query->rules);
}
