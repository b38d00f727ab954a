/* cleanup.h: scope-bound cleanup, and the few macros that every file uses. */
#pragma once

#include <stddef.h>
#include <stdio.h>

/* Initialise each CLEANUP variable where it is declared, and never jump past one. */
#define CLEANUP(fn) __attribute__((cleanup(fn)))

/* Hands ownership on: gives the pointer, and leaves NULL for the cleanup to find. */
#define TAKE(ptr)                   \
    ({                              \
        __auto_type taken_ = (ptr); \
        (ptr) = NULL;               \
        taken_;                     \
    })

/* Defines NAME_cleanup, for a `struct NAME *` that `release` frees. `release` accepts NULL. */
#define DEFINE_CLEANUP(name, release)                                              \
    __attribute__((unused)) static inline void name##_cleanup(struct name **owner) \
    {                                                                              \
        release(*owner);                                                           \
    }

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, as a sort's comparison wants. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#ifdef __MINGW_PRINTF_FORMAT
#define PRINTF_LIKE(at, first) __attribute__((format(__MINGW_PRINTF_FORMAT, at, first)))
#else
#define PRINTF_LIKE(at, first) __attribute__((format(printf, at, first)))
#endif
