/* doctor_command.c: `hotspur doctor`. */
#include <inttypes.h>
#include <string.h>

#include "base/os_terminal.h"
#include "base/shell_word.h"
#include "capture/annotations/agent_link.h"
#include "capture/machine.h"
#include "capture/machine_checks.h"
#include "cli/commands.h"

static void print_check(const struct machine_check *check, bool has_colour)
{
    static const struct {
        const char *word, *colour;
    } outcomes[] = {
        [CHECK_OK] = {"ok", "\033[32m"},
        [CHECK_LIMITED] = {"limited", "\033[33m"},
        [CHECK_FAILED] = {"failed", "\033[31m"},
    };
    printf("%s%-9s%s%-19s%s\n", has_colour ? outcomes[check->outcome].colour : "",
           outcomes[check->outcome].word, has_colour ? "\033[0m" : "", check->subject,
           check->finding);
    if (check->remedy)
        printf("%-28sFor more: %s\n", "", check->remedy);
}

static void print_agent_settings(void)
{
    struct agent_link *link = NULL;
    CLEANUP(error_cleanup) struct error *error = agent_link_open(&link);
    if (error) {
        print_check(
            &(struct machine_check){"Annotations", CHECK_LIMITED, error_message(error), NULL},
            os_terminal_of(stdout).has_colour);
        return;
    }
    puts("\nTo get a program's tasks when you attach to it later, start it with:");
    for (char *const *setting = agent_link_settings(link, false); *setting; setting++) {
        CLEANUP(text_release) struct text command = {0};
        shell_word_append_setting(&command, *setting);
        if (!text_starts_with(*setting, WIRE_RECORDER_VARIABLE))
            printf("  %s\n", command.data);
    }
    agent_link_close(link);
}

static struct error *run(const struct arguments *arguments, int *status_out)
{
    if (arguments->words.count)
        return error_new(ERROR_USAGE, "doctor takes no arguments; run just 'hotspur doctor'");
    CLEANUP(arena_release) struct arena arena = {0};
    struct machine machine = machine_describe(&arena);
    printf("hotspur " HOTSPUR_VERSION " on %s, %" PRIu32 " CPUs (%s)\n\n", machine.system,
           machine.cpu_count, machine.cpu_model);

    const struct machine_check *checks = NULL;
    size_t count = machine_checks_run(&arena, &checks);
    for (size_t i = 0; i < count; i++) {
        print_check(&checks[i], os_terminal_of(stdout).has_colour);
        if (checks[i].outcome == CHECK_FAILED)
            *status_out = EXIT_STATUS_FAILED;
    }
    print_agent_settings();
    puts(*status_out ? "\nhotspur cannot record here until that is fixed."
                     : "\nReady. Try: hotspur record -- ./app");
    return NULL;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Show what this machine allows, and how to get the rest",
    .usage = "",
    .description = "Tries each thing that a recording uses, as this user, and changes nothing.\n"
                   "Exits with 1 if nothing can be recorded.\n",
    .first_word = "",
    .later_words = "",
    .examples = "  hotspur doctor\n",
    .run = run,
};
