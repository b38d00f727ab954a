/* memory.h: heap allocation that never returns NULL. Running out ends the program with a message,
 * so check a size that comes from outside before asking for it. */
#pragma once

#include <stddef.h>

/* Zeroed. Release with free(). */
void *memory_alloc(size_t count, size_t item_bytes);
/* The same, for a table that is read before it is written. Reading a fresh page first would fault
 * it in twice. */
void *memory_alloc_touched(size_t count, size_t item_bytes);
/* New bytes are not zeroed. */
void *memory_resize(void *block, size_t count, size_t item_bytes);
char *memory_copy_string(const char *string);

/* For a library that has run out. Its failure must not pass for damaged input. */
_Noreturn void memory_run_out(void);
/* The process then exits with this, or else with 1. Call before any thread starts. */
void memory_set_exit_status(int status);
/* Gives back what a library has allocated, unless that is NULL. */
__attribute__((returns_nonnull)) void *memory_require(void *block);

/* For CLEANUP, on a pointer of any type. */
void memory_cleanup(void *pointer_to_block);

#define MEMORY_NEW(type) ((type *)memory_alloc(1, sizeof(type)))
