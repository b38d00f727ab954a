/* completions.c: what may follow each command and option, as cases that bash and zsh both read. */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/record_options.h"
#include "cli/vtune/options.h"
#include "export/export.h"
#include "query/diff/gate.h"
#include "query/diff/joined_rows.h"
#include "query/key.h"
#include "query/view.h"
#include "reference.h"

static void write_quoted(const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            putchar(*text);
    }
}

static void write_entry(const char *name, const char *help)
{
    printf("\n            '%s:", name);
    write_quoted(help ? help : "");
    putchar('\'');
}

static void write_commands(void)
{
    for (size_t i = 0; commands[i]; i++)
        write_entry(commands[i]->name, commands[i]->summary);
}

static void write_views(void)
{
    for (const struct view *const *view = views; *view; view++)
        write_entry((*view)->name, (*view)->summary);
}

static void write_compared_views(void)
{
    for (size_t i = 0; joined_rows_view(i); i++)
        write_entry(joined_rows_view(i)->name, joined_rows_view(i)->summary);
}

static void write_formats(void)
{
    for (const struct export_format *const *format = export_formats; *format; format++)
        write_entry((*format)->name, (*format)->summary);
}

static void write_keys(void)
{
    for (const struct key *const *key = keys; *key; key++)
        write_entry((*key)->column.id, (*key)->column.help);
}

static void write_columns(const struct view *view)
{
    for (const struct column *column = view->columns; column->id; column++) {
        if (!(column->flags & (COLUMN_GROUP_KEYS | COLUMN_TEXT_ONLY)))
            write_entry(column->id, column->help);
    }
}

/* A word in capitals stands for a value, as in "N|all", and is no choice. */
static void write_choices(const char *choices)
{
    while (*choices) {
        int length = (int)strcspn(choices, "|");
        if (islower((unsigned char)*choices) && !memchr(choices, '=', (size_t)length))
            printf(" '%.*s:'", length, choices);
        choices += length + (choices[length] == '|');
    }
}

/* What the name of a value stands for. The kinds are those of words.sh. */
static const struct meaning {
    const char *value_name, *kind;
    void (*write_entries)(void);
} meanings[] = {
    {"RESULT", "results", NULL},
    {"RESULT...", "results", NULL},
    {"FILE", "files", NULL},
    {"FOLDER", "folders", NULL},
    {"DIR", "folders", NULL},
    {"COMMAND", "command", NULL},
    {"PID", "pids", NULL},
    {"PID[,PID]", "pids", NULL},
    {"COLUMN", "column", NULL},
    {"[VIEW]", "results", write_views},
    {"[COMPARED_VIEW]", "results", write_compared_views},
    {"FORMAT", "word", write_formats},
    {"KEY[,KEY]", "list", write_keys},
    {"KEY=VALUE", "test", write_keys},
};

/* Options whose choices are too long to stand in their help as the value's name. */
static const struct {
    const char *option, *value_name, *kind, *choices;
} long_choices[] = {
    {"analysis", "LIST", "list", RECORD_ANALYSES},
    {"metric", "M", "word", GATE_METRICS},
};

static void write_choice_case(const char *kind, const char *choices)
{
    printf(") kind=%s entries=(", kind);
    write_choices(choices);
    puts(" ) ;;");
}

/* Ends a case whose pattern has been written. */
static void write_value_case(const char *value_name)
{
    for (const struct meaning *it = meanings; it < meanings + COUNT_OF(meanings); it++) {
        if (strcmp(it->value_name, value_name) != 0)
            continue;
        printf(") kind=%s entries=(", it->kind);
        if (it->write_entries)
            it->write_entries();
        puts(") ;;");
        return;
    }
    write_choice_case("word", value_name);
}

static void write_option_entry(const struct option_spec *option, const char *dashes)
{
    CLEANUP(text_release) struct text name = {0};
    text_printf(&name, "%s%s", dashes, option->name);
    write_entry(name.data, option->help);
}

static void write_option_case(const struct option_spec *option, const char *dashes)
{
    if (!option->value_name)
        return;
    printf("        %s%s", dashes, option->name);
    if (option->letter)
        printf(" | -%c", option->letter);
    for (size_t i = 0; i < COUNT_OF(long_choices); i++) {
        if (strcmp(long_choices[i].option, option->name) == 0 &&
            strcmp(long_choices[i].value_name, option->value_name) == 0) {
            write_choice_case(long_choices[i].kind, long_choices[i].choices);
            return;
        }
    }
    write_value_case(option->value_name);
}

static const struct help_writer option_entries = {.option = write_option_entry};
static const struct help_writer option_cases = {.option = write_option_case};

/* A NULL command is VTune's command line. */
static void write_options(const struct command *command, const struct help_writer *out)
{
    if (command)
        command_write_options(command, out);
    else
        vtune_options_write(out);
}

static void write_command(const char *name, const struct command *command)
{
    printf("    %s) case $2 in\n        options) entries=(", name);
    write_options(command, &option_entries);
    puts(") ;;");
    write_options(command, &option_cases);
    if (!command || command->runs_a_target) {
        fputs("        first | later", stdout);
        write_value_case("COMMAND");
    } else {
        fputs("        first", stdout);
        write_value_case(command->first_word ? command->first_word : "RESULT");
        fputs("        later", stdout);
        write_value_case(command->later_words ? command->later_words : "RESULT");
    }
    puts("        *) return 1 ;;\n        esac ;;");
}

void reference_write_completions(void)
{
    fputs("    help) entries=(", stdout);
    write_commands();
    puts(") ;;");
    for (size_t i = 0; commands[i]; i++)
        write_command(commands[i]->name, commands[i]);
    write_command("vtune", NULL);

    puts("    columns) case $2 in");
    for (const struct view *const *view = views; *view; view++) {
        printf("        %s) entries=(", (*view)->name);
        write_columns(*view);
        puts(") ;;");
    }
    puts("        *) return 1 ;;\n        esac ;;");
}
