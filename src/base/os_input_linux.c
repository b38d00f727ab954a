#include "base/os_input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os_file_linux.h"

struct os_input {
    int descriptor;
    char *name;
    struct os_file_info info;
};

struct error *os_input_open(const char *path, struct os_input **out)
{
    bool is_standard = strcmp(path, "-") == 0;
    CLEANUP(os_input_cleanup) struct os_input *input = MEMORY_NEW(struct os_input);
    input->name = memory_copy_string(is_standard ? "standard input" : path);
    input->descriptor = is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0)
        return error_from_errno(errno, "cannot open %s", input->name);
    if (isatty(input->descriptor))
        return error_new(ERROR_USAGE, "%s is a terminal; name a file, or pipe the data in",
                         input->name);
    input->info = os_file_info_from(&status);
    *out = TAKE(input);
    return NULL;
}

void os_input_close(struct os_input *input)
{
    if (!input)
        return;
    os_descriptor_cleanup(&input->descriptor);
    free(input->name);
    free(input);
}

const struct os_file_info *os_input_info(const struct os_input *input)
{
    return &input->info;
}

struct error *os_input_read(struct os_input *input, void *out, size_t size_bytes, size_t *count_out)
{
    ssize_t count = TEMP_FAILURE_RETRY(read(input->descriptor, out, size_bytes));
    *count_out = (size_t)MAX(count, 0);
    return count < 0 ? error_from_errno(errno, "cannot read %s", input->name) : NULL;
}
