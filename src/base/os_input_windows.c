#include "base/os_input.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os_file_windows.h"

struct os_input {
    HANDLE file;
    bool is_standard;
    char *name;
    struct os_file_info info;
};

struct error *os_input_open(const char *path, struct os_input **out)
{
    CLEANUP(os_input_cleanup) struct os_input *input = MEMORY_NEW(struct os_input);
    input->is_standard = strcmp(path, "-") == 0;
    input->name = memory_copy_string(input->is_standard ? "standard input" : path);
    input->file = input->is_standard ? GetStdHandle(STD_INPUT_HANDLE)
                                     : os_file_open_shared(path, GENERIC_READ, OPEN_EXISTING, 0);
    if (input->file == INVALID_HANDLE_VALUE)
        return os_error(GetLastError(), "cannot open %s", input->name);
    if (GetConsoleMode(input->file, &(DWORD){0}))
        return error_new(ERROR_USAGE, "%s is a console; name a file, or pipe the data in",
                         input->name);
    input->info = os_file_describe(input->file);
    *out = TAKE(input);
    return NULL;
}

void os_input_close(struct os_input *input)
{
    if (!input)
        return;
    if (!input->is_standard)
        os_handle_close(input->file);
    free(input->name);
    free(input);
}

const struct os_file_info *os_input_info(const struct os_input *input)
{
    return &input->info;
}

struct error *os_input_read(struct os_input *input, void *out, size_t size_bytes, size_t *count_out)
{
    DWORD count = 0;
    bool is_read = ReadFile(input->file, out, (DWORD)MIN(size_bytes, INT32_MAX), &count, NULL);
    *count_out = count;
    /* That is how a pipe ends. */
    if (is_read || GetLastError() == ERROR_BROKEN_PIPE)
        return NULL;
    return os_error(GetLastError(), "cannot read %s", input->name);
}
