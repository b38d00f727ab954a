#include "cli/vtune/request.h"

#include <string.h>

#include "base/text.h"
#include "cli/vtune/options.h"
#include "render/display.h"

static struct error *take_action(struct vtune_request *request, const struct vtune_option *option,
                                 const char *value)
{
    if (request->action && option->actions != VTUNE_HELP)
        return error_new(ERROR_USAGE, "-%s is a second action; give each a command of its own",
                         option->spec.name);
    request->action = option->actions;
    request->subject = value;
    return NULL;
}

/* One dash or two, and the value after a sign or in the next word. */
static struct error *parse_option(struct vtune_request *request, char ***argv)
{
    const char *typed = **argv + ((**argv)[1] == '-' ? 2 : 1), *value = NULL;
    const struct vtune_option *option = NULL;
    vtune_split_setting(typed, request->arena, &typed, &value);
    TRY(vtune_options_find(request, typed, &option));
    const struct option_spec *spec = &option->spec;
    if (value && !spec->value_name)
        return error_new(ERROR_USAGE, "-%s takes no value", spec->name);
    if (!value)
        value = spec->value_name ? *++*argv : "";
    if (!value)
        return error_new(ERROR_USAGE, "-%s needs a value: -%s %s", spec->name, spec->name,
                         spec->value_name);
    VEC_PUSH(&request->arguments.options, (struct argument){.option = spec, .value = value});
    return option->treatment == IS_ACTION ? take_action(request, option, value) : NULL;
}

static struct error *check_options(const struct vtune_request *request)
{
    VEC_EACH(given, &request->arguments.options) {
        const struct vtune_option *option = (const struct vtune_option *)given->option;
        const char *name = option->spec.name;
        if (!(option->actions & request->action))
            return error_new(ERROR_USAGE, "-%s does not apply to this action; leave it out", name);
        if (option->treatment == REFUSED && !vtune_options_is_default(given))
            return error_new(ERROR_USAGE, "-%s is not supported: %s", name, option->spec.help);
        if (option->treatment == IGNORED)
            vtune_warn(request, "-%s is ignored: %s.", name, option->spec.help);
    }
    return NULL;
}

struct error *vtune_request_parse(struct vtune_request *request, char **argv)
{
    for (bool options_ended = false; *argv && request->action != VTUNE_HELP; argv++) {
        if (options_ended || (*argv)[0] != '-' || (*argv)[1] == '\0') {
            VEC_PUSH(&request->arguments.words, *argv);
            options_ended |= request->action == VTUNE_COLLECT;
        } else if (strcmp(*argv, "--") == 0) {
            options_ended = true;
        } else {
            TRY(parse_option(request, &argv));
        }
    }
    if (!request->action)
        return error_new(ERROR_USAGE,
                         "name an action: -collect, -report, -command, -finalize or -import; "
                         "'%s -help' explains them",
                         request->program);
    return request->action == VTUNE_HELP ? NULL : check_options(request);
}

void vtune_request_release(struct vtune_request *request)
{
    arguments_release(&request->arguments);
}

void vtune_words_split(struct vtune_words *words, const char *list, struct arena *arena)
{
    while (list && *(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ",");
        VEC_PUSH(&words->list, arena_copy(arena, list, length));
        list += length;
    }
}

void vtune_words_release(struct vtune_words *words)
{
    vec_release(&words->list);
}

bool vtune_split_setting(const char *setting, struct arena *arena, const char **name_out,
                         const char **value_out)
{
    const char *sign = strchr(setting, '=');
    if (sign) {
        *name_out = arena_copy(arena, setting, (size_t)(sign - setting));
        *value_out = sign + 1;
    }
    return sign;
}

static void say(const struct vtune_request *request, const char *label, const char *format,
                va_list arguments)
{
    CLEANUP(text_release) struct text line = {0};
    CLEANUP(text_release) struct text harmless = {0};
    text_vprintf(&line, format, arguments);
    display_append_harmless(&harmless, text_string(&line), "");
    fflush(stdout);
    fprintf(stderr, "%s: %s%s\n", request->program, label, text_string(&harmless));
}

void vtune_tell(const struct vtune_request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!vtune_value(request, "quiet"))
        say(request, "", format, arguments);
    va_end(arguments);
}

void vtune_warn(const struct vtune_request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(request, "Warning: ", format, arguments);
    va_end(arguments);
}

struct error *vtune_run(const struct command *command, struct vtune_words *words, int *status_out)
{
    CLEANUP(arguments_release) struct arguments arguments = {0};
    VEC_PUSH(&words->list, NULL);
    TRY(command_parse(command, (char **)words->list.items, &arguments));
    return command_run(command, &arguments, status_out);
}
