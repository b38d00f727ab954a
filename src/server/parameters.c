#include "server/parameters.h"

#include <civetweb.h>
#include <ctype.h>

enum {
    PARAMETER_LIMIT = 1000
};

/* NULL if the text would hold a NUL. */
static const char *decode(const char *encoded, size_t length, struct arena *arena)
{
    char *text = arena_alloc(arena, length + 1, 1);
    int size_bytes = mg_url_decode(encoded, (int)length, text, (int)length + 1, true);
    return size_bytes == (int)strlen(text) ? text : NULL;
}

static struct error *add_pair(struct parameters *parameters, const char *pair, size_t length)
{
    size_t name_length = strcspn(pair, "=&"), value_start = MIN(name_length + 1, length);
    struct parameter parameter = {
        decode(pair, name_length, &parameters->arena),
        decode(pair + value_start, length - value_start, &parameters->arena),
    };
    if (!parameter.name || !parameter.value)
        return error_new(ERROR_USAGE, "a parameter holds %%00, which no text can");
    VEC_PUSH(&parameters->list, parameter);
    return NULL;
}

struct error *parameters_parse(const char *encoded, struct parameters *out)
{
    *out = (struct parameters){0};
    struct error *first = NULL;
    for (const char *at = encoded ? encoded : ""; *(at += strspn(at, "&"));) {
        size_t length = strcspn(at, "&");
        error_keep_first(&first, add_pair(out, at, length));
        at += length;
    }
    if (!first && out->list.count > PARAMETER_LIMIT)
        return error_new(ERROR_USAGE, "a request may have at most %d parameters", PARAMETER_LIMIT);
    return first;
}

void parameters_copy(const struct parameters *parameters, struct parameters *out)
{
    *out = (struct parameters){.setup = parameters->setup};
    VEC_EACH(parameter, &parameters->list)
        VEC_PUSH(&out->list, (struct parameter){arena_copy_string(&out->arena, parameter->name),
                                                arena_copy_string(&out->arena, parameter->value)});
}

bool parameters_are_equal(const struct parameters *a, const struct parameters *b)
{
    if (a->list.count != b->list.count || a->setup.rules != b->setup.rules)
        return false;
    for (size_t i = 0; i < a->list.count; i++) {
        if (strcmp(a->list.items[i].name, b->list.items[i].name) != 0 ||
            strcmp(a->list.items[i].value, b->list.items[i].value) != 0)
            return false;
    }
    return true;
}

void parameters_release(struct parameters *parameters)
{
    vec_release(&parameters->list);
    arena_release(&parameters->arena);
}

const char *parameters_take(struct parameters *parameters, const char *name)
{
    const char *value = NULL;
    size_t kept_count = 0;
    VEC_EACH(parameter, &parameters->list) {
        if (strcmp(parameter->name, name) == 0)
            value = parameter->value;
        else
            parameters->list.items[kept_count++] = *parameter;
    }
    parameters->list.count = kept_count;
    return value;
}

struct error *parameters_take_count(struct parameters *parameters, const char *name, uint64_t least,
                                    uint64_t most, uint64_t *out)
{
    const char *value = parameters_take(parameters, name);
    return value ? option_parse_count(name, value, least, most, out) : NULL;
}

struct error *parameters_take_choice(struct parameters *parameters, const char *name,
                                     const char *choices, unsigned *out)
{
    const char *value = parameters_take(parameters, name);
    return value ? option_parse_choice(name, value, choices, out) : NULL;
}

struct error *parameters_take_option(struct parameters *parameters, const char *name,
                                     struct query *query)
{
    const char *value = parameters_take(parameters, name);
    return value ? query_set_option(query, name, value) : NULL;
}

static struct error *fail_as_unknown(const struct parameter *parameter)
{
    return error_new(ERROR_USAGE, "this request takes no parameter '%.80s'; docs/api.md lists them",
                     parameter->name);
}

bool parameters_allow_option(const struct option_spec *option)
{
    return !option->value_name ||
           (!strstr(option->value_name, "FILE") && !strstr(option->value_name, "DIR"));
}

static struct error *set_option(struct query *query, const struct parameter *parameter)
{
    const struct option_spec *option = query_options;
    while (option->name && strcmp(option->name, parameter->name) != 0)
        option++;
    if (!option->name)
        return fail_as_unknown(parameter);
    if (!parameters_allow_option(option))
        return error_new(ERROR_USAGE,
                         "'%s' names a file, and the server reads none but the results; use "
                         "'hotspur view --%s'",
                         option->name, option->name);
    return query_set_option(query, option->name, parameter->value);
}

struct error *parameters_to_query(const struct parameters *parameters, struct query *query)
{
    for (size_t i = 0; parameters->setup.rules && i < parameters->setup.rules->list.count; i++)
        VEC_PUSH(&query->rules.list, parameters->setup.rules->list.items[i]);
    VEC_EACH(parameter, &parameters->list)
        TRY(set_option(query, parameter));
    return NULL;
}

struct error *parameters_expect_none(const struct parameters *parameters)
{
    return parameters->list.count > 0 ? fail_as_unknown(parameters->list.items) : NULL;
}

/* Such as NAME, 'typed' or domain=NAME. */
static bool starts_with_value(const char *text)
{
    return isupper((unsigned char)*text) || *text == '\'' || text[strcspn(text, " =")] == '=';
}

void parameters_respell(const char *message, struct text *out)
{
    bool is_quoted = false;
    for (const char *at = message; *at; at++) {
        bool starts_word = at == message || at[-1] == ' ';
        if (*at == '\'')
            is_quoted = is_quoted ? isalnum((unsigned char)at[1]) : starts_word;
        if (is_quoted || !starts_word || !text_starts_with(at, "--")) {
            text_append_char(out, *at);
            continue;
        }
        const char *name = at + strlen("--");
        size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz-");
        bool has_value = name[length] == ' ' && starts_with_value(name + length + 1);
        text_printf(out, "%.*s%s", (int)length, name, has_value ? "=" : "");
        at = name + length + has_value - 1;
    }
}
