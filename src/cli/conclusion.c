#include "cli/conclusion.h"

#include <errno.h>

#include "base/os_file.h"
#include "cli/command.h"

/* Fails if any write to it has failed, now or earlier. */
static struct error *finish_standard_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return NULL;
    /* errno may have changed since the write that failed, so one more asks for the reason. */
    errno = EIO;
    fputc('\n', stdout);
    fflush(stdout);
    return os_stream_error(stdout, errno, "standard output");
}

int conclusion_reach(const char *prefix, struct error *error, int status)
{
    CLEANUP(error_cleanup) struct error *failure = error ? error : finish_standard_output();
    if (!failure)
        return status;
    if (error_code(failure) != ERROR_UNHEARD)
        fprintf(stderr, "%s%s\n", prefix, error_message(failure));
    if (status)
        return status;
    return error_code(failure) == ERROR_USAGE ? EXIT_STATUS_USAGE : EXIT_STATUS_FAILED;
}
