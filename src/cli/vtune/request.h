/* request.h: a command line in VTune's syntax, parsed. */
#pragma once

#include "cli/command.h"

enum vtune_action {
    VTUNE_COLLECT = 1 << 0,
    VTUNE_REPORT = 1 << 1,
    VTUNE_COMMAND = 1 << 2,
    VTUNE_FINALIZE = 1 << 3,
    VTUNE_IMPORT = 1 << 4,
    VTUNE_HELP = 1 << 5,
    VTUNE_VERSION = 1 << 6,
};

struct vtune_words {
    VEC(const char *) list;
};

struct vtune_request {
    const char *program; /* Starts each message. */
    enum vtune_action action;
    const char *subject;        /* The action's value. */
    struct arguments arguments; /* Options go by their whole names. */
    struct arena *arena;
};

/* `argv` starts after the program's name. Set `program` and `arena` first. It warns of options that
 * have no counterpart, and refuses those that would change the answer. */
struct error *vtune_request_parse(struct vtune_request *request, char **argv);
void vtune_request_release(struct vtune_request *request);

/* The last value given, or NULL. */
static inline const char *vtune_value(const struct vtune_request *request, const char *option)
{
    return arguments_value(&request->arguments, option);
}

/* Points `given` at each use of an option. */
#define VTUNE_EACH(given, request, option_name)    \
    VEC_EACH(given, &(request)->arguments.options) \
        if (strcmp((given)->option->name, option_name) == 0)

/* Adds the items of a comma list, which may be NULL. They are in the arena. */
void vtune_words_split(struct vtune_words *words, const char *list, struct arena *arena);
void vtune_words_release(struct vtune_words *words);
/* Divides NAME=VALUE. False if there is no sign. */
bool vtune_split_setting(const char *setting, struct arena *arena, const char **name_out,
                         const char **value_out);

/* Both write a line to standard error. -quiet silences the first. */
PRINTF_LIKE(2, 3) void vtune_tell(const struct vtune_request *request, const char *format, ...);
PRINTF_LIKE(2, 3) void vtune_warn(const struct vtune_request *request, const char *format, ...);

/* Runs one of our own commands. */
struct error *vtune_run(const struct command *command, struct vtune_words *words, int *status_out);
