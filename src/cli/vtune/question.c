#include "cli/vtune/question.h"

#include <string.h>

#include "base/spelling.h"
#include "cli/vtune/groupings.h"

#define STACK_COLUMN "Function Stack"

/* The values that one key may have. */
struct choice {
    const char *key, *first;
    const char *pattern; /* All of them, between bars. */
    size_t count;
};

struct choices {
    VEC(struct choice) list;
};

static const char *as_pattern(const char *value, struct arena *arena)
{
    CLEANUP(text_release) struct text pattern = {0};
    for (; *value; value++)
        text_printf(&pattern, "%s%c", strchr("\\^$.|?*+()[{", *value) ? "\\" : "", *value);
    return arena_copy_string(arena, text_string(&pattern));
}

static void add_choice(struct choices *choices, const char *key, const char *value,
                       struct arena *arena)
{
    VEC_EACH(choice, &choices->list) {
        if (strcmp(choice->key, key) == 0) {
            choice->pattern =
                arena_printf(arena, "%s|%s", choice->pattern, as_pattern(value, arena));
            choice->count++;
            return;
        }
    }
    VEC_PUSH(&choices->list, (struct choice){key, value, as_pattern(value, arena), 1});
}

static struct error *read_filter(const char *typed, struct arena *arena, struct choices *choices,
                                 struct query *query)
{
    const char *sign = typed + strcspn(typed, "!=");
    size_t length = (size_t)(sign - typed);
    while (length > 0 && typed[length - 1] == ' ')
        length--;
    const char *column = arena_copy(arena, typed, length);
    bool is_stack = spelling_distance(column, STACK_COLUMN) == 0, negates = *sign == '!';
    if (is_stack && !*sign) /* The flame graph converters say this, and it keeps everything. */
        return NULL;
    if (sign[negates] != '=' || (is_stack && negates))
        return error_new(ERROR_USAGE, "write COLUMN=VALUE or COLUMN!=VALUE, as in module=app");
    const char *value = sign + negates + 1;
    value += strspn(value, " ");
    if (is_stack)
        return query_set_option(query, "under", value);

    struct vtune_grouping grouping;
    TRY(vtune_grouping_find(column, arena, &grouping));
    value = vtune_grouping_operand(&grouping, value, arena);
    if (negates)
        return query_set_option(query, "filter",
                                arena_printf(arena, "%s!=%s", grouping.key, value));
    add_choice(choices, grouping.key, value, arena);
    return NULL;
}

/* Several values for one column keep the samples that have any of them. */
static struct error *read_filters(const struct vtune_request *request, struct query *query)
{
    CLEANUP(vec_release) struct choices choices = {0};
    VTUNE_EACH(given, request, "filter")
        TRY_CONTEXT(read_filter(given->value, request->arena, &choices, query), "-filter '%.200s'",
                    given->value);
    VEC_EACH(choice, &choices.list) {
        TRY(query_set_option(
            query, "filter",
            choice->count == 1
                ? arena_printf(request->arena, "%s==%s", choice->key, choice->first)
                : arena_printf(request->arena, "%s~^(%s)$", choice->key, choice->pattern)));
    }
    return NULL;
}

static struct error *read_range(const char *typed, struct arena *arena, struct query *query)
{
    const char *colon = strchr(typed, ':');
    if (!colon)
        return error_new(ERROR_USAGE, "write FROM:TO in seconds, as in 2.5:4");
    if (colon > typed)
        TRY(query_set_option(query, "from", arena_copy(arena, typed, (size_t)(colon - typed))));
    return colon[1] ? query_set_option(query, "to", colon + 1) : NULL;
}

struct error *question_read(const struct vtune_request *request, struct query *out)
{
    const char *stack_mode = vtune_value(request, "call-stack-mode");
    const char *inline_mode = vtune_value(request, "inline-mode");
    const char *range = vtune_value(request, "time-filter");
    unsigned choice = STACK_MODE_USER_PLUS_ONE;
    if (stack_mode) /* In the order of enum stack_mode. */
        TRY(option_parse_choice("call-stack-mode", stack_mode, "all|user-only|user-plus-one",
                                &choice));
    out->stack_mode = choice;
    choice = 0;
    if (inline_mode)
        TRY(option_parse_choice("inline-mode", inline_mode, "on|off", &choice));
    out->folds_inlines = choice;
    if (range)
        TRY_CONTEXT(read_range(range, request->arena, out), "-time-filter");
    return read_filters(request, out);
}
