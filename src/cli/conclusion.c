#include "cli/conclusion.h"

#include "cli/command.h"
#include "cli/standard_output.h"

int conclusion_reach(const char *prefix, struct error *error, int status)
{
    CLEANUP(error_cleanup) struct error *failure = error ? error : standard_output_finish();
    if (!failure)
        return status;
    if (error_code(failure) != ERROR_UNHEARD)
        fprintf(stderr, "%s%s\n", prefix, error_message(failure));
    if (status)
        return status;
    return error_code(failure) == ERROR_USAGE ? EXIT_STATUS_USAGE : EXIT_STATUS_FAILED;
}
