/* main.c: picks the command, and turns its error into a message and an exit status. */
#include <string.h>

#include "base/os_file.h"
#include "base/spelling.h"
#include "cli/commands.h"
#include "cli/conclusion.h"
#include "cli/vtune/vtune.h"

static void print_overview(FILE *out)
{
    fputs("hotspur shows where a program's time goes.\n\n"
          "Usage: hotspur COMMAND [OPTIONS]\n\nCommands:\n",
          out);
    for (size_t i = 0; commands[i]; i++)
        fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nIt also takes VTune's command line; 'hotspur -help' lists those options.\n"
          "\nExamples:\n"
          "  hotspur record -- ./app --level 3\n"
          "  hotspur view\n"
          "  hotspur report bottom-up\n"
          "  hotspur report --help\n",
          out);
}

static struct error *find_command(const char *name, const struct command **out)
{
    struct spelling spelling = spelling_for(name);
    for (size_t i = 0; commands[i]; i++) {
        if (strcmp(commands[i]->name, name) == 0) {
            *out = commands[i];
            return NULL;
        }
        spelling_consider(&spelling, commands[i]->name);
    }
    if (spelling.nearest)
        return error_new(ERROR_USAGE, "unknown command '%s'; did you mean '%s'?", name,
                         spelling.nearest);
    return error_new(ERROR_USAGE, "unknown command '%s'; 'hotspur --help' lists the commands",
                     name);
}

static struct error *run_command(const struct command *command, char **argv, int *status_out)
{
    CLEANUP(arguments_release) struct arguments arguments = {0};
    TRY(command_parse(command, argv, &arguments));
    if (!arguments.wants_help)
        return command_run(command, &arguments, status_out);
    command_print_help(command);
    return NULL;
}

static struct error *dispatch(char **argv, int *status_out)
{
    bool wants_help =
        strcmp(*argv, "help") == 0 || strcmp(*argv, "--help") == 0 || strcmp(*argv, "-h") == 0;
    if (wants_help && !argv[1]) {
        print_overview(stdout);
        return NULL;
    }
    if (strcmp(*argv, "--version") == 0) {
        puts("hotspur " HOTSPUR_VERSION);
        return NULL;
    }
    const struct command *command = NULL;
    TRY(find_command(argv[wants_help], &command));
    char *help_only[] = {"--help", NULL};
    struct error *error = run_command(command, wants_help ? help_only : argv + 1, status_out);
    if (error && !*status_out && command->runs_a_target)
        *status_out = EXIT_STATUS_RECORDER_FAILED;
    return error;
}

int main(int argc, char **argv)
{
    os_file_survive_size_limit();
    if (argc > 0 && vtune_recognise(argv))
        return vtune_main(argv);
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_STATUS_USAGE;
    }
    int status = 0;
    struct error *error = dispatch(argv + 1, &status);
    return conclusion_reach("hotspur: ", error, status);
}
