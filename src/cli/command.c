#include "cli/command.h"

#include <string.h>

#include "base/long_work.h"
#include "base/spelling.h"
#include "base/text.h"
#include "render/paragraph.h"

enum {
    HELP_INDENT = 28,
    HELP_WIDTH = 80
};

#define EACH_OPTION(option, command)                                          \
    for (size_t table_ = 0; table_ < COMMAND_OPTION_TABLE_LIMIT; table_++)    \
        for (const struct option_spec *(option) = (command)->options[table_]; \
             (option) && (option)->name; (option)++)

static struct error *unknown_option(const struct command *command, const char *word)
{
    struct spelling spelling = spelling_for(word + strspn(word, "-"));
    EACH_OPTION(option, command)
        spelling_consider(&spelling, option->name);
    if (spelling.nearest)
        return error_new(ERROR_USAGE, "unknown option %s; did you mean --%s?", word,
                         spelling.nearest);
    return error_new(ERROR_USAGE, "unknown option %s; 'hotspur %s --help' lists the options", word,
                     command->name);
}

/* Takes "--name", "--name=VALUE", "--name VALUE", "-n", "-nVALUE" or "-n VALUE". */
static struct error *parse_option(const struct command *command, char ***argv,
                                  struct arguments *out)
{
    const char *word = **argv;
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word, "=") : 2;
    const char *value = word[length] ? word + length + is_long : NULL;

    EACH_OPTION(option, command) {
        if (is_long ? strlen(option->name) != length - 2 ||
                          strncmp(option->name, word + 2, length - 2) != 0
                    : option->letter != word[1] || (value && !option->value_name))
            continue;
        if (value && !option->value_name)
            return error_new(ERROR_USAGE, "--%s takes no value", option->name);
        if (!value)
            value = option->value_name ? *++*argv : "";
        if (!value)
            return error_new(ERROR_USAGE, "--%s needs a value: --%s %s", option->name, option->name,
                             option->value_name);
        VEC_PUSH(&out->options, (struct argument){option, value, out->words.count});
        return NULL;
    }
    return unknown_option(command, word);
}

struct error *command_parse(const struct command *command, char **argv, struct arguments *out)
{
    for (bool options_ended = false; *argv; argv++) {
        if (options_ended || (*argv)[0] != '-' || (*argv)[1] == '\0') {
            VEC_PUSH(&out->words, *argv);
            options_ended |= command->runs_a_target;
        } else if (strcmp(*argv, "--") == 0) {
            options_ended = true;
        } else if (strcmp(*argv, "--help") == 0 || strcmp(*argv, "-h") == 0) {
            out->wants_help = true;
        } else {
            TRY(parse_option(command, &argv, out));
        }
    }
    VEC_PUSH(&out->words, NULL);
    out->words.count--;
    return NULL;
}

static void print_heading(const char *title)
{
    printf("\n%s:\n", title);
}

static void print_option(const struct option_spec *option, const char *dashes)
{
    int column = option->letter ? printf("  -%c, %s%s", option->letter, dashes, option->name)
                                : printf("      %s%s", dashes, option->name);
    if (option->value_name)
        column += printf(" %s", option->value_name);
    for (const char *word = option->help; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (word == option->help ? column >= HELP_INDENT - 1 : column + length >= HELP_WIDTH)
            column = printf("\n") - 1;
        column += printf("%*s%.*s", MAX(HELP_INDENT - column, 1), "", length, word);
        word += length;
    }
    putchar('\n');
}

static void print_entry(size_t depth, const char *name, const char *help)
{
    const struct os_terminal page = {.columns = HELP_WIDTH};
    struct paragraph entry = {.indent = 2 + 4 * depth,
                              .label = name,
                              .label_width = MAX(14, strlen(name) + 2),
                              .text = help};
    paragraph_write(&entry, &page, stdout);
}

const struct help_writer terminal_help_writer = {print_heading, print_option, print_entry};

void command_write_options(const struct command *command, const struct help_writer *out)
{
    EACH_OPTION(option, command)
        out->option(option, "--");
    out->option(&(struct option_spec){"help", 'h', NULL, "Show this help"}, "--");
}

void command_print_help(const struct command *command)
{
    printf("Usage: hotspur %s%s%s\n\n%s", command->name, *command->usage ? " " : "", command->usage,
           command->description);
    print_heading("Options");
    command_write_options(command, &terminal_help_writer);
    if (command->write_more_help)
        command->write_more_help(&terminal_help_writer);
    print_heading("Examples");
    fputs(command->examples, stdout);
}

struct error *command_run(const struct command *command, const struct arguments *arguments,
                          int *status_out)
{
    if (command->can_take_long)
        long_work_begin(!arguments_value(arguments, "quiet"));
    struct error *error = command->run(arguments, status_out);
    long_work_end();
    return error;
}

const char *arguments_value(const struct arguments *arguments, const char *name)
{
    const char *value = NULL;
    VEC_EACH(argument, &arguments->options) {
        if (strcmp(argument->option->name, name) == 0)
            value = argument->value;
    }
    return value;
}

const char *arguments_join(const struct arguments *arguments, const char *name, struct arena *arena)
{
    const char *list = NULL;
    VEC_EACH(argument, &arguments->options) {
        if (strcmp(argument->option->name, name) == 0)
            list = list ? arena_printf(arena, "%s,%s", list, argument->value) : argument->value;
    }
    return list;
}

void arguments_release(struct arguments *arguments)
{
    vec_release(&arguments->options);
    vec_release(&arguments->words);
}
