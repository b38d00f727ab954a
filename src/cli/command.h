/* command.h: the declaration of a command, from which its parsing and its help follow. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/option.h"
#include "base/vec.h"

enum exit_status {
    EXIT_STATUS_FAILED = 1,
    EXIT_STATUS_USAGE = 2,
    EXIT_STATUS_RECORDER_FAILED = 125,
};

struct argument {
    const struct option_spec *option;
    const char *value; /* "" for a flag. */
    size_t earlier_word_count;
};

struct arguments {
    VEC(struct argument) options; /* In the order given. */
    VEC(char *) words;            /* The rest, followed by a NULL that is not counted. */
    bool wants_help;
};

/* Lays out the lists of a command's help: on standard output, or for the man page. */
struct help_writer {
    void (*heading)(const char *title);
    void (*option)(const struct option_spec *option, const char *dashes);
    /* One of depth 1 belongs to the last of depth 0. */
    void (*entry)(size_t depth, const char *name, const char *help);
};

extern const struct help_writer terminal_help_writer;

enum {
    COMMAND_OPTION_TABLE_LIMIT = 4
};

struct command {
    const char *name;
    const char *summary; /* One line, for the list of commands. */
    const char *usage;   /* What follows the name. */
    const char *description;
    const struct option_spec *options[COMMAND_OPTION_TABLE_LIMIT];
    /* For the shells' completions: what the first and the later words are, in the terms of an
     * option's value_name. NULL stands for results, and brackets allow a result too. */
    const char *first_word, *later_words;
    void (*write_more_help)(const struct help_writer *out); /* Optional; follows the options. */
    const char *examples;
    /* The first word ends the options, and every failure exits with 125, because the other
     * statuses belong to the target. */
    bool runs_a_target;
    bool can_take_long; /* It runs as long_work.h says. */
    /* A non-zero `*status_out` is the exit status, with an error or without. */
    struct error *(*run)(const struct arguments *arguments, int *status_out);
};

/* `argv` starts after the command's name, and must outlive `out`. */
struct error *command_parse(const struct command *command, char **argv, struct arguments *out);
/* Calls its run(). */
struct error *command_run(const struct command *command, const struct arguments *arguments,
                          int *status_out);
void command_print_help(const struct command *command);
void command_write_options(const struct command *command, const struct help_writer *out);

/* The last value given for the option, or NULL. */
const char *arguments_value(const struct arguments *arguments, const char *name);
/* Every value given for it, joined by commas, or NULL. */
const char *arguments_join(const struct arguments *arguments, const char *name,
                           struct arena *arena);
void arguments_release(struct arguments *arguments);
