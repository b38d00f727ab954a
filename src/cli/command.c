#include "cli/command.h"

#include <string.h>

#include "base/long_work.h"
#include "base/memory.h"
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

/* `value` is what the option's own word gave, or NULL. */
static struct error *add_option(const struct option_spec *option, const char *value, char ***argv,
                                struct arguments *out)
{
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

/* Takes "--name", "--name=VALUE" or "--name VALUE". */
static struct error *parse_long_option(const struct command *command, char ***argv,
                                       struct arguments *out)
{
    const char *name = **argv + 2;
    size_t length = strcspn(name, "=");
    EACH_OPTION(option, command) {
        if (strlen(option->name) == length && strncmp(option->name, name, length) == 0)
            return add_option(option, name[length] ? name + length + 1 : NULL, argv, out);
    }
    return unknown_option(command, **argv);
}

static const struct option_spec *find_letter(const struct command *command, char letter)
{
    EACH_OPTION(option, command) {
        if (option->letter == letter)
            return option;
    }
    return NULL;
}

/* Takes "-n", "-nVALUE" or "-n VALUE", also after letters that take no value, as in "-qo FILE". */
static struct error *parse_letters(const struct command *command, char ***argv,
                                   struct arguments *out)
{
    for (const char *letter = **argv + 1; *letter; letter++) {
        const struct option_spec *option = find_letter(command, *letter);
        if (!option)
            return unknown_option(command, **argv);
        if (option->value_name)
            return add_option(option, letter[1] ? letter + 1 : NULL, argv, out);
        TRY(add_option(option, NULL, argv, out));
    }
    return NULL;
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
        } else if ((*argv)[1] == '-') {
            TRY(parse_long_option(command, &argv, out));
        } else {
            TRY(parse_letters(command, &argv, out));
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
    if (command->runs_a_target)
        memory_set_exit_status(EXIT_STATUS_RECORDER_FAILED);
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
