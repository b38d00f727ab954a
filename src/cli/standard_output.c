#include "cli/standard_output.h"

#include <errno.h>

#include "base/os_file.h"

struct error *standard_output_finish(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return NULL;
    /* errno may have changed since the write that failed, so one more asks for the reason. */
    errno = EIO;
    fputc('\n', stdout);
    fflush(stdout);
    return os_stream_error(stdout, errno, "standard output");
}
