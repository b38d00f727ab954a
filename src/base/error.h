/* error.h: failures as values. NULL is success.
 * The code that fails names the cause and the remedy, callers add what they were doing, and only
 * the top level prints. Whoever receives an error owns it. */
#pragma once

#include "base/cleanup.h"

enum error_code {
    ERROR_FAILED,
    ERROR_USAGE, /* The user's arguments are wrong. */
    ERROR_NOT_FOUND,
    ERROR_EXISTS,
    ERROR_DENIED,
    ERROR_CORRUPT,
    ERROR_VERSION,
    ERROR_UNSUPPORTED,
    ERROR_TIMEOUT,
    ERROR_UNHEARD, /* The reader of a pipe has had enough, as head(1) does. Nobody is told. */
};

struct error;

PRINTF_LIKE(2, 3)
__attribute__((returns_nonnull, warn_unused_result)) struct error *
error_new(enum error_code code, const char *format, ...);

/* Gives "WHAT: the system's reason; the usual remedy" for an errno value. */
PRINTF_LIKE(2, 3)
__attribute__((returns_nonnull, warn_unused_result)) struct error *
error_from_errno(int number, const char *format, ...);

/* Puts "CONTEXT: " before the message, and returns the same error. */
PRINTF_LIKE(2, 3)
__attribute__((returns_nonnull, warn_unused_result)) struct error *
error_wrap(struct error *error, const char *format, ...);

/* For work that carries on after a failure: takes `next`, and keeps it if `*first` is NULL. */
void error_keep_first(struct error **first, struct error *next);

enum error_code error_code(const struct error *error);
const char *error_message(const struct error *error);
void error_destroy(struct error *error);
DEFINE_CLEANUP(error, error_destroy)

#define TRY(call)                    \
    do {                             \
        struct error *err_ = (call); \
        if (err_)                    \
            return err_;             \
    } while (0)

#define TRY_CONTEXT(call, ...)                    \
    do {                                          \
        struct error *err_ = (call);              \
        if (err_)                                 \
            return error_wrap(err_, __VA_ARGS__); \
    } while (0)

/* The analyser ignores returns_nonnull, and would follow paths on which an error is a success. */
#ifdef __clang_analyzer__
#define ERROR_NEVER_NULL(call)        \
    ({                                \
        struct error *made_ = (call); \
        if (!made_)                   \
            __builtin_unreachable();  \
        made_;                        \
    })
#define error_new(...) ERROR_NEVER_NULL(error_new(__VA_ARGS__))
#define error_from_errno(...) ERROR_NEVER_NULL(error_from_errno(__VA_ARGS__))
#define error_wrap(...) ERROR_NEVER_NULL(error_wrap(__VA_ARGS__))
#endif
