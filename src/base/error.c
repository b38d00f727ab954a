#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#undef error_new
#undef error_from_errno
#undef error_wrap

struct error {
    enum error_code code;
    struct text message;
};

static const struct {
    int number;
    enum error_code code;
    const char *remedy;
} system_errors[] = {
    {ENOENT, ERROR_NOT_FOUND, "check the path"},
    {ENOTDIR, ERROR_NOT_FOUND, "check the path"},
    {EISDIR, ERROR_FAILED, "name a file"},
    {EEXIST, ERROR_EXISTS, "choose another name"},
    {EACCES, ERROR_DENIED, "check the permissions, or choose another path"},
    {EPERM, ERROR_DENIED, "check the permissions"},
    {EROFS, ERROR_DENIED, "choose a path on a writable disk"},
    {ENOSPC, ERROR_FAILED, "free some space, or choose a path on another disk"},
    {EFBIG, ERROR_FAILED, "raise the limit on file size (ulimit -f)"},
    {EMFILE, ERROR_FAILED, "raise the limit on open files (ulimit -n)"},
};

#define APPEND_ARGUMENTS(text, format)         \
    do {                                       \
        va_list arguments;                     \
        va_start(arguments, format);           \
        text_vprintf(text, format, arguments); \
        va_end(arguments);                     \
    } while (0)

struct error *error_new(enum error_code code, const char *format, ...)
{
    struct error *error = MEMORY_NEW(struct error);
    error->code = code;
    APPEND_ARGUMENTS(&error->message, format);
    return error;
}

struct error *error_from_errno(int number, const char *format, ...)
{
    struct error *error = MEMORY_NEW(struct error);
    APPEND_ARGUMENTS(&error->message, format);
    text_printf(&error->message, ": %s", strerror(number));
    for (size_t i = 0; i < COUNT_OF(system_errors); i++) {
        if (system_errors[i].number == number) {
            error->code = system_errors[i].code;
            text_printf(&error->message, "; %s", system_errors[i].remedy);
        }
    }
    return error;
}

struct error *error_wrap(struct error *error, const char *format, ...)
{
    struct text message = {0};
    APPEND_ARGUMENTS(&message, format);
    text_printf(&message, ": %s", error_message(error));
    text_release(&error->message);
    error->message = message;
    return error;
}

void error_keep_first(struct error **first, struct error *next)
{
    if (*first)
        error_destroy(next);
    else
        *first = next;
}

enum error_code error_code(const struct error *error)
{
    return error->code;
}

const char *error_message(const struct error *error)
{
    return text_string(&error->message);
}

void error_destroy(struct error *error)
{
    if (error)
        text_release(&error->message);
    free(error);
}
