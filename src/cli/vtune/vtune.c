#include "cli/vtune/vtune.h"

#include <string.h>

#include "base/spelling.h"
#include "base/text.h"
#include "cli/conclusion.h"
#include "cli/vtune/actions.h"
#include "cli/vtune/options.h"

/* The name in messages, if the program was called by one of VTune's. */
static const char *alias_of(const char *program)
{
    static const char *const aliases[] = {"vtune", "amplxe-cl", "vtune-cl"};
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        CLEANUP(text_release) struct text on_windows = {0};
        text_printf(&on_windows, "%s.exe", aliases[i]);
        if (spelling_distance(text_base_name(program), aliases[i]) == 0 ||
            spelling_distance(text_base_name(program), text_string(&on_windows)) == 0)
            return aliases[i];
    }
    return NULL;
}

bool vtune_recognise(char **argv)
{
    if (alias_of(argv[0]))
        return true;
    return argv[1] && *argv[1] == '-' && strcmp(argv[1], "--help") != 0 &&
           strcmp(argv[1], "-h") != 0 && strcmp(argv[1], "--version") != 0;
}

static void print_help(const char *program)
{
    printf("Usage: %s -ACTION [OPTIONS] [[--] COMMAND...]\n\n"
           "This is hotspur, taking VTune's command line. An option has one dash or two, and\n"
           "each word of its name may be cut short. 'hotspur --help' shows its own commands.\n\n"
           "Actions and options:\n",
           program);
    vtune_options_write(&terminal_help_writer);
    printf("\nExamples:\n"
           "  %s -collect hotspots -r run1 -- ./app\n"
           "  %s -report hotspots -r run1 -format csv -csv-delimiter comma\n",
           program, program);
}

static struct error *act(const struct vtune_request *request, int *status_out)
{
    switch (request->action) {
    case VTUNE_COLLECT:
        return vtune_collect(request, status_out);
    case VTUNE_REPORT:
        return vtune_report(request);
    case VTUNE_COMMAND:
        return vtune_command(request);
    case VTUNE_FINALIZE:
        return vtune_finalize(request);
    case VTUNE_IMPORT:
        return vtune_import(request);
    case VTUNE_VERSION:
        puts("hotspur " HOTSPUR_VERSION ", taking VTune's command line");
        return NULL;
    default:
        print_help(request->program);
        return NULL;
    }
}

int vtune_main(char **argv)
{
    const char *alias = alias_of(argv[0]);
    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(vtune_request_release)
    struct vtune_request request = {.program = alias ? alias : "hotspur", .arena = &arena};
    int status = 0;
    struct error *error = vtune_request_parse(&request, argv + 1);
    if (!error)
        error = act(&request, &status);
    const char *prefix = arena_printf(&arena, "%s: Error: ", request.program);
    return conclusion_reach(prefix, error, error ? 0 : status);
}
